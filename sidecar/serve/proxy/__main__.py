"""The proxy's process, as `supervisor` starts it."""

import asyncio
import signal
import socket
import sys

import aiohttp
import grpc
import uvloop
from aiohttp import web

from sidecar.engine.limits import MAX_REPLY_BYTES
from sidecar.serve.address import BACKLOG
from sidecar.serve.children import DRAIN_SECONDS
from sidecar.serve.log import start_logging
from sidecar.serve.proxy.forward import Forwarder
from sidecar.serve.proxy.hook import Hook
from sidecar.serve.proxy.upstream import Upstream
from sidecar.serve.v1.didyoumean_pb2_grpc import DidYouMeanServiceStub

_MAX_LINE = 1 << 16
"""Above the engine's own limits on the request line and headers, so that it is the one to refuse."""

_CHANNEL_OPTIONS = [
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 100),
    ("grpc.max_receive_message_length", MAX_REPLY_BYTES),
]


async def run(listener: socket.socket, cluster_url: str, sidecar: str, deadline: float) -> None:
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()

    def stop() -> None:
        loop.remove_reader(sys.stdin)
        stopping.set()

    loop.add_reader(sys.stdin, stop)
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stop)
    session = aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        skip_auto_headers=["Accept", "Accept-Encoding", "Content-Type", "User-Agent"],
        timeout=aiohttp.ClientTimeout(total=None, sock_connect=10),
        max_line_size=_MAX_LINE,
        max_field_size=_MAX_LINE,
    )
    async with session, grpc.aio.insecure_channel(sidecar, _CHANNEL_OPTIONS) as channel:
        upstream = Upstream(session, cluster_url)
        forwarder = Forwarder(upstream, Hook(DidYouMeanServiceStub(channel), upstream, deadline))
        server = web.Server(
            forwarder.handle,
            handler_cancellation=True,  # The engine cancels a search whose connection closes.
            auto_decompress=False,
            access_log=None,
            max_line_size=_MAX_LINE,
            max_field_size=_MAX_LINE,
        )
        runner = web.ServerRunner(server, shutdown_timeout=DRAIN_SECONDS)
        await runner.setup()
        await web.SockSite(runner, listener, backlog=BACKLOG).start()
        await stopping.wait()
        await runner.cleanup()


if __name__ == "__main__":
    start_logging()
    descriptor, cluster, address, seconds = sys.argv[1:]
    uvloop.run(run(socket.socket(fileno=int(descriptor)), cluster, address, float(seconds)))
