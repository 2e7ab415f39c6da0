"""The admin port: health, metrics and the page's files for anyone, and the API for those with the token."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import msgspec
import prometheus_client
from aiohttp import web

from sidecar.errors import Conflict, Unavailable, UserError
from sidecar.serve import metrics
from sidecar.serve.address import Address
from sidecar.serve.token import TOKEN_NEEDED, is_authorized

if TYPE_CHECKING:
    from sidecar.serve.admin.calls import Admin

MAX_API_BYTES = 2**21
_STATUS = {Unavailable: 503, Conflict: 409}
_PAGE = Path(__file__).with_name("page")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def page_url(address: Address, token: str | None = None) -> str:
    """The token goes in the fragment, which a browser sends to no server."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address.host, address.host)
    return f"http://{Address(host, address.port)}/" + (f"#token={quote(token, safe='')}" if token else "")


@asynccontextmanager
async def admin_server(
    listener: socket.socket,
    awaited: Callable[[], list[str]],
    token: str = "",
    admin: Callable[[], Admin | None] = lambda: None,
    tls: ssl.SSLContext | None = None,
    is_degraded: Callable[[], bool] = lambda: False,
) -> AsyncIterator[None]:
    """`awaited` names what keeps the sidecar from being ready. `admin` gives None until it has loaded."""
    files = {path.name: path for path in _PAGE.iterdir()}

    async def health(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def readiness(_: web.Request) -> web.Response:
        if missing := awaited():
            return web.Response(status=503, text=f"waiting for {', '.join(missing)}\n")
        if is_degraded():  # Not 503: replicas share the fault, so all would leave service for one index.
            return web.Response(text="degraded: a snapshot is missing or was refused. The log says why.\n")
        return web.Response(text="ready\n")

    async def exposition(_: web.Request) -> web.Response:
        metrics.READY.set(not awaited())
        body = await asyncio.to_thread(metrics.exposition)
        return web.Response(body=body, headers={"Content-Type": prometheus_client.CONTENT_TYPE_LATEST})

    async def page(request: web.Request) -> web.StreamResponse:
        if (path := files.get(request.match_info["name"] or "index.html")) is None:
            raise web.HTTPNotFound
        return web.FileResponse(path, headers={**_PAGE_HEADERS, "Content-Type": _TYPES[path.suffix]})

    async def api(request: web.Request) -> web.Response:
        if not is_authorized(request.headers.get("Authorization"), token):
            return _json({"error": TOKEN_NEEDED}, 401, {"WWW-Authenticate": "Bearer"})
        if (service := admin()) is None:
            return _json({"error": "the sidecar is starting"}, 503)
        from sidecar.serve.admin.json_api import METHODS, answer  # loaded with the corrector, which is slow

        if (method := request.match_info["method"]) not in METHODS:
            return _json({"error": f"the methods are {', '.join(METHODS)}"}, 404)
        try:
            return _json(await answer(service, method, await request.read()))
        except web.HTTPRequestEntityTooLarge:
            return _json({"error": f"the body is over {MAX_API_BYTES} bytes"}, 413)
        except UserError as error:
            return _json({"error": str(error)}, _STATUS.get(type(error), 400))

    app = web.Application(client_max_size=MAX_API_BYTES)
    app.add_routes(
        [web.get("/healthz", health), web.get("/readyz", readiness), web.get("/metrics", exposition)]
    )
    app.add_routes([web.post("/v1/{method}", api), web.get("/{name:[^/]*}", page)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.SockSite(runner, listener, ssl_context=tls).start()
        yield
    finally:
        await runner.cleanup()


def _json(value: object, status: int = 200, headers: dict[str, str] | None = None) -> web.Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", **(headers or {})}
    body = msgspec.json.encode(value)
    return web.Response(body=body, status=status, content_type="application/json", headers=headers)
