"""The admin port: /healthz, /readyz and /metrics."""

import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import prometheus_client
from aiohttp import web


@asynccontextmanager
async def admin_server(listener: socket.socket, awaited: Callable[[], list[str]]) -> AsyncIterator[None]:
    """`awaited` names what keeps the sidecar from being ready."""

    async def health(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def readiness(_: web.Request) -> web.Response:
        if missing := awaited():
            return web.Response(status=503, text=f"waiting for {', '.join(missing)}\n")
        return web.Response(text="ready\n")

    async def metrics(_: web.Request) -> web.Response:
        headers = {"Content-Type": prometheus_client.CONTENT_TYPE_LATEST}
        return web.Response(body=prometheus_client.generate_latest(), headers=headers)

    app = web.Application()
    app.add_routes([web.get("/healthz", health), web.get("/readyz", readiness), web.get("/metrics", metrics)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        yield
    finally:
        await runner.cleanup()
