"""Walk the query DSL for positive full-text clauses. `must_not` and `term` are never the user's, and
filters only where the operator says so."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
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
    "hybrid": ("queries",),
}
_FILTERS = {"bool": ("filter",), "constant_score": ("filter",)}
_RETRIEVERS = {
    "rrf": "retrievers",
    "linear": "retrievers",
    "text_similarity_reranker": "retriever",
    "rescorer": "retriever",
    "rule": "retriever",
    "pinned": "retriever",
}
"""Those that hold others, and under which key. Only a `standard` one holds a query."""
_JOINS = {"nested", "has_child", "has_parent"}
_ONE_FIELD = {
    "match": "best_fields",
    "common": "best_fields",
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
    in_filter: bool = False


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
    lenient: bool = False
    """Whether a word may match by fuzziness, or a share of the words is enough."""
    brackets: int = 0
    """The pairs of parentheses round `text`."""

    def written(self, text: str) -> str:
        return "(" * self.brackets + text + ")" * self.brackets


class _TooLarge(Exception):
    pass


def text_clauses(search: Json, *, filters: bool = False) -> list[Clause]:
    """With `filters`, those in filters too, unless that makes the search too large to walk."""
    place, nodes = Place(scored="min_score" in search), count(1)
    try:
        if "query" in search:
            return list(_walk(search["query"], place, 1, nodes, filters))
        return list(
            _walk_retriever(search["retriever"], replace(place, path=("retriever",)), 1, nodes, filters)
        )
    except _TooLarge:
        return text_clauses(search) if filters else []


def is_fused(search: Json) -> bool:
    """Whether hits may come from a search by vectors, and so show nothing of the words."""
    return "retriever" in search or (isinstance(search["query"], dict) and "hybrid" in search["query"])


def are_alternatives(search: Json, one: Clause, other: Clause) -> bool:
    """Whether a hit need match only one of two clauses."""
    shared = next(i for i, (a, b) in enumerate(zip(one.text_path, other.text_path, strict=False)) if a != b)
    path = one.text_path[:shared]
    if path[-1] == "should":
        return str(at(search, path[:-1]).get("minimum_should_match", 1)) in ("0", "1")
    return path[-1] in ("queries", "retrievers")


def at(node: Any, path: JsonPath) -> Any:
    for key in path:
        node = node[key]
    return node


def replaced(node: Any, path: JsonPath, value: object) -> Any:
    """A copy that shares all but the containers on the path."""
    copy = node.copy()
    copy[path[0]] = replaced(node[path[0]], path[1:], value) if path[1:] else value
    return copy


def _opened(node: object, depth: int, nodes: Iterator[int]) -> tuple[str, Json]:
    """The kind and the body of a query or retriever. Both are empty if it is malformed."""
    if depth > MAX_DEPTH or next(nodes) > MAX_NODES:
        raise _TooLarge
    if isinstance(node, dict) and len(node) == 1:
        [(kind, spec)] = node.items()
        if isinstance(spec, dict):
            return kind, spec
    return "", {}


def _steps(spec: Json, part: str) -> list[JsonPath]:
    inner = spec.get(part, [])
    return [(part, i) for i in range(len(inner))] if isinstance(inner, list) else [(part,)]


def _walk(query: object, place: Place, depth: int, nodes: Iterator[int], filters: bool) -> Iterator[Clause]:
    kind, spec = _opened(query, depth, nodes)
    if clause := _clause(kind, spec, place):
        yield clause
    path = (*place.path, kind)
    joins = (*place.joins, path) if kind in _JOINS else place.joins
    nested = str(spec.get("path", "")) if kind in _JOINS else place.nested
    for part in _POSITIVE_PARTS.get(kind, ()) + _FILTERS.get(kind, ()) * filters:
        scored, in_filter = place.scored or "min_score" in spec, place.in_filter or part == "filter"
        for step in _steps(spec, part):
            below = Place((*path, *step), joins, nested, scored, in_filter)
            yield from _walk(at(spec, step), below, depth + 1, nodes, filters)


def _walk_retriever(
    retriever: object, place: Place, depth: int, nodes: Iterator[int], filters: bool
) -> Iterator[Clause]:
    if isinstance(retriever, dict) and "retriever" in retriever:  # with its weight beside it
        retriever, place = retriever["retriever"], replace(place, path=(*place.path, "retriever"))
    kind, spec = _opened(retriever, depth, nodes)
    walk, part = (_walk, "query") if kind == "standard" else (_walk_retriever, _RETRIEVERS.get(kind, ""))
    for step in _steps(spec, part) if part else ():
        below = Place((*place.path, kind, *step), scored=place.scored or "min_score" in spec)
        yield from walk(at(spec, step), below, depth + 1, nodes, filters)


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
    inner = syntax.unbracketed(text, dialect) if dialect else text
    operator = options.get("operator", options.get("default_operator", options.get("low_freq_operator")))
    every_word, share = str(operator).lower() == "and", str(options.get("minimum_should_match", 1))
    if style.startswith("phrase"):
        matching = Matching.PHRASE if str(options.get("slop", 0)) == "0" else Matching.ALL_WORDS
    elif every_word or share != "1":
        matching = Matching.ALL_WORDS
    else:
        matching = Matching.ANY_WORD
    return Clause(
        place,
        (*place.path, *path),
        inner,
        tuple(map(str, fields if isinstance(fields, list) else [fields])),
        matching,
        loose=bool(dialect) or "fuzziness" in options or not (every_word or style.startswith("phrase")),
        prefix=style.endswith("prefix"),
        dialect=dialect,
        lenient="fuzziness" in options or share not in ("1", "100%"),
        brackets=(len(text) - len(inner)) // 2,
    )


def _dialect(kind: str, options: Json) -> syntax.Dialect | None:
    if kind == "query_string" and options.get("escape") not in (True, "true"):
        return syntax.LUCENE
    if kind == "simple_query_string" and str(options.get("flags", "ALL")).upper() not in ("NONE", "0"):
        return syntax.SIMPLE
    return None
