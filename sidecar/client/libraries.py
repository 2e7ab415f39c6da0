"""How opensearch-py and elasticsearch-py each send a request. Neither is imported here.

Each has a client that builds requests, and a transport that signs and sends them. The hook goes between the
two, where a search has its final path, headers and body, however the application wrote it.
"""

from copy import copy
from dataclasses import dataclass
from typing import Any, Protocol
from urllib.parse import urlencode

from multidict import CIMultiDict

from sidecar.cluster.connection import MODE_HEADER
from sidecar.serve.hook.caller import Unanswered

Options = dict[str, Any]
"""The keyword arguments of a transport's `perform_request`."""


class Library(Protocol):
    @property
    def transport(self) -> Any: ...

    def target(self, path: str, options: Options) -> str:
        """A request's path and query."""

    def headers(self, options: Options) -> CIMultiDict[str]:
        """A request's headers, with the mode and the opaque ID if the transport gives them to all."""

    def encode(self, value: Any) -> bytes:
        """A request's body or a reply's content, as JSON."""

    def content(self, response: Any) -> Any:
        """Raises Unanswered for a response that is an error."""

    def with_content(self, response: Any, content: bytes) -> Any: ...

    def post_once(self, target: str, headers: dict[str, str], body: bytes, seconds: float) -> Any:
        """With no retry, and no node is given up for being slower than `seconds`. Awaitable if async."""


@dataclass(frozen=True, slots=True)
class OpenSearchPy:
    transport: Any

    def target(self, path: str, options: Options) -> str:
        # The transport takes these out of the parameters for itself.
        own = ("ignore", "request_timeout", "timeout")
        params = {key: value for key, value in (options.get("params") or {}).items() if key not in own}
        return f"{path}?{urlencode(params)}" if params else path

    def headers(self, options: Options) -> CIMultiDict[str]:
        given = self.transport.kwargs
        standing = CIMultiDict[str](given.get("headers") or {})
        if given.get("opaque_id"):
            standing["x-opaque-id"] = given["opaque_id"]
        headers = CIMultiDict({key: standing[key] for key in (MODE_HEADER, "x-opaque-id") if key in standing})
        headers.update(options.get("headers") or {})
        return headers

    def encode(self, value: Any) -> bytes:
        text: str | bytes = self.transport.serializer.dumps(value)
        return text if isinstance(text, bytes) else text.encode()

    def content(self, response: Any) -> Any:
        return response

    def with_content(self, response: Any, content: bytes) -> Any:
        return self.transport.deserializer.loads(content.decode(), "application/json")

    def post_once(self, target: str, headers: dict[str, str], body: bytes, seconds: float) -> Any:
        once = copy(self.transport)
        once.max_retries, once.retry_on_timeout, once.retry_on_status = 0, False, ()
        once.sniffer_timeout = None
        return once.perform_request(
            "POST", target, params={"request_timeout": seconds}, headers=headers, body=body
        )


@dataclass(frozen=True, slots=True)
class ElasticsearchPy:
    transport: Any

    def target(self, path: str, options: Options) -> str:
        return path

    def headers(self, options: Options) -> CIMultiDict[str]:
        return CIMultiDict(options.get("headers", {}).items())

    def encode(self, value: Any) -> bytes:
        lines = isinstance(value, list | tuple)
        encoded: bytes = self.transport.serializers.dumps(value, "application/x-ndjson" if lines else None)
        return encoded

    def content(self, response: Any) -> Any:
        if response.meta.status != 200:
            raise Unanswered(response.meta.status)
        return response.body

    def with_content(self, response: Any, content: bytes) -> Any:
        return response._replace(body=self.transport.serializers.loads(content, response.meta.mimetype))

    def post_once(self, target: str, headers: dict[str, str], body: bytes, seconds: float) -> Any:
        once = copy(self.transport)
        once.node_pool = copy(once.node_pool)
        once.node_pool.mark_dead = lambda _: None
        return once.perform_request(
            "POST", target, headers=headers, body=body, request_timeout=seconds, max_retries=0
        )


def library_of(transport: Any) -> Library:
    if hasattr(transport, "node_pool"):
        return ElasticsearchPy(transport)
    if hasattr(transport, "connection_pool"):
        return OpenSearchPy(transport)
    raise TypeError("wrap takes a client of opensearch-py, or of elasticsearch-py 8 or later")
