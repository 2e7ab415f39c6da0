"""What the proxy must know of a request before it forwards it."""

import re
from string import punctuation
from urllib.parse import quote, unquote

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


def signed_headers(request: web.BaseRequest) -> set[str]:
    """Those that its SigV4 signature covers, which always include `Host`. Empty if it has none."""
    authorization = request.headers.get("Authorization", "")
    if authorization.startswith("AWS4-"):
        listed = re.search(r"SignedHeaders=([^,\s]*)", authorization)
    elif re.search("[?&]X-Amz-Signature=", request.raw_path):
        listed = re.search("[?&]X-Amz-SignedHeaders=([^&]*)", request.raw_path)
    else:
        return set()
    return {"host", *(unquote(listed[1]).lower().split(";") if listed else ())}
