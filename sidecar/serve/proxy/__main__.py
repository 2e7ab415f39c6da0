"""The proxy's process, as the supervisor starts it."""

import asyncio
import socket

import aiohttp
from aiohttp import http_parser, web, web_protocol

from sidecar.cluster.connection import CONNECT_SECONDS
from sidecar.processes import children
from sidecar.serve.address import BACKLOG
from sidecar.serve.hook.hook import Hook
from sidecar.serve.proxy.correctors import Correctors
from sidecar.serve.proxy.forward import Forwarder
from sidecar.serve.proxy.nodes import Nodes
from sidecar.serve.proxy.upstream import Upstream
from sidecar.serve.settings import ProxySettings

_MAX_LINE = 1 << 16
"""Above the engine's own limits on the request line and headers, so that it is the one to refuse."""


async def run(part: ProxySettings) -> None:
    session = aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, ssl=part.cluster.ssl() or True),
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        skip_auto_headers=["Accept", "Accept-Encoding", "Content-Type", "User-Agent"],
        timeout=aiohttp.ClientTimeout(
            total=None, sock_connect=CONNECT_SECONDS if part.cluster.others else 10
        ),
        max_line_size=_MAX_LINE,
        max_field_size=_MAX_LINE,
    )
    nodes, correctors = Nodes(part.cluster), Correctors(part.correctors)
    upstream = Upstream(session, nodes)
    # The engine accepts raw UTF-8 in a URL, as curl sends it. Of aiohttp's two parsers, only this one does.
    vars(web_protocol)["HttpRequestParser"] = http_parser.HttpRequestParserPy
    server = web.Server(
        Forwarder(upstream, Hook(correctors.pick, correctors.tally, part.deadline)).handle,
        handler_cancellation=True,  # The engine cancels a search whose connection closes.
        auto_decompress=False,
        access_log=None,
        max_line_size=_MAX_LINE,
        max_field_size=_MAX_LINE,
    )
    runner = web.ServerRunner(server, shutdown_timeout=children.DRAIN_SECONDS)
    async with session, nodes.probed(), correctors.running():
        await runner.setup()
        try:
            listener = socket.socket(fileno=part.descriptor)
            await web.SockSite(runner, listener, backlog=BACKLOG, ssl_context=part.tls.server()).start()
            await asyncio.Future()
        finally:
            await runner.cleanup()


if __name__ == "__main__":
    children.main(run)
