"""Requests to the cluster. All carry the caller's identity: this process is not given the sidecar's."""

from collections.abc import AsyncIterator

import aiohttp
from multidict import CIMultiDict, MultiMapping
from yarl import URL

from sidecar.query.limits import MAX_REPLY_BYTES
from sidecar.query.suggest import CHECK_TAG
from sidecar.serve.proxy.bodies import read_past
from sidecar.serve.proxy.nodes import Hung, Nodes

_UNSENT = aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError
_THIS_HOP = {
    "connection", "expect", "host", "keep-alive", "proxy-authenticate", "proxy-authorization",
    "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade",
}  # fmt: skip


class Unanswered(Exception):
    """The cluster refused a request of the proxy's own, or answered at too great a length."""

    def __init__(self, status: int) -> None:
        super().__init__("the reply is too long" if status == 200 else f"status {status}")
        self.status = status


def end_to_end(headers: MultiMapping[str]) -> CIMultiDict[str]:
    named = headers.get("Connection", "").lower().replace(",", " ").split()
    dropped = _THIS_HOP.union(named) if named else _THIS_HOP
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

    async def ask(self, raw_path: str, caller: MultiMapping[str], body: bytes, syntax: str) -> bytes:
        """POST on the caller's behalf. `syntax` is `json` or `x-ndjson`."""
        headers = CIMultiDict(caller)
        for name in ("Content-Length", "Content-Encoding", "Accept-Encoding"):
            headers.popall(name, None)
        # Elasticsearch refuses a request in which only one of Accept and Content-Type is its own media type.
        vendor = next((v for k in ("Content-Type", "Accept") if "/vnd." in (v := caller.get(k, ""))), None)
        if vendor:
            family, version = vendor.partition("+")[0], "".join(vendor.partition(";")[1:])
            headers["Content-Type"] = f"{family}+{syntax}{version}"
            headers.setdefault("Accept", f"{family}+json{version}")
        else:
            headers["Content-Type"] = f"application/{syntax}"
        headers["X-Opaque-Id"] = "/".join([CHECK_TAG, *caller.getall("X-Opaque-Id", [])])
        async with await self.request("POST", raw_path, headers, body, repeatable=True) as reply:
            content = await read_past(reply.content, MAX_REPLY_BYTES)
            if reply.status != 200 or not reply.content.at_eof():
                raise Unanswered(reply.status)
            return content
