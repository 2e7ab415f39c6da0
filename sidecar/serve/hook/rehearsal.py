"""A search taken through the sidecar and its checks as a hook would, with every step kept.

It is for `explain` and `doctor`, and runs with their own account.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import msgspec
from opensearchpy import OpenSearch, exceptions

from sidecar.cluster.connection import MODE_HEADER, Json
from sidecar.cluster.failures import reason_for
from sidecar.correct.visibility import Trigger
from sidecar.errors import UserError
from sidecar.query.limits import MAX_ASKS, MAX_BODY_BYTES
from sidecar.query.replies import Emptiness, emptiness, is_complete
from sidecar.serve.hook.checking import Checks, Findings, rounds
from sidecar.serve.v1 import didyoumean_pb2 as pb

_UNCORRECTED = {MODE_HEADER: "off"}


def search_body(text: str) -> Json:
    """A search's body as an operator gives it, which may be just its query."""
    if len(text) > MAX_BODY_BYTES:
        raise UserError(f"a search's body may have {MAX_BODY_BYTES} bytes")
    try:
        body = msgspec.json.decode(text, type=Json)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UserError(f"the query must be a search's JSON body: {error}") from None
    return body if body.keys() & {"query", "retriever", "knn"} or len(body) != 1 else {"query": body}


@dataclass
class Rehearsal:
    client: OpenSearch
    index: str
    body: Json
    ask: Callable[[pb.RescueRequest], Awaitable[pb.RescueResponse]]
    reply: Json = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    """What the engine said of the checks that it could not run."""

    def __post_init__(self) -> None:
        self._checks = Checks(lambda bodies: asyncio.to_thread(lambda: [*map(self._check, bodies)]))

    async def search(self) -> None:
        """Raises the client's exceptions."""
        self.reply = await asyncio.to_thread(self._search, self.body)

    @property
    def is_complete(self) -> bool:
        return is_complete(msgspec.json.encode(self.reply))

    @property
    def emptiness(self) -> Emptiness | None:
        return emptiness(msgspec.json.encode(self.reply))

    async def under(self, trigger: Trigger) -> list[tuple[pb.RescueResponse, Findings]]:
        """Each answer, and what came of that."""
        request = pb.RescueRequest(
            index=self.index,
            body=msgspec.json.encode(self.body),
            total_unknown=self.emptiness is Emptiness.UNCOUNTED,
            has_hits=self.emptiness is None,
            asked_mode="test",
            trigger=trigger.value,
            asks_left=MAX_ASKS - 1,
        )
        return await rounds(self.ask, request, self._checks) if self.is_complete else []

    def _search(self, body: Json | bytes) -> Json:
        reply: Json = self.client.search(index=self.index, body=body, headers=_UNCORRECTED)
        return reply

    def _check(self, body: bytes) -> msgspec.Raw:
        try:
            reply = self._search(body)
        except exceptions.ConnectionError:
            raise
        except exceptions.TransportError as error:
            self.errors.append(reason_for(error))
            reply = {"error": "", "status": error.status_code}
        return msgspec.Raw(msgspec.json.encode(reply))


def shown(found: list[tuple[pb.RescueResponse, Findings]]) -> list[str]:
    """The suggestions that a hook would add."""
    return [answer.candidates[at].suggestion.text for answer, each in found[-1:] for at in each.passed]
