"""The journal in Redis: streams, a hash of counters a day, and hashes with their keys sorted by age."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, cast

from redis.client import Pipeline

from sidecar.lists.redis import connect, explained
from sidecar.quality.store import COUNTER_DAYS, DAY, STREAMS, TABLES, Bound, Counts

_PREFIX = "didyoumean:{journal}:v1:"
_PAGE = 2_000
"""Entries a command, so that reading or pruning never holds Redis up for long."""


class RedisStore:
    """Every key expires, so the retention holds after the last sidecar has gone."""

    def __init__(self, url: str) -> None:
        self._client: Any = connect(url, timeout=2)

    def append(self, stream: Bound, values: Sequence[bytes]) -> None:
        with self._transaction() as redis:
            for value in values:
                redis.xadd(_PREFIX + stream.name, {"v": value})
            redis.xtrim(_PREFIX + stream.name, maxlen=stream.entries, approximate=False)
            redis.expire(_PREFIX + stream.name, stream.days * DAY)

    def latest(self, stream: Bound, days: float) -> list[bytes]:
        values: list[bytes] = []
        newest, oldest = b"+", _stream_id(min(days, stream.days))
        with explained():
            while page := self._client.xrevrange(_PREFIX + stream.name, newest, oldest, _PAGE):
                values += [fields[b"v"] for _, fields in page]
                newest = b"(" + page[-1][0]
        return values

    def put(self, table: Bound, values: Mapping[str, bytes]) -> None:
        if values:
            with self._transaction() as redis:
                redis.hset(_PREFIX + table.name, mapping=cast(Any, values))
                _date(redis, table, values, only_new=False)

    def put_new(self, table: Bound, values: Mapping[str, bytes]) -> set[str]:
        if not values:
            return set()
        with self._transaction() as redis:
            for key, value in values.items():
                redis.hsetnx(_PREFIX + table.name, key, value)
            _date(redis, table, values, only_new=True)
            return {key for key, new in zip(values, redis.execute(), strict=False) if new}

    def get(self, table: Bound, keys: Collection[str]) -> dict[str, bytes]:
        with explained():
            values = self._client.hmget(_PREFIX + table.name, list(keys)) if keys else []
        return {key: value for key, value in zip(keys, values, strict=True) if value is not None}

    def add(self, counts: Counts) -> None:
        with self._transaction() as redis:
            for (day, index, figure), count in counts.items():
                redis.hincrby(f"{_PREFIX}counts:{day}", f"{figure} {index}", count)
            for day in {day for day, _, _ in counts}:
                redis.expireat(f"{_PREFIX}counts:{day}", (day + 1 + COUNTER_DAYS) * DAY)

    def counts(self, days: range) -> Counts:
        with self._transaction() as redis:
            for day in days:
                redis.hgetall(f"{_PREFIX}counts:{day}")
            hashes = redis.execute()
        return {
            (day, index, figure): int(count)
            for day, fields in zip(days, hashes, strict=True)
            for field, count in fields.items()
            for figure, _, index in [field.decode().partition(" ")]
        }

    def prune(self) -> None:
        client = self._client
        with explained():
            for name, _, days in STREAMS:
                client.xtrim(_PREFIX + name, minid=_stream_id(days), approximate=False)
            for table in TABLES:
                while old := self._oldest_excess(table):
                    with self._transaction() as redis:
                        redis.hdel(_PREFIX + table.name, *old)
                        redis.zrem(_ages(table), *old)

    def _oldest_excess(self, table: Bound) -> list[bytes]:
        surplus = self._client.zcard(_ages(table)) - table.entries
        expired = self._client.zcount(_ages(table), 0, time.time() - table.days * DAY)
        count = min(max(surplus, expired), _PAGE)
        return self._client.zrange(_ages(table), 0, count - 1) if count else []

    @contextmanager
    def _transaction(self) -> Iterator[Pipeline]:
        with explained(), self._client.pipeline() as pipeline:
            yield pipeline
            pipeline.execute()


def _ages(table: Bound) -> str:
    return f"{_PREFIX}{table.name}:ages"


def _date(redis: Pipeline, table: Bound, keys: Collection[str], *, only_new: bool) -> None:
    redis.zadd(_ages(table), dict.fromkeys(keys, time.time()), nx=only_new)
    for name in (_PREFIX + table.name, _ages(table)):
        redis.expire(name, table.days * DAY)


def _stream_id(days_ago: float) -> str:
    return str(int((time.time() - days_ago * DAY) * 1000))
