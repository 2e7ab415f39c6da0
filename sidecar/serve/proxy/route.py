"""Which requests are searches that the proxy may add to, and which it may send twice."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from string import punctuation
from urllib.parse import parse_qsl, quote, unquote

from aiohttp import web

from sidecar.cluster.connection import MODE_HEADER

_PATH = re.compile(r"(?P<index>/(?:_all|[^/_][^/]*))?/_(?P<multi>m?)search(?P<template>/template)?/?")
_READ_BY_POST = re.compile(
    r"(/_all|/[^/_][^/]*)?/(_m?search(/template)?|_count|_mget|_field_caps|_validate/query|_explain/[^/]+)/?"
)


@dataclass(frozen=True, slots=True)
class Route:
    raw_index: str
    """As in the path, with its slash. Empty if the path names none."""
    multi: bool
    template: bool
    params: Mapping[str, str]
    asked_mode: str

    @property
    def index(self) -> str:
        return unquote(self.raw_index[1:])

    @property
    def typed_keys(self) -> bool:
        return self.params.get("typed_keys", "false") != "false"


def target_of(request: web.BaseRequest) -> str:
    """The path and query, with raw bytes percent-encoded. The engine would read some of them as Latin-1."""
    return quote(request.raw_path.partition("#")[0], safe=punctuation, errors="surrogateescape")


def only_reads(method: str, target: str) -> bool:
    """Whether it does no harm to send the request twice. Asking for a scroll's next page moves it on."""
    path = target.partition("?")[0]
    if method in ("GET", "HEAD"):
        return "/_search/scroll" not in path
    return method == "POST" and _READ_BY_POST.fullmatch(path) is not None


def search_route(request: web.BaseRequest, target: str) -> Route | None:
    raw_path, _, query = target.partition("?")
    path = _PATH.fullmatch(raw_path)
    if path is None or request.method not in ("GET", "POST"):
        return None
    # Of a repeated parameter the engine takes the last. It also splits at `;`, which is not done here.
    params = dict(parse_qsl(query, keep_blank_values=True))
    if ";" in target or "filter_path" in params:
        return None
    # A SigV4 signature covers one request, so no check could be sent as this caller.
    if request.headers.get("Authorization", "").startswith("AWS4-") or "X-Amz-Signature" in params:
        return None
    if (asked := request.headers.get(MODE_HEADER, "").strip().lower()) == "off":
        return None
    return Route(path["index"] or "", bool(path["multi"]), bool(path["template"]), params, asked)
