"""Which requests are searches that a hook may add to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote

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


def search_route(method: str, target: str, asked_mode: str) -> Route | None:
    """`target` is the path and query as they are sent, and `asked_mode` the value of the mode header."""
    raw_path, _, query = target.partition("?")
    path = _PATH.fullmatch(raw_path)
    if path is None or method not in ("GET", "POST"):
        return None
    # Of a repeated parameter the engine takes the last. It also splits at `;`, which is not done here.
    params = dict(parse_qsl(query, keep_blank_values=True))
    if ";" in target or "filter_path" in params or (asked := asked_mode.strip().lower()) == "off":
        return None
    return Route(path["index"] or "", bool(path["multi"]), bool(path["template"]), params, asked)
