"""Walk the query DSL for positive full-text clauses. Filters, `must_not` and `term` are not the user's."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from sidecar.cluster.connection import Json
from sidecar.correct.suggestion import Matching
from sidecar.query import syntax
from sidecar.query.limits import MAX_DEPTH, MAX_NODES, MAX_TEXT_LENGTH

JsonPath = tuple[str | int, ...]

_POSITIVE_PARTS = {
    "bool": ("must", "should"),
    "boosting": ("positive",),
    "dis_max": ("queries",),
    "function_score": ("query",),
    "script_score": ("query",),
    "pinned": ("organic",),
    "nested": ("query",),
    "has_child": ("query",),
    "has_parent": ("query",),
}
_JOINS = {"nested", "has_child", "has_parent"}
_ONE_FIELD = {
    "match": "best_fields",
    "match_phrase": "phrase",
    "match_phrase_prefix": "phrase_prefix",
    "match_bool_prefix": "bool_prefix",
}
"""The queries on one field, each with the `multi_match` type that behaves the same."""
_MANY_FIELDS = {"multi_match", "combined_fields", "query_string", "simple_query_string"}


@dataclass(frozen=True, slots=True)
class Place:
    path: JsonPath = ("query",)
    """From the search's body to the clause."""
    joins: tuple[JsonPath, ...] = ()
    """The nested and parent-child queries around it, outermost first."""
    nested: str = ""
    scored: bool = False
    """Whether a `min_score` applies to it."""


@dataclass(frozen=True, slots=True)
class Clause:
    place: Place
    text_path: JsonPath
    text: str
    fields: tuple[str, ...]
    """As written, with patterns and boosts. Empty for the index's default."""
    matching: Matching
    loose: bool
    """Whether a hit may lack one of the words."""
    prefix: bool
    dialect: syntax.Dialect | None


class _TooLarge(Exception):
    pass


def text_clauses(search: Json) -> list[Clause]:
    try:
        return list(_walk(search["query"], Place(scored="min_score" in search), 1, count(1)))
    except _TooLarge:
        return []


def at(node: Any, path: JsonPath) -> Any:
    for key in path:
        node = node[key]
    return node


def replaced(node: Any, path: JsonPath, value: object) -> Any:
    """A copy that shares all but the containers on the path."""
    copy = node.copy()
    copy[path[0]] = replaced(node[path[0]], path[1:], value) if path[1:] else value
    return copy


def _walk(query: object, place: Place, depth: int, nodes: Iterator[int]) -> Iterator[Clause]:
    if depth > MAX_DEPTH or next(nodes) > MAX_NODES:
        raise _TooLarge
    if not isinstance(query, dict) or len(query) != 1:
        return
    [(kind, spec)] = query.items()
    if not isinstance(spec, dict):
        return
    if clause := _clause(kind, spec, place):
        yield clause
    path = (*place.path, kind)
    joins = (*place.joins, path) if kind in _JOINS else place.joins
    nested = str(spec.get("path", "")) if kind in _JOINS else place.nested
    for part in _POSITIVE_PARTS.get(kind, ()):
        inner = spec.get(part, [])
        steps = [(part, i) for i in range(len(inner))] if isinstance(inner, list) else [(part,)]
        for step in steps:
            below = Place((*path, *step), joins, nested, place.scored or "min_score" in spec)
            yield from _walk(at(spec, step), below, depth + 1, nodes)


def _clause(kind: str, spec: Json, place: Place) -> Clause | None:
    path: JsonPath
    if kind in _ONE_FIELD and len(spec) == 1:
        [(fields, options)] = spec.items()
        path = (kind, fields, "query") if isinstance(options, dict) else (kind, fields)
        options = options if isinstance(options, dict) else {"query": options}
    elif kind in _MANY_FIELDS:
        path, options, fields = (kind, "query"), spec, spec.get("fields") or spec.get("default_field", [])
    else:
        return None
    text = options.get("query")
    if not isinstance(text, str) or len(text) > MAX_TEXT_LENGTH:
        return None
    style = _ONE_FIELD.get(kind) or str(options.get("type"))
    dialect = _dialect(kind, options)
    every_word = str(options.get("operator", options.get("default_operator"))).lower() == "and"
    if style.startswith("phrase"):
        matching = Matching.PHRASE if str(options.get("slop", 0)) == "0" else Matching.ALL_WORDS
    elif every_word or str(options.get("minimum_should_match", 1)) != "1":
        matching = Matching.ALL_WORDS
    else:
        matching = Matching.ANY_WORD
    return Clause(
        place,
        (*place.path, *path),
        text,
        tuple(map(str, fields if isinstance(fields, list) else [fields])),
        matching,
        loose=bool(dialect) or "fuzziness" in options or not (every_word or style.startswith("phrase")),
        prefix=style.endswith("prefix"),
        dialect=dialect,
    )


def _dialect(kind: str, options: Json) -> syntax.Dialect | None:
    if kind == "query_string" and options.get("escape") not in (True, "true"):
        return syntax.LUCENE
    if kind == "simple_query_string" and str(options.get("flags", "ALL")).upper() not in ("NONE", "0"):
        return syntax.SIMPLE
    return None
