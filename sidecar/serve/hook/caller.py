"""The way to the cluster with a caller's identity, which each hook provides."""

from collections.abc import Callable, Coroutine, Hashable, Iterable, Mapping
from typing import Any, Protocol

from sidecar.query.suggest import CHECK_TAG


class Unanswered(Exception):
    """The cluster refused a request of the hook's own, or answered at too great a length."""

    def __init__(self, status: int) -> None:
        super().__init__("the reply is too long" if status == 200 else f"status {status}")
        self.status = status


class Caller(Protocol):
    """All the waiting of a hook is done here and in `Ask`. So where both block, it needs no event loop."""

    @property
    def identity(self) -> Hashable:
        """The same for requests that have the same rights."""

    async def post(self, target: str, body: bytes, syntax: str, seconds: float) -> bytes:
        """The reply, if its status is 200. `syntax` is `json` or `x-ndjson`.

        Raises Unanswered, TimeoutError or ConnectionError.
        """

    async def each[T](self, work: Callable[[Any], Coroutine[Any, Any, T]], items: Iterable[Any]) -> list[T]:
        """The work's result for each item, side by side if this caller's requests can be."""

    def refused(self, api: str) -> None:
        """Told each time that the caller may not use an API that a check needs."""


def check_headers(own: Mapping[str, str], syntax: str) -> dict[str, str]:
    """What to set, over a caller's own headers, on a request made for them. `own` must ignore case."""
    opaque_id = own.get("x-opaque-id")
    headers = {"x-opaque-id": f"{CHECK_TAG}/{opaque_id}" if opaque_id else CHECK_TAG}
    # Elasticsearch refuses a request in which only one of Accept and Content-Type is its own media type.
    if vendor := next((v for k in ("content-type", "accept") if "/vnd." in (v := own.get(k, ""))), None):
        family, version = vendor.partition("+")[0], "".join(vendor.partition(";")[1:])
        accept = own.get("accept", f"{family}+json{version}")
        return headers | {"content-type": f"{family}+{syntax}{version}", "accept": accept}
    return headers | {"content-type": f"application/{syntax}"}
