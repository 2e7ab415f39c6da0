"""Read the engine's replies as little as possible: whether a search found nothing."""

import re
from enum import Enum

import msgspec

HEAD_BYTES = 1024
"""The list of hits starts well within this, unless shard failures come before it."""

_FIRST_HIT = re.compile(rb'"hits" ?: ?\[\s*\{')


class Emptiness(Enum):
    CERTAIN = "certain"
    UNCOUNTED = "uncounted"
    """An empty page and no total, which means zero hits only on a first page."""


class _Parts(msgspec.Struct):
    total: int
    successful: int
    failed: int = 0


class _Total(msgspec.Struct):
    value: int
    relation: str


class _Hits(msgspec.Struct):
    hits: list[msgspec.Raw]
    total: _Total | int = -1


class _Reply(msgspec.Struct):
    timed_out: bool
    hits: _Hits
    shards: _Parts = msgspec.field(name="_shards")
    clusters: _Parts | None = msgspec.field(name="_clusters", default=None)


class _Extended(msgspec.Struct):
    ext: dict[str, msgspec.Raw] = {}


def starts_with_hits(head: bytes | memoryview) -> bool:
    return _FIRST_HIT.search(head, 0, HEAD_BYTES) is not None


def emptiness(reply: bytes | msgspec.Raw) -> Emptiness | None:
    """None unless the whole search ran and found nothing. `reply` came with status 200, or is an item."""
    if starts_with_hits(memoryview(reply)) or not (read := _complete(reply)) or read.hits.hits:
        return None
    if read.hits.total == -1:
        return Emptiness.UNCOUNTED
    return Emptiness.CERTAIN if read.hits.total in (0, _Total(0, "eq")) else None


def is_complete(reply: bytes | msgspec.Raw) -> bool:
    return _complete(reply) is not None


def with_ubi_of(original: bytes | msgspec.Raw, reply: bytes | msgspec.Raw) -> bytes | msgspec.Raw:
    """`reply` with the query ID that UBI gave the original search, by which the client reports clicks."""
    if not (ubi := msgspec.json.decode(original, type=_Extended).ext.get("ubi")):
        return reply
    ext = {**msgspec.json.decode(reply, type=_Extended).ext, "ubi": ubi}
    return msgspec.json.encode({**msgspec.json.decode(reply, type=dict[str, msgspec.Raw]), "ext": ext})


def _complete(reply: bytes | msgspec.Raw) -> _Reply | None:
    try:
        read = msgspec.json.decode(reply, type=_Reply)
    except msgspec.DecodeError:
        return None
    parts = [read.shards, read.clusters] if read.clusters else [read.shards]
    complete = all(0 < part.total == part.successful and not part.failed for part in parts)
    return read if complete and not read.timed_out else None
