"""Requests to the cluster. All carry the caller's identity: this process is not given the sidecar's."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Set
from dataclasses import dataclass
from typing import Any

import aiohttp
from multidict import CIMultiDict, MultiMapping
from yarl import URL

from sidecar.query.limits import MAX_REPLY_BYTES
from sidecar.serve import metrics
from sidecar.serve.hook.caller import Unanswered, check_headers
from sidecar.serve.proxy.bodies import read_past
from sidecar.serve.proxy.nodes import Hung, Nodes

_UNSENT = aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError
_THIS_HOP = {
    "connection", "expect", "host", "keep-alive", "proxy-authenticate", "proxy-authorization",
    "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade",
}  # fmt: skip


def end_to_end(headers: MultiMapping[str], signed: Set[str] = frozenset()) -> CIMultiDict[str]:
    """Without those that are for one connection only, unless a signature covers them."""
    named = headers.get("Connection", "").lower().replace(",", " ").split()
    dropped = _THIS_HOP.union(named) - signed if named or signed else _THIS_HOP
    return CIMultiDict([(key, value) for key, value in headers.items() if key.lower() not in dropped])


class Upstream:
    def __init__(self, session: aiohttp.ClientSession, nodes: Nodes) -> None:
        self._session, self._nodes = session, nodes
        # aiohttp would itself repeat any PUT or GET whose connection broke, even a bulk write.
        session._retry_connection = False

    async def request(
        self,
        method: str,
        raw_path: str,
        headers: MultiMapping[str],
        body: bytes | AsyncIterator[bytes] | None,
        *,
        repeatable: bool,
    ) -> aiohttp.ClientResponse:
        """Any request goes to the next node if it could not be sent. One that may have arrived is sent again
        only if `repeatable`, since a write must not be made twice.

        A write goes on waiting for a node that hangs. It may yet be made, and clients repeat a request that
        gets a 502.

        `raw_path` starts with a slash, so it cannot change the host.
        """
        for node in self._nodes.to_try():
            url = URL(node.url + raw_path, encoded=True)
            sending = self._session.request(method, url, headers=headers, data=body, allow_redirects=False)
            try:
                return await (node.unless_hung(sending) if repeatable else sending)
            except (aiohttp.ClientConnectionError, Hung) as error:
                if not (repeatable or isinstance(error, _UNSENT)):
                    raise
                failure = error
        raise failure


@dataclass(frozen=True, slots=True)
class ProxyCaller:
    """Makes requests with the headers of one that was forwarded."""

    upstream: Upstream
    headers: CIMultiDict[str]

    @property
    def identity(self) -> str | None:
        return self.headers.get("Authorization")

    async def post(self, target: str, body: bytes, syntax: str, seconds: float) -> bytes:
        headers = self.headers.copy()
        for name in ("Content-Length", "Content-Encoding", "Accept-Encoding"):
            headers.popall(name, None)
        headers.update(check_headers(headers, syntax))
        try:
            async with (
                asyncio.timeout(seconds),
                await self.upstream.request("POST", target, headers, body, repeatable=True) as reply,
            ):
                content = await read_past(reply.content, MAX_REPLY_BYTES)
                if reply.status != 200 or not reply.content.at_eof():
                    raise Unanswered(reply.status)
                return content
        except aiohttp.ClientError as error:
            raise ConnectionError from error

    async def each[T](self, work: Callable[[Any], Coroutine[Any, Any, T]], items: Iterable[Any]) -> list[T]:
        return await asyncio.gather(*map(work, items))

    def refused(self, api: str) -> None:
        metrics.REFUSED[api].inc()
