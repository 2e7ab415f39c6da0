"""One body for a search, however it was sent: as a body, as URL parameters, or both."""

from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from sidecar.cluster.connection import Json

_DECIDE_THE_HITS = {
    "query", "post_filter", "min_score", "runtime_mappings", "derived", "indices_boost", "pit",
    "search_pipeline", "ext", "retriever",
}  # fmt: skip
_SHAPE_THE_REPLY = {
    "from", "size", "search_after", "sort", "collapse", "rescore", "aggs", "aggregations", "highlight",
    "suggest", "_source", "fields", "stored_fields", "docvalue_fields", "script_fields", "explain",
    "profile", "version", "seq_no_primary_term", "stats", "timeout", "terminate_after", "track_scores",
    "track_total_hits", "include_named_queries_score", "verbose_pipeline",
}  # fmt: skip
_QUERY_STRING_PARAMS = {
    "q": "query",
    "df": "default_field",
    "default_operator": "default_operator",
    "analyzer": "analyzer",
    "analyze_wildcard": "analyze_wildcard",
    "lenient": "lenient",
}


@dataclass(frozen=True, slots=True)
class SearchBody:
    deciding: Json
    """The parts of the body that decide which documents match."""
    suggesters: Json
    replaceable: bool
    """Whether a correction's hits may replace its own. They never may for a scroll, a delete-by-query or a
    retriever."""

    def may_show(self, name: str) -> bool:
        """Whether suggestions may go under this name: it is unused, or is the caller's phrase suggester."""
        own = self.suggesters.get(name, {"phrase": {}})
        return isinstance(own, dict) and "phrase" in own


def read_search(body: bytes, params: Mapping[str, str], *, total_unknown: bool = False) -> SearchBody | None:
    """None if it is to be left alone."""
    try:
        search = msgspec.json.decode(body.strip() or params.get("source") or "{}", type=Json)
        size = int(params.get("size", search.get("size", 10)))
        offset = int(params.get("from", search.get("from", 0)))
    except msgspec.DecodeError, ValueError, TypeError, OverflowError, RecursionError:
        return None
    # An unknown key may narrow the hits (`slice`) or bring its own (`knn`), so no check could be trusted.
    if size == 0 or search.keys() - _DECIDE_THE_HITS - _SHAPE_THE_REPLY:
        return None
    if total_unknown and (offset > 0 or "search_after" in search):
        return None
    kept = {key: value for key, value in search.items() if key in _DECIDE_THE_HITS}
    if "q" in params:
        options = {name: params[key] for key, name in _QUERY_STRING_PARAMS.items() if key in params}
        kept["query"] = {"query_string": options}
    if "search_pipeline" in params:
        kept["search_pipeline"] = params["search_pipeline"]
    _drop_ubi(kept)
    if ("query" in kept) == ("retriever" in kept):
        return None
    versions = params.get("seq_no_primary_term", search.get("seq_no_primary_term", False))
    replaceable = "query" in kept and "scroll" not in params and versions in (False, "false")
    return SearchBody(kept, own if isinstance(own := search.get("suggest"), dict) else {}, replaceable)


def with_query(body: bytes, params: Mapping[str, str], query: bytes) -> tuple[bytes, dict[str, str]]:
    """The same search with another query: its body on one line, and its URL parameters."""
    search = msgspec.json.decode(body.strip() or params.get("source") or "{}", type=Json)
    _drop_ubi(search)
    dropped = {*_QUERY_STRING_PARAMS, "source", "source_content_type"}
    kept = {key: value for key, value in params.items() if key not in dropped}
    return msgspec.json.encode({**search, "query": msgspec.Raw(query)}), kept


def _drop_ubi(search: Json) -> None:
    """UBI would log the search again as a user's query. A pipeline may filter by the rest of `ext`."""
    if isinstance(search.get("ext"), dict):
        search["ext"].pop("ubi", None)
