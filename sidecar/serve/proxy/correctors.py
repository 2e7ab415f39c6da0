"""The proxy's connections to the correctors, and its reports to them. Java has Sidecar."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

import grpc

from sidecar.query.limits import MAX_REPLY_BYTES
from sidecar.serve.hook.rescue import Ask
from sidecar.serve.hook.tally import REPORT_SECONDS, Tally
from sidecar.serve.v1 import didyoumean_pb2 as pb
from sidecar.serve.v1.didyoumean_pb2_grpc import DidYouMeanServiceStub

if TYPE_CHECKING:
    from sidecar.serve.v1.didyoumean_pb2_grpc import DidYouMeanServiceAsyncStub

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
        self.tally = Tally()
        self._connections = [*map(Connection, addresses)]

    def pick(self) -> Ask | None:
        return connection.rescue if (connection := self._least_busy()) else None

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
            await asyncio.sleep(REPORT_SECONDS)
            if connection := self._least_busy():
                with suppress(grpc.RpcError):
                    report = self.tally.take()
                    self.tally.learn(report, await connection.stub.Report(report, timeout=5))

    def _least_busy(self) -> Connection | None:
        working = (each for each in self._connections if not each.down.is_set())
        return min(working, key=lambda each: each.calls, default=None)
