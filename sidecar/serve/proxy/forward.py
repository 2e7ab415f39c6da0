"""Forward every request, and show the hook the searches that may have found nothing."""

import asyncio

import aiohttp
from aiohttp import web
from aiohttp.http import HttpProcessingError
from multidict import CIMultiDict

from sidecar.cluster.connection import MODE_HEADER
from sidecar.query.limits import MAX_BODY_BYTES, MAX_REPLY_BYTES
from sidecar.query.replies import HEAD_BYTES, starts_with_hits
from sidecar.serve.hook.hook import Hook
from sidecar.serve.hook.rescue import Early
from sidecar.serve.hook.route import Route, search_route
from sidecar.serve.proxy.bodies import decoded, read_past, resumed
from sidecar.serve.proxy.requests import only_reads, signed_headers, target_of
from sidecar.serve.proxy.upstream import ProxyCaller, Upstream, end_to_end

_CHUNKS = "transfer-encoding"
"""aiohttp writes this header itself, for a body that it is given as a stream."""


class Forwarder:
    def __init__(self, upstream: Upstream, hook: Hook) -> None:
        self._upstream, self._hook = upstream, hook

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        if not request.raw_path.startswith("/"):
            return _error(400, "the request's target must be a path")
        if request.headers.get("Expect", "").lower() == "100-continue" and request.transport:
            request.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        signed = signed_headers(request)
        target, headers = target_of(request), end_to_end(request.headers, signed - {_CHUNKS})
        # A signature covers one request, so no check could be sent as a caller who signs.
        route = None if signed else search_route(request.method, target, headers.get(MODE_HEADER, ""))
        reads = only_reads(request.method, target)
        try:
            body = await read_past(request.content, MAX_BODY_BYTES if reads else 0)
        except HttpProcessingError, web.RequestPayloadError:
            return _error(400, "the request's body is malformed")
        whole = request.content.at_eof() and _CHUNKS not in signed
        early = None
        if route and whole:
            if self._hook.asks_early(route) and "Content-Encoding" not in headers:
                early = asyncio.create_task(self._hook.ask_early(route, body))
            headers[MODE_HEADER] = "off"  # If the cluster has the plugin too, it leaves this one to us.
        data = (body or None) if whole else resumed(body, request.content)
        try:
            async with await self._upstream.request(
                request.method, target, headers, data, repeatable=reads and whole
            ) as reply:
                sent = end_to_end(reply.headers)
                head = await read_past(reply.content, 0)
                if not (route and whole and self._needs_reading(route, reply, head)):
                    return await _relay(request, reply, sent, head)
                head += await read_past(reply.content, MAX_REPLY_BYTES - len(head))
                if not reply.content.at_eof():
                    return await _relay(request, reply, sent, head)
        except (aiohttp.ClientError, TimeoutError) as error:
            return _error(502, f"the cluster did not answer ({type(error).__name__})")
        if rescued := await self._rescued(route, headers, body, sent, head, early):
            head = rescued
            for name in ("Content-Length", "Content-Encoding"):
                sent.popall(name, None)
        return web.Response(status=reply.status, reason=reply.reason, headers=sent, body=head)

    async def _rescued(
        self,
        route: Route,
        headers: CIMultiDict[str],
        body: bytes,
        sent: CIMultiDict[str],
        reply: bytes,
        early: Early | None,
    ) -> bytes | None:
        reply = decoded(reply, sent.get("Content-Encoding"), MAX_REPLY_BYTES)
        if len(reply) > MAX_REPLY_BYTES:
            return None
        search = decoded(body, headers.get("Content-Encoding"), MAX_BODY_BYTES)
        if len(search) > MAX_BODY_BYTES or (body and not search):
            return None
        return await self._hook.rescue(route, ProxyCaller(self._upstream, headers), search, reply, early)

    def _needs_reading(self, route: Route, reply: aiohttp.ClientResponse, head: bytes) -> bool:
        if reply.status != 200 or "json" not in reply.headers.get("Content-Type", ""):
            return False
        if route.multi or not starts_with_hits(
            decoded(head, reply.headers.get("Content-Encoding"), HEAD_BYTES)
        ):
            return True
        return self._hook.wants_despite_hits(route)


async def _relay(
    request: web.BaseRequest, reply: aiohttp.ClientResponse, headers: CIMultiDict[str], head: bytes
) -> web.StreamResponse:
    if reply.content.at_eof():
        return web.Response(status=reply.status, reason=reply.reason, headers=headers, body=head)
    response = web.StreamResponse(status=reply.status, reason=reply.reason, headers=headers)
    try:
        await response.prepare(request)
        async for chunk in resumed(head, reply.content):
            await response.write(chunk)
    except aiohttp.ClientError, ConnectionError:
        # Too late for a status. Only a broken connection tells the client that the body is not whole.
        if request.transport:
            request.transport.abort()
    return response


def _error(status: int, reason: str) -> web.Response:
    error = {"type": "didyoumean_proxy_exception", "reason": reason}
    return web.json_response({"error": {"root_cause": [error], **error}, "status": status}, status=status)
