"""What the proxy must know of a request before it forwards it."""

import re
from string import punctuation
from urllib.parse import quote

from aiohttp import web

_READ_BY_POST = re.compile(
    r"(/_all|/[^/_][^/]*)?/(_m?search(/template)?|_count|_mget|_field_caps|_validate/query|_explain/[^/]+)/?"
)


def target_of(request: web.BaseRequest) -> str:
    """The path and query, with raw bytes percent-encoded. The engine would read some of them as Latin-1."""
    return quote(request.raw_path.partition("#")[0], safe=punctuation, errors="surrogateescape")


def only_reads(method: str, target: str) -> bool:
    """Whether it does no harm to send the request twice. Asking for a scroll's next page moves it on."""
    path = target.partition("?")[0]
    if method in ("GET", "HEAD"):
        return "/_search/scroll" not in path
    return method == "POST" and _READ_BY_POST.fullmatch(path) is not None


def is_signed(request: web.BaseRequest) -> bool:
    """With SigV4, in a header or in the URL. A signature covers one request, so no check can reuse it."""
    signed_url = re.search("[?&]X-Amz-Signature=", request.raw_path) is not None
    return signed_url or request.headers.get("Authorization", "").startswith("AWS4-")
