"""Read the text of every document of an index, by scroll."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from opensearchpy import OpenSearch, exceptions

from sidecar.engine.cluster import Cluster
from sidecar.engine.failures import connected
from sidecar.engine.mapping import Field, mapped_fields, matches
from sidecar.errors import UserError

_PAGE = 2000
_KEEP_ALIVE = "5m"


def scan(cluster: Cluster, index: str, fields: Sequence[str] = ()) -> Iterator[list[str]]:
    """Each document's texts, from `fields` or else from all text fields. `index` may be an alias or pattern.

    Raises UserError, also part-way: a scan that ends without it has seen every document.
    """
    with connected(cluster, index, f"read all of {index}") as client:
        sources = _sources(client, index, fields)
        for hit in _hits(client, index, sorted(set().union(*sources.values()))):
            # An index that appeared behind the name after its mapping was read has no entry.
            yield list(_texts(hit.get("_source"), "", sources.get(hit["_index"], set())))


def scan_sources(cluster: Cluster, index: str) -> Iterator[dict[str, Any]]:
    """As `scan`, but each document whole."""
    with connected(cluster, index, f"read all of {index}") as client:
        yield from (hit.get("_source", {}) for hit in _hits(client, index, ["*"]))


def _sources(client: OpenSearch, index: str, named: Sequence[str]) -> dict[str, set[str]]:
    """The paths to read from `_source`, for each index behind the name."""
    reply = client.indices.get_mapping(index=index)
    if not isinstance(reply, dict) or not all(
        isinstance(v, dict) and "mappings" in v for v in reply.values()
    ):
        raise exceptions.SerializationError
    if not reply:
        raise UserError(f"no index matches {index}")
    mapped = {name: mapped_fields(each["mappings"]) for name, each in reply.items()}
    for name in named:
        if not any(_chosen(fields, [name]) for fields in mapped.values()):
            raise UserError(f"{index} has no field named {name}")
    sources = {name: _chosen(fields, named or ["*"]) for name, fields in mapped.items()}
    if not any(sources.values()):
        raise UserError(f"{index} has no text field: name the fields to read with --field")
    if not any(each["mappings"].get("_source", {}).get("enabled", True) for each in reply.values()):
        raise UserError(f"{index} keeps no _source to read: build from a file with --docs")
    return sources


def _chosen(fields: Mapping[str, Field], named: Sequence[str]) -> set[str]:
    """A field's own name picks it whatever its type. A pattern or an object picks the text fields in it."""
    return {
        source
        for name, field in fields.items()
        for each in named
        if each == name or (field.is_text and (matches(each, name) or name.startswith(each + ".")))
        for source in field.sources
    }


def _hits(client: OpenSearch, index: str, paths: list[str]) -> Iterator[dict[str, Any]]:
    # `helpers.scan` would end quietly on a page that timed out or came back short.
    body = {"size": _PAGE, "sort": "_doc", "_source": paths, "track_total_hits": True}
    page = client.search(index=index, body=body, params={"scroll": _KEEP_ALIVE})
    total, seen = page["hits"]["total"]["value"], 0
    try:
        while True:
            shards = page["_shards"]
            if page["timed_out"] or shards["failed"] or shards["successful"] < shards["total"]:
                raise UserError(f"cannot read all of {index}: a shard failed or timed out")
            if not page["hits"]["hits"]:
                break
            yield from page["hits"]["hits"]
            seen += len(page["hits"]["hits"])
            page = client.scroll(body={"scroll_id": page["_scroll_id"], "scroll": _KEEP_ALIVE})
    finally:
        with suppress(exceptions.OpenSearchException, KeyError):
            client.clear_scroll(body={"scroll_id": [page["_scroll_id"]]})
    if seen < total:
        raise UserError(f"cannot read all of {index}: the scroll ended after {seen} of {total} documents")


def _texts(value: object, path: str, wanted: set[str]) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _texts(inner, f"{path}.{key}" if path else key, wanted)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(inner, path, wanted)
    elif path in wanted and value not in (None, ""):
        yield str(value)
