"""The journal in Redis: streams, a hash of counters a day, and hashes with their keys sorted by age."""

import time
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, cast

from redis.client import Pipeline

from sidecar.lists.redis import connect, explained
from sidecar.quality.store import COUNTER_DAYS, DAY, STREAMS, TABLES, Counts, Retention

_PREFIX = "didyoumean:{journal}:v1:"
_PAGE = 2_000
"""Entries a command, so that reading or pruning never holds Redis up for long."""


class RedisJournalStore:
    """Every key expires, so the retention holds after the last sidecar has gone."""

    def __init__(self, url: str, days: int | None = None) -> None:
        self.days = days
        self._client: Any = connect(url, timeout=2)

    def append(self, stream: Retention, values: Sequence[bytes]) -> None:
        with self._transaction() as redis:
            for value in values:
                redis.xadd(_PREFIX + stream.name, {"v": value})
            redis.xtrim(_PREFIX + stream.name, maxlen=stream.entries, approximate=False)
            self._set_expiry(redis, stream)

    def latest(self, stream: Retention, days: float) -> list[bytes]:
        values: list[bytes] = []
        newest, oldest = b"+", _stream_id(days)
        with explained():
            while page := self._client.xrevrange(_PREFIX + stream.name, newest, oldest, _PAGE):
                values += [fields[b"v"] for _, fields in page]
                newest = b"(" + page[-1][0]
        return values

    def put(self, table: Retention, values: Mapping[str, bytes]) -> None:
        if values:
            with self._transaction() as redis:
                redis.hset(_PREFIX + table.name, mapping=cast(Any, values))
                self._date(redis, table, values, only_new=False)

    def put_new(self, table: Retention, values: Mapping[str, bytes]) -> set[str]:
        if not values:
            return set()
        with self._transaction() as redis:
            for key, value in values.items():
                redis.hsetnx(_PREFIX + table.name, key, value)
            self._date(redis, table, values, only_new=True)
            return {key for key, new in zip(values, redis.execute(), strict=False) if new}

    def get(self, table: Retention, keys: Collection[str]) -> dict[str, bytes]:
        with explained():
            values = self._client.hmget(_PREFIX + table.name, list(keys)) if keys else []
        return {key: value for key, value in zip(keys, values, strict=True) if value is not None}

    def items(self, table: Retention) -> Iterator[tuple[str, bytes]]:
        with explained():
            for key, value in self._client.hscan_iter(_PREFIX + table.name, count=_PAGE):
                yield key.decode(), value

    def delete(self, table: Retention, keys: Collection[str]) -> None:
        if keys:
            with self._transaction() as redis:
                redis.hdel(_PREFIX + table.name, *keys)
                redis.zrem(_ages(table), *keys)

    def erase(self, stream: Retention, matches: Callable[[bytes], bool]) -> int:
        """The rest is copied to a new stream, since XDEL only marks an entry and leaves its bytes."""
        name, copy = _PREFIX + stream.name, f"{_PREFIX}{stream.name}:{uuid.uuid4().hex}"
        erased, start = 0, b"-"

        def catch_up_and_swap(watching: Any) -> None:
            """Run again if a sidecar appends meanwhile."""
            nonlocal erased, start
            while page := watching.xrange(name, start, "+", _PAGE):
                kept = [(id, fields) for id, fields in page if not matches(fields[b"v"])]
                with self._transaction() as redis:
                    for id, fields in kept:
                        redis.xadd(copy, fields, id)
                    redis.expire(copy, 3600)  # in case this process is killed
                erased, start = erased + len(page) - len(kept), b"(" + page[-1][0]
            left, has_copy = watching.ttl(name), watching.exists(copy)
            watching.multi()
            watching.unlink(name)
            if has_copy:
                watching.rename(copy, name).expire(name, left if left > 0 else stream.days * DAY)

        with explained():
            self._client.transaction(catch_up_and_swap, name)
        return erased

    def compact(self) -> None:
        """Its files are the operator's to rewrite: BGREWRITEAOF needs rights that a client may not have."""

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
            for stream in STREAMS:
                oldest = _stream_id(stream.kept_days(self.days))
                client.xtrim(_PREFIX + stream.name, minid=oldest, approximate=False)
            for table in TABLES:
                while old := self._oldest_excess(table):
                    self.delete(table, old)
            if self.days is not None:  # An earlier run, or a command, may have set another.
                with self._transaction() as redis:
                    for bound in (*STREAMS, *TABLES):
                        self._set_expiry(redis, bound)

    def _oldest_excess(self, table: Retention) -> list[str]:
        surplus = self._client.zcard(_ages(table)) - table.entries
        expired = self._client.zcount(_ages(table), 0, time.time() - table.kept_days(self.days) * DAY)
        count = min(max(surplus, expired), _PAGE)
        return [key.decode() for key in self._client.zrange(_ages(table), 0, count - 1)] if count else []

    def _date(self, redis: Pipeline, table: Retention, keys: Collection[str], *, only_new: bool) -> None:
        redis.zadd(_ages(table), dict.fromkeys(keys, time.time()), nx=only_new)
        self._set_expiry(redis, table)

    def _set_expiry(self, redis: Pipeline, bound: Retention) -> None:
        for name in [_PREFIX + bound.name, *[_ages(bound)] * (bound in TABLES)]:
            redis.expire(name, bound.kept_days(self.days) * DAY)

    @contextmanager
    def _transaction(self) -> Iterator[Pipeline]:
        with explained(), self._client.pipeline() as pipeline:
            yield pipeline
            pipeline.execute()


def _ages(table: Retention) -> str:
    return f"{_PREFIX}{table.name}:ages"


def _stream_id(days_ago: float) -> str:
    return str(max(int((time.time() - days_ago * DAY) * 1000), 0))
