"""Requests to the cluster. All carry the caller's identity: this process is not given the sidecar's."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager

import aiohttp
from multidict import CIMultiDict, MultiMapping
from yarl import URL

from sidecar.engine.limits import MAX_REPLY_BYTES
from sidecar.serve.proxy.bodies import read_past

OPAQUE_ID = "didyoumean-check"

_THIS_HOP = {
    "connection", "expect", "host", "keep-alive", "proxy-authenticate", "proxy-authorization",
    "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade",
}  # fmt: skip


class Unanswered(Exception):
    """The cluster refused a request of the proxy's own, or answered at too great a length."""


def end_to_end(headers: MultiMapping[str]) -> CIMultiDict[str]:
    named = headers.get("Connection", "").lower().replace(",", " ").split()
    dropped = _THIS_HOP.union(named) if named else _THIS_HOP
    return CIMultiDict([(key, value) for key, value in headers.items() if key.lower() not in dropped])


class Upstream:
    def __init__(self, session: aiohttp.ClientSession, url: str) -> None:
        self._session, self._url = session, url

    def request(
        self,
        method: str,
        raw_path: str,
        headers: MultiMapping[str],
        body: bytes | AsyncIterator[bytes] | None,
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        """`raw_path` starts with a slash, so it cannot change the host."""
        url = URL(self._url + raw_path, encoded=True)
        return self._session.request(method, url, headers=headers, data=body, allow_redirects=False)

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
        headers["X-Opaque-Id"] = "/".join([OPAQUE_ID, *caller.getall("X-Opaque-Id", [])])
        async with self.request("POST", raw_path, headers, body) as reply:
            content = await read_past(reply.content, MAX_REPLY_BYTES)
            if reply.status != 200 or not reply.content.at_eof():
                raise Unanswered(f"status {reply.status} and {len(content)} bytes")
            return content
