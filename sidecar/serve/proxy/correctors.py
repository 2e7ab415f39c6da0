"""The proxy's connections to the correctors, and its reports to them. Java has Sidecar and Reporter."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

import grpc

from sidecar.query.limits import MAX_INDEX_LENGTH, MAX_PER_REPORT, MAX_REPLY_BYTES
from sidecar.serve.v1 import didyoumean_pb2 as pb
from sidecar.serve.v1.didyoumean_pb2_grpc import DidYouMeanServiceStub

if TYPE_CHECKING:
    from sidecar.serve.v1.didyoumean_pb2_grpc import DidYouMeanServiceAsyncStub

_REPORT_SECONDS = 0.5
_MAX_WATCHED = 16 * MAX_PER_REPORT
_GONE = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)
_CHANNEL_OPTIONS = [
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 100),
    ("grpc.max_receive_message_length", MAX_REPLY_BYTES),
]


class Connection:
    """A corrector that fails or is late gets no more searches until it answers an empty report."""

    def __init__(self, address: str) -> None:
        self.channel = grpc.aio.insecure_channel(address, _CHANNEL_OPTIONS)
        self.stub: DidYouMeanServiceAsyncStub = DidYouMeanServiceStub(self.channel)
        self.calls = 0
        self.down = asyncio.Event()
        self.down.set()

    async def rescue(self, request: pb.RescueRequest, seconds: float) -> pb.RescueResponse:
        self.calls += 1
        try:
            return await self.stub.Rescue(request, timeout=seconds)
        except grpc.aio.AioRpcError as error:
            if error.code() in _GONE:
                self.down.set()
            raise
        finally:
            self.calls -= 1

    async def watch(self) -> None:
        while await self.down.wait():
            try:
                await self.stub.Report(pb.ReportRequest(), timeout=2, wait_for_ready=True)
                self.down.clear()
            except grpc.RpcError:
                await asyncio.sleep(0.05)


class Correctors:
    def __init__(self, addresses: Sequence[str]) -> None:
        self.watched: set[str] = set()
        """Names whose searches the sidecar wants to see even when they have hits."""
        self._connections = [*map(Connection, addresses)]
        self._searches, self._empty = Counter[str](), Counter[str]()
        self._outcomes: list[pb.Outcome] = []

    def pick(self) -> Connection | None:
        working = (each for each in self._connections if not each.down.is_set())
        return min(working, key=lambda each: each.calls, default=None)

    def count(self, index: str, *, empty: bool) -> None:
        if index in self._searches or (
            len(self._searches) < MAX_PER_REPORT and len(index) <= MAX_INDEX_LENGTH
        ):
            self._searches[index] += 1
            self._empty[index] += empty

    def add(self, outcome: pb.Outcome) -> None:
        if len(self._outcomes) < MAX_PER_REPORT:
            self._outcomes.append(outcome)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        tasks = [*map(asyncio.create_task, [self._keep_reporting(), *(c.watch() for c in self._connections)])]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*(each.channel.close() for each in self._connections))

    async def _keep_reporting(self) -> None:
        while True:
            await asyncio.sleep(_REPORT_SECONDS)
            if connection := self.pick():
                with suppress(grpc.RpcError):
                    await self._report(connection)

    async def _report(self, connection: Connection) -> None:
        searches, empty, outcomes = self._searches, self._empty, self._outcomes
        self._searches, self._empty, self._outcomes = Counter(), Counter(), []
        counts = [
            pb.Count(index=name, searches=number, empty=empty[name]) for name, number in searches.items()
        ]
        response = await connection.stub.Report(pb.ReportRequest(counts=counts, outcomes=outcomes), timeout=5)
        kept = self.watched - searches.keys() if len(self.watched) <= _MAX_WATCHED else set()
        self.watched = kept.union(response.watched)
