"""Count the searches in a reply, and start a Rescue for each that found nothing."""

import threading
import time
from collections.abc import Callable
from functools import partial

import msgspec

from sidecar.query import msearch
from sidecar.query.limits import MAX_EMPTY_ITEMS, MAX_RECORDED_ITEMS
from sidecar.query.replies import emptiness, is_complete, starts_with_hits
from sidecar.serve.hook.caller import Caller
from sidecar.serve.hook.rescue import Ask, CallerSearch, Early, Rescue, failing_open, first_request
from sidecar.serve.hook.route import Route
from sidecar.serve.hook.tally import Tally
from sidecar.serve.v1 import didyoumean_pb2 as pb

MAX_IN_FLIGHT = 64


class Hook:
    def __init__(self, pick: Callable[[], Ask | None], tally: Tally, seconds: float) -> None:
        """`pick` gives a sidecar that answers, if any does. `seconds` is the most that a request may gain."""
        self._pick, self._tally, self._seconds = pick, tally, seconds
        self._room = threading.Semaphore(MAX_IN_FLIGHT)

    def wants_despite_hits(self, route: Route) -> bool:
        """Whether a search with hits goes to the sidecar too. If it does not, it is counted here."""
        if route.index in self._tally.watched:
            return True
        self._count(route, route.index, empty=False)
        return False

    def asks_early(self, route: Route) -> bool:
        """Whether the sidecar is best asked while the search runs, which then need not wait for it."""
        return route.index in self._tally.watched and not (route.multi or route.template)

    async def ask_early(self, route: Route, body: bytes) -> pb.RescueResponse:
        """Empty if the sidecar does not answer."""
        if (ask := self._pick()) and self._room.acquire(blocking=False):
            try:
                with failing_open():
                    return await ask(
                        first_request(route, route.index, body, route.params, None), self._seconds
                    )
            finally:
                self._room.release()
        return pb.RescueResponse()

    async def rescue(
        self, route: Route, caller: Caller, body: bytes, reply: bytes, early: Early | None = None
    ) -> bytes | None:
        """The reply with suggestions in it, or None to leave it as it is."""
        deadline = time.monotonic() + self._seconds
        with failing_open():
            if route.multi:
                return await self._many(route, caller, deadline, body, reply)
            search = self._wanted(route, b"", body, reply)
            return await self._one(route, caller, deadline, search, early) if search else None
        return None

    async def _many(
        self, route: Route, caller: Caller, deadline: float, body: bytes, reply: bytes
    ) -> bytes | None:
        searches, items = msearch.split_request(body), msearch.split_reply(reply)
        if len(searches) != len(items):
            return None
        wanted: dict[int, CallerSearch] = {}
        for number, (lines, item) in enumerate(zip(searches, items, strict=True)):
            search = self._wanted(route, *lines, item, recorded=number < MAX_RECORDED_ITEMS)
            if search and len(wanted) < MAX_EMPTY_ITEMS:
                wanted[number] = search
        results = await caller.each(partial(self._one, route, caller, deadline), wanted.values())
        for number, rescued in zip(wanted, results, strict=True):
            if rescued:
                items[number] = msgspec.Raw(rescued)
        return msearch.with_items(reply, items) if any(results) else None

    def _wanted(
        self, route: Route, line: bytes, body: bytes, reply: bytes | msgspec.Raw, *, recorded: bool = True
    ) -> CallerSearch | None:
        header = msearch.check_header(route.params, line)
        index, empty = msearch.named_indices(header) or route.index, emptiness(reply)
        if not (empty or starts_with_hits(memoryview(reply)) or is_complete(reply)):
            return None
        if recorded:
            self._count(route, index, empty=bool(empty))
        if empty or (index in self._tally.watched and is_complete(reply)):
            return CallerSearch(index, header, body, reply, empty, recorded)
        return None

    def _count(self, route: Route, index: str, *, empty: bool) -> None:
        if route.asked_mode != "test":
            self._tally.count(index, empty=empty)

    async def _one(
        self, route: Route, caller: Caller, deadline: float, search: CallerSearch, early: Early | None = None
    ) -> bytes | None:
        rescue = Rescue(caller, route, search, deadline)
        if not ((ask := self._pick()) and self._room.acquire(blocking=False)):
            return None
        try:
            with failing_open():
                await rescue.run(ask, early)
        finally:
            self._room.release()
        if rescue.outcome is not None:
            self._tally.add(rescue.outcome)
        return rescue.reply
