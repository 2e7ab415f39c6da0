"""What the two stores have in common, and how a copy keeps up with one.

A store holds the entries and a bounded feed of the latest steps that changed them. A copy applies the steps
that it has missed, so a change costs the same among a million entries as among ten.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol
from uuid import uuid4

import msgspec

from sidecar.errors import UserError
from sidecar.lists.entries import Entry, ListChange

STEP_SIZE = 100
KEPT_STEPS = 5000
KEPT_CHANGES = 10_000
BATCH = 1000
"""Entries to a read. Decoding holds the interpreter, so it must not take as long as a correction does."""


class Revision(NamedTuple):
    history: str
    """New whenever a store starts from nothing or is restored."""
    number: int
    token: str
    """Random, since a store that was rolled back uses its numbers again."""

    @classmethod
    def after(cls, last: Revision | None) -> Revision:
        return cls(last.history if last else uuid4().hex, last.number + 1 if last else 1, uuid4().hex[:12])


class Step(msgspec.Struct, array_like=True):
    revision: Revision
    put: Sequence[Entry] = ()
    drop: Sequence[Entry] = ()
    change: ListChange | None = None
    """With the last step of a change."""
    was: Sequence[Entry] = ()
    """The entries that `put` took the place of, for an undo."""


class ListStore(Protocol):
    """Each method raises UserError when the store cannot be used."""

    def head(self) -> Revision | None:
        """None if nothing was ever written."""

    def check_holds(self, revision: Revision | None) -> None:
        """Raise if the store has lost what a copy at `revision` holds."""

    def steps(self, start: int, limit: int) -> list[Step]:
        """From the number `start`, or from the oldest that is kept."""

    def scan(self, prefix: str = "") -> Iterator[Entry]:
        """By their ids' beginning. Entries written meanwhile may be missed, or come twice."""

    def get(self, ids: Sequence[str]) -> list[Entry | None]: ...

    def changes(self, limit: int) -> list[ListChange]:
        """Newest first."""

    def commit(self, after: Revision | None, steps: Sequence[Step]) -> bool:
        """All the steps, or none if the head is no longer `after`."""


class Copy(Protocol):
    def head(self) -> Revision | None: ...

    def apply(self, after: Revision, steps: Sequence[Step]) -> None: ...

    def replace(self, head: Revision | None, entries: Iterable[Entry], store: ListStore) -> None:
        """Keep the old entries if reading the new ones fails."""


def stored_versions(store: ListStore, ids: Sequence[str]) -> Iterator[Entry | None]:
    for start in range(0, len(ids), BATCH):
        yield from store.get(ids[start : start + BATCH])


def follow(store: ListStore, copy: Copy) -> None:
    """Bring `copy` up to date."""
    # In this order, as another process may move a shared copy on, but never past the store.
    since, head = copy.head(), store.head()
    while since != head:
        store.check_holds(since)
        related = since and head and since.history == head.history
        steps = store.steps(since.number, BATCH // STEP_SIZE + 1) if since and related else []
        if since and len(steps) > 1 and steps[0].revision == since:
            copy.apply(since, steps[1:])
            if head and steps[-1].revision.number >= head.number:
                return
            since = copy.head()
        else:
            # The steps after `head` make up for whatever changes during the scan.
            copy.replace(head, _all_of(store, head), store)
            since, head = copy.head(), store.head()


def _all_of(store: ListStore, head: Revision | None) -> Iterator[Entry]:
    yield from store.scan()
    now = store.head()
    if head and not (now and now.history == head.history and now.number >= head.number):
        raise UserError("the lists were replaced while they were being read")
