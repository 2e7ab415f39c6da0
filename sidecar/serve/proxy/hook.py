"""Count the searches in a reply, and start a Rescue for each that found nothing."""

import asyncio

import msgspec
from multidict import MultiMapping

from sidecar.query import msearch
from sidecar.query.limits import MAX_EMPTY_ITEMS
from sidecar.query.replies import emptiness, is_complete, starts_with_hits
from sidecar.serve.proxy.correctors import Correctors
from sidecar.serve.proxy.rescue import CallerSearch, Rescue, failing_open
from sidecar.serve.proxy.route import Route
from sidecar.serve.proxy.upstream import Upstream

MAX_IN_FLIGHT = 64


class Hook:
    def __init__(self, correctors: Correctors, upstream: Upstream, deadline: float) -> None:
        self._correctors, self._upstream, self._deadline = correctors, upstream, deadline
        self._in_flight = 0

    def wants_despite_hits(self, route: Route) -> bool:
        """Whether a search with hits goes to the sidecar too. If it does not, it is counted here."""
        if route.index in self._correctors.watched:
            return True
        self._count(route, route.index, empty=False)
        return False

    async def rescue(
        self, route: Route, caller: MultiMapping[str], body: bytes, reply: bytes
    ) -> bytes | None:
        """The reply with suggestions in it, or None to leave it as it is."""
        with failing_open():
            if route.multi:
                return await self._many(route, caller, body, reply)
            search = self._wanted(route, b"", body, reply)
            return await self._one(route, caller, search) if search else None
        return None

    async def _many(self, route: Route, caller: MultiMapping[str], body: bytes, reply: bytes) -> bytes | None:
        searches, items = msearch.split_request(body), msearch.split_reply(reply)
        if len(searches) != len(items):
            return None
        wanted: dict[int, CallerSearch] = {}
        for number, (lines, item) in enumerate(zip(searches, items, strict=True)):
            if (search := self._wanted(route, *lines, item)) and len(wanted) < MAX_EMPTY_ITEMS:
                wanted[number] = search
        results = await asyncio.gather(*(self._one(route, caller, each) for each in wanted.values()))
        for number, rescued in zip(wanted, results, strict=True):
            if rescued:
                items[number] = msgspec.Raw(rescued)
        return msearch.with_items(reply, items) if any(results) else None

    def _wanted(
        self, route: Route, line: bytes, body: bytes, reply: bytes | msgspec.Raw
    ) -> CallerSearch | None:
        header = msearch.check_header(route.params, line)
        index, empty = msearch.named_indices(header) or route.index, emptiness(reply)
        if not (empty or starts_with_hits(memoryview(reply)) or is_complete(reply)):
            return None
        self._count(route, index, empty=bool(empty))
        if empty or (index in self._correctors.watched and is_complete(reply)):
            return CallerSearch(index, header, body, reply, empty)
        return None

    def _count(self, route: Route, index: str, *, empty: bool) -> None:
        if route.asked_mode != "test":
            self._correctors.count(index, empty=empty)

    async def _one(self, route: Route, caller: MultiMapping[str], search: CallerSearch) -> bytes | None:
        connection = self._correctors.pick()
        if connection is None or self._in_flight >= MAX_IN_FLIGHT:
            return None
        self._in_flight += 1
        rescue = Rescue(self._upstream, route, caller, search, self._deadline)
        try:
            with failing_open():
                await rescue.run(connection)
        finally:
            self._in_flight -= 1
        if rescue.outcome is not None:
            self._correctors.add(rescue.outcome)
        return rescue.reply
