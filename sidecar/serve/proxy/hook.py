"""Add suggestions to a reply: ask the sidecar, run its checks as the caller, and show what passes.

Whatever goes wrong here, and however long it takes, the caller gets the engine's own reply by the deadline.
"""

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import unquote

import aiohttp
import grpc
import msgspec
from multidict import MultiMapping

from sidecar.correct.suggestion import MAX_SUGGESTIONS
from sidecar.engine import msearch
from sidecar.engine.limits import MAX_EMPTY_ITEMS
from sidecar.engine.replies import Emptiness, emptiness
from sidecar.engine.suggest import Entry, Option, with_suggestions
from sidecar.serve.log import log
from sidecar.serve.proxy.checking import passing
from sidecar.serve.proxy.route import Route
from sidecar.serve.proxy.upstream import Unanswered, Upstream
from sidecar.serve.v1 import didyoumean_pb2 as pb

if TYPE_CHECKING:
    from sidecar.serve.v1.didyoumean_pb2_grpc import DidYouMeanServiceAsyncStub

MAX_IN_FLIGHT = 128
_EXPECTED = (TimeoutError, grpc.RpcError, aiohttp.ClientError, Unanswered, msgspec.DecodeError, UnicodeError)


@dataclass(frozen=True, slots=True)
class _Empty:
    """A search that found nothing."""

    header_line: bytes
    body: bytes
    reply: bytes | msgspec.Raw
    emptiness: Emptiness


class _Rendered(msgspec.Struct):
    template_output: msgspec.Raw


class Hook:
    def __init__(self, sidecar: "DidYouMeanServiceAsyncStub", upstream: Upstream, deadline: float) -> None:
        self._sidecar, self._upstream, self._deadline = sidecar, upstream, deadline
        self._in_flight = 0

    async def rescue(
        self, route: Route, caller: MultiMapping[str], body: bytes, reply: bytes
    ) -> bytes | None:
        """The reply with suggestions in it, or None to leave it as it is."""
        try:
            if route.multi:
                return await self._many(route, caller, body, reply)
            empty = emptiness(reply)
            return await self._one(route, caller, _Empty(b"", body, reply, empty)) if empty else None
        except Exception as error:
            _report(error)
            return None

    async def _many(self, route: Route, caller: MultiMapping[str], body: bytes, reply: bytes) -> bytes | None:
        searches, items = msearch.split_request(body), msearch.split_reply(reply)
        if len(searches) != len(items):
            return None
        empties: dict[int, _Empty] = {}
        for number, (search, item) in enumerate(zip(searches, items, strict=True)):
            if len(empties) < MAX_EMPTY_ITEMS and (empty := emptiness(item)):
                empties[number] = _Empty(*search, item, empty)
        results = await asyncio.gather(*(self._one(route, caller, each) for each in empties.values()))
        for number, rescued in zip(empties, results, strict=True):
            if rescued:
                items[number] = msgspec.Raw(rescued)
        return msearch.with_items(reply, items) if any(results) else None

    async def _one(self, route: Route, caller: MultiMapping[str], search: _Empty) -> bytes | None:
        if self._in_flight >= MAX_IN_FLIGHT:
            return None
        self._in_flight += 1
        try:
            async with asyncio.timeout(self._deadline):
                entry = await self._entry(route, caller, search)
            typed_keys = route.params.get("typed_keys", "false") != "false"
            return with_suggestions(search.reply, entry, typed_keys=typed_keys) if entry.options else None
        except Exception as error:
            _report(error)
            return None
        finally:
            self._in_flight -= 1

    async def _entry(self, route: Route, caller: MultiMapping[str], search: _Empty) -> Entry:
        body, params = search.body, route.params
        if route.template:
            template = body or params.get("source", "").encode()
            rendered = await self._upstream.ask("/_render/template", caller, template, "json")
            body = bytes(msgspec.json.decode(rendered, type=_Rendered).template_output)
            # The rendered template replaces whatever `q` and `size` said.
            params = {key: value for key, value in params.items() if key == "search_pipeline"}
        header = msearch.check_header(route.params, search.header_line)
        request = pb.RescueRequest(
            index=msearch.named_indices(header) or unquote(route.raw_index[1:]),
            body=body,
            params=params,
            total_unknown=search.emptiness is Emptiness.UNCOUNTED,
        )
        answer = await self._sidecar.Rescue(request, timeout=self._deadline)

        async def run(bodies: list[bytes]) -> list[msgspec.Raw]:
            lines = msearch.join_request(header, bodies)
            return msearch.split_reply(
                await self._upstream.ask(f"{route.raw_index}/_msearch", caller, lines, "x-ndjson")
            )

        shown = (await passing(answer.candidates, run))[:MAX_SUGGESTIONS]
        options = [Option(each.suggestion.text, each.highlighted, each.suggestion.score) for each in shown]
        return Entry(answer.text, 0, answer.length, options)


def _report(error: Exception) -> None:
    if not isinstance(error, _EXPECTED):
        log.error("a search was passed on uncorrected", exc_info=error)
