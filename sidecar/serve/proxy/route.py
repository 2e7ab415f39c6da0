"""Which requests are searches that the proxy may add to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote

from aiohttp import web

from sidecar.engine.suggest import MODE_HEADER

_PATH = re.compile(r"(?P<index>/(?:_all|[^/_][^/]*))?/_(?P<multi>m?)search(?P<template>/template)?/?")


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


def search_route(request: web.BaseRequest) -> Route | None:
    path = _PATH.fullmatch(request.raw_path.partition("?")[0])
    if path is None or request.method not in ("GET", "POST"):
        return None
    # Of a repeated parameter the engine takes the last. It also splits at `;`, which is not done here.
    params = dict(request.query.items())
    if ";" in request.raw_path or "filter_path" in params:
        return None
    # A SigV4 signature covers one request, so no check could be sent as this caller.
    if request.headers.get("Authorization", "").startswith("AWS4-") or "X-Amz-Signature" in params:
        return None
    if (asked := request.headers.get(MODE_HEADER, "").strip().lower()) == "off":
        return None
    return Route(path["index"] or "", bool(path["multi"]), bool(path["template"]), params, asked)
