"""One search that found nothing: ask the sidecar, run its checks as the caller, and show what passes.

Whatever goes wrong here, and however long it takes, the caller gets the best that is ready by the deadline.
"""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import grpc
import msgspec

from sidecar.cluster.connection import Json
from sidecar.processes.log import log
from sidecar.query.limits import MAX_ASKS
from sidecar.query.replies import Emptiness, is_complete, with_ubi_of
from sidecar.query.search import with_query
from sidecar.query.suggest import SuggestEntry, SuggestOption, has_options, with_suggestions
from sidecar.serve.hook.caller import Caller, Unanswered
from sidecar.serve.hook.checking import Checks, rounds
from sidecar.serve.hook.route import Route
from sidecar.serve.hook.searches import Searches, seconds_until
from sidecar.serve.v1 import didyoumean_pb2 as pb

Ask = Callable[[pb.RescueRequest, float], Awaitable[pb.RescueResponse]]
"""Calls the sidecar's Rescue, which may take so many seconds."""
Early = Awaitable[pb.RescueResponse]
"""The answer to a call that was made while the search ran, supposing that it would have hits."""

_MAX_FIRST_HIT = 200
_EXPECTED = (TimeoutError, grpc.RpcError, ConnectionError, Unanswered, msgspec.DecodeError, UnicodeError)


@dataclass(frozen=True, slots=True)
class CallerSearch:
    """A search of the caller's, with the engine's reply."""

    index: str
    header: Json
    """The `_msearch` header line that sends another search to the same indices and shards."""
    body: bytes
    reply: bytes | msgspec.Raw
    emptiness: Emptiness | None
    recorded: bool = True


@contextmanager
def failing_open() -> Iterator[None]:
    try:
        yield
    except _EXPECTED:
        pass
    except Exception:
        log.exception("a search was passed on uncorrected")


def first_request(
    route: Route, index: str, body: bytes, params: Mapping[str, str], emptiness: Emptiness | None
) -> pb.RescueRequest:
    return pb.RescueRequest(
        index=index,
        body=body,
        params=params,
        total_unknown=emptiness is Emptiness.UNCOUNTED,
        has_hits=emptiness is None,
        asked_mode=route.asked_mode,
        asks_left=MAX_ASKS - 1,
    )


class Rescue:
    def __init__(self, caller: Caller, route: Route, search: CallerSearch, deadline: float) -> None:
        """`deadline` is a time on the monotonic clock."""
        self.reply: bytes | None = None
        self.outcome: pb.Outcome | None = None
        self._route, self._search, self._deadline = route, search, deadline
        self._searches = Searches(caller, route, search.header, deadline)

    async def run(self, ask: Ask, early: Early | None = None) -> None:
        search = self._search
        body, params = await self._rendered() if self._route.template else (search.body, self._route.params)
        request = first_request(self._route, search.index, body, params, search.emptiness)
        request.unrecorded = not search.recorded

        async def asked(request: pb.RescueRequest) -> pb.RescueResponse:
            if early and request.has_hits and not request.failed_premises:
                answer = await early
            else:
                answer = await ask(request, seconds_until(self._deadline))
            is_taken = answer.suggester and has_options(search.reply, answer.suggester)
            return pb.RescueResponse() if is_taken else answer

        answer, (passed, _) = (await rounds(asked, request, Checks(self._searches.run)))[-1]
        if not (answer.candidates or answer.premises):
            return
        first_hit = next(iter(passed.values()), "")[:_MAX_FIRST_HIT]
        self.outcome = pb.Outcome(receipt=answer.receipt, passed=passed, first_hit=first_hit)
        if passed and answer.suggester:
            self._show(search.reply, [answer.suggester], answer, list(passed))
        if answer.replacement.query and 0 in passed:
            reply = await self._searches.again(*with_query(body, params, answer.replacement.query))
            reply = with_ubi_of(search.reply, reply)
            if is_complete(reply):
                self._show(reply, [answer.suggester, answer.replacement.suggester], answer, [0])
                self.outcome.replaced = True

    def _show(
        self,
        reply: bytes | msgspec.Raw,
        names: list[str],
        answer: pb.RescueResponse,
        positions: Sequence[int],
    ) -> None:
        shown = [answer.candidates[position] for position in positions]
        options = [
            SuggestOption(each.suggestion.text, each.highlighted, each.suggestion.score) for each in shown
        ]
        entry = SuggestEntry(answer.text, 0, answer.length, options)
        self.reply = with_suggestions(reply, names, entry, typed_keys=self._route.typed_keys)

    async def _rendered(self) -> tuple[bytes, Mapping[str, str]]:
        template = self._search.body or self._route.params.get("source", "").encode()
        rendered = await self._searches.render(template)
        # The rendered template replaces whatever these said.
        params = {k: v for k, v in self._route.params.items() if k not in ("q", "size", "from", "source")}
        return rendered, params
