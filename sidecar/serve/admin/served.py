"""What the admin needs of the sidecar that it runs in, and what its groups of calls share."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from sidecar.errors import UserError
from sidecar.lists.editor import Editor
from sidecar.lists.entries import clean
from sidecar.lists.live import LiveLists
from sidecar.quality.explanation import Explanation
from sidecar.quality.journal import Journal
from sidecar.serve.scope import Scope
from sidecar.serve.settings import Settings
from sidecar.serve.v1.didyoumean_pb2 import StatusResponse

MAX_BATCH = 1000
"""Entries or feedback events in one call."""
_MAX_NAME = 100
_FOLLOW_SECONDS = 1


class Corrections(Protocol):
    def in_scope[T](self, index: str, job: Callable[[Scope], T]) -> Awaitable[T]:
        """Run a job on the corrector's thread. Raises UserError if the index cannot be corrected."""

    def explain_search(self, index: str, body: str) -> Awaitable[Explanation]: ...


@dataclass(frozen=True, slots=True)
class Served:
    settings: Settings
    journal: Journal
    editor: Editor
    lists: LiveLists
    corrections: Corrections
    status: Callable[[str], Awaitable[StatusResponse]]
    names: Callable[[], Iterable[str]]

    def indices(self) -> list[str]:
        return [*dict.fromkeys(filter(None, self.names()))]

    async def if_served[T](self, index: str, job: Callable[[Scope], T]) -> T | None:
        """The job's result, or None if the index is not corrected."""
        try:
            return await self.corrections.in_scope(index, job)
        except UserError:
            return None

    async def follow_the_lists(self) -> None:
        """Wait until this process's searches use the lists as stored, so that the next call sees a change."""
        with suppress(TimeoutError, UserError):
            async with asyncio.timeout(_FOLLOW_SECONDS):
                head = await asyncio.to_thread(self.editor.store.head)
                while head and not self.lists.has_reached(head):  # noqa: ASYNC110 - it polls too
                    await asyncio.sleep(0.01)


def batch[T](items: Sequence[T], name: str) -> Sequence[T]:
    if not 1 <= len(items) <= MAX_BATCH:
        raise UserError(f"send 1 to {MAX_BATCH} {name} at a time")
    return items


def author(name: str) -> str:
    """Who a change is by. There is one token, so the name is the caller's own word."""
    return clean(name, "a name", _MAX_NAME) or "admin API"
