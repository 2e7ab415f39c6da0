"""Read the text of every document of an index, by scroll."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial

from opensearchpy import OpenSearch, exceptions

from sidecar.cluster.connection import MODE_HEADER, Cluster, Json
from sidecar.cluster.failures import connected
from sidecar.cluster.mapping import Field, mapped_fields, matches
from sidecar.errors import UserError

_PAGE = 2000
_KEEP_ALIVE = "5m"
_BATCH_SIZE = 4_000_000
"""Characters of `_source` in one reply, which is at most 12 MB. A larger document comes alone."""
_UNKNOWN_SIZE = _BATCH_SIZE // 50
"""Where the cluster will not measure its documents, they come 50 at a time."""
_MOST_GROUPS = 250
"""Each is three clauses of a query, which may have 1,024."""
_SIZE, _MEASURE = "didyoumean_size", "String.valueOf(params._source).length()"
_UNCORRECTED = {MODE_HEADER: "off"}


def scan(cluster: Cluster, index: str, fields: Sequence[str] = ()) -> Iterator[list[str]]:
    """Each document's texts, from `fields` or else from all text fields. `index` may be an alias or pattern.

    Raises UserError, also part-way: a scan that ends without it has seen every document.
    """
    with connected(cluster, index, f"read all of {index}") as client:
        sources = _sources(client, index, fields)
        for hit in _hits(client, index, sorted(set().union(*sources.values()))):
            # An index that appeared behind the name after its mapping was read has no entry.
            yield list(_texts(hit.get("_source"), "", sources.get(hit["_index"], set())))


def scan_sources(cluster: Cluster, index: str) -> Iterator[Json]:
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
    sources = {name: _read(fields, named) for name, fields in mapped.items()}
    if not any(sources.values()):
        if named:
            raise UserError(
                f"{', '.join(named)} cannot be searched in {index}: the mapping has `index: false`"
            )
        raise UserError(
            f"{index} has no text field that can be searched: name the fields to read with --field"
        )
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


def _read(fields: Mapping[str, Field], named: Sequence[str]) -> set[str]:
    """Only what is indexed, as itself, a multi-field or a copy: other words can have no hits."""
    indexed = {name: field for name, field in fields.items() if field.indexed}
    if not named:
        return _chosen(indexed, ["*"])
    return _chosen(fields, named) & {source for field in indexed.values() for source in field.sources}


def _hits(client: OpenSearch, index: str, paths: list[str]) -> Iterator[Json]:
    """A node holds a whole reply in its heap, and cannot be asked for so many bytes.

    So the scroll brings only ids and sizes, and the documents are fetched in batches of a known size.
    """
    listed = read = 0
    with closing(_sizes(client, index)) as pages:
        for page in pages:
            listed += len(page)
            for batch in _batches(page):
                for hit in _fetch(client, index, paths, batch):
                    read += 1
                    yield hit
    if listed - read > 10 + listed // 10:  # more than everyday deletes: an alias has moved, say
        raise UserError(f"cannot read all of {index}: {listed - read} of {listed} documents went meanwhile")


def _batches(page: list[Json]) -> Iterator[list[Json]]:
    start = total = 0
    for place, hit in enumerate(page):
        [size] = hit.get("fields", {}).get(_SIZE, [_UNKNOWN_SIZE])
        if total and total + size > _BATCH_SIZE:
            yield page[start:place]
            start, total = place, 0
        total += size
    yield page[start:]


def _sizes(client: OpenSearch, index: str) -> Generator[list[Json]]:
    # `helpers.scan` would end quietly on a page that timed out or came back short.
    body = {"size": _PAGE, "sort": "_doc", "_source": False, "track_total_hits": True}
    start = partial(client.search, index=index, params={"scroll": _KEEP_ALIVE}, headers=_UNCORRECTED)
    try:
        page = start(body=body | {"script_fields": {_SIZE: {"script": _MEASURE}}})
    except exceptions.RequestError:  # the cluster allows no scripts
        page = start(body=body)
    total, seen = page["hits"]["total"]["value"], 0
    try:
        while hits := _whole(page, index):
            yield hits
            seen += len(hits)
            page = client.scroll(body={"scroll_id": page["_scroll_id"], "scroll": _KEEP_ALIVE})
    finally:
        with suppress(exceptions.OpenSearchException, KeyError):
            client.clear_scroll(body={"scroll_id": [page["_scroll_id"]]})
    if seen < total:
        raise UserError(f"cannot read all of {index}: the scroll ended after {seen} of {total} documents")


def _fetch(client: OpenSearch, index: str, paths: list[str], batch: list[Json]) -> Iterator[Json]:
    """By a search of the same name, which takes no further right. A document deleted since is left out."""
    # An id is unique only within an index and a routing value.
    places: dict[tuple[str, str | None], list[str]] = defaultdict(list)
    for hit in batch:
        places[hit["_index"], hit.get("_routing")].append(hit["_id"])
    groups = [_group(*place, ids) for place, ids in places.items()]
    for start in range(0, len(groups), _MOST_GROUPS):
        query = {"bool": {"filter": {"bool": {"should": groups[start : start + _MOST_GROUPS]}}}}
        body = {"query": query, "size": len(batch), "sort": "_doc", "_source": paths}
        yield from _whole(client.search(index=index, body=body, headers=_UNCORRECTED), index)


def _group(index: str, routing: str | None, ids: list[str]) -> Json:
    filters: list[object] = [{"term": {"_index": index}}, {"ids": {"values": ids}}]
    if routing is None:
        return {"bool": {"filter": filters, "must_not": {"exists": {"field": "_routing"}}}}
    return {"bool": {"filter": [*filters, {"term": {"_routing": routing}}]}}


def _whole(reply: Json, index: str) -> list[Json]:
    shards = reply["_shards"]
    if reply["timed_out"] or shards["failed"] or shards["successful"] < shards["total"]:
        raise UserError(f"cannot read all of {index}: a shard failed or timed out")
    hits: list[Json] = reply["hits"]["hits"]
    return hits


def _texts(value: object, path: str, wanted: set[str]) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _texts(inner, f"{path}.{key}" if path else key, wanted)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(inner, path, wanted)
    elif path in wanted and value not in (None, ""):
        yield str(value)
