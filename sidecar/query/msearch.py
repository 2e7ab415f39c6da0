"""The `_msearch` format: the caller's searches going in, and the checks going out."""

from collections.abc import Iterable, Mapping
from urllib.parse import quote

import msgspec

from sidecar.cluster.connection import Json

_SELECTS_SHARDS = {
    "routing", "preference", "search_type", "expand_wildcards", "ignore_unavailable", "allow_no_indices",
    "ignore_throttled",
}  # fmt: skip


class _Reply(msgspec.Struct):
    responses: list[msgspec.Raw]


def split_request(body: bytes) -> list[tuple[bytes, bytes]]:
    """Each search's header line and body line. A header may be blank."""
    lines = body.split(b"\n")[:-1]
    if lines[:1] == [b""] and len(lines) % 2:
        del lines[0]  # OpenSearch skips an empty first line; Elasticsearch 8 takes it for a header.
    return list(zip(lines[::2], lines[1::2], strict=False))


def split_reply(reply: bytes) -> list[msgspec.Raw]:
    return msgspec.json.decode(reply, type=_Reply).responses


def with_items(reply: bytes, items: list[msgspec.Raw]) -> bytes:
    return msgspec.json.encode(
        {**msgspec.json.decode(reply, type=dict[str, msgspec.Raw]), "responses": items}
    )


def check_header(params: Mapping[str, str], line: bytes = b"") -> Json:
    """The header that sends a check where a search went, given its URL parameters and its own header line."""
    header: Json = {key: value for key, value in params.items() if key in _SELECTS_SHARDS}
    return header | msgspec.json.decode(line.strip() or b"{}", type=Json)


def named_indices(header: Json) -> str:
    return _spelt(header.get("index") or header.get("indices") or "")


def as_single_search(header: Json) -> tuple[str, dict[str, str]]:
    """What a header says, as the start of a `_search` path (empty if it names no index) and parameters."""
    names = quote(named_indices(header), safe=",*")
    params = {key: _spelt(value) for key, value in header.items() if key not in ("index", "indices")}
    return names and f"/{names}", params


def join_request(header: Json, bodies: Iterable[bytes]) -> bytes:
    line = msgspec.json.encode(header)
    return b"".join(b"%s\n%s\n" % (line, body) for body in bodies)


def _spelt(value: object) -> str:
    """A header's value as a URL has it. The engine also takes a number for an index's name."""
    if isinstance(value, list):
        return ",".join(map(_spelt, value))
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
