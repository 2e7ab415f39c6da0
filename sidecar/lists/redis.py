"""The lists in Redis, and the sidecars' reports that Redis has lost them."""

import re
import socket
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from sidecar.errors import Unavailable, UserError
from sidecar.lists.entries import Entry, ListChange
from sidecar.lists.store import BATCH, KEPT_CHANGES, KEPT_STEPS, Revision, Step

# The braces keep all keys in one slot, as a transaction behind a clustering proxy requires.
_ENTRIES, _STEPS, _CHANGES, _MISSING, _RESTORED, _SAVED = (
    f"didyoumean:{{lists}}:v1:{name}"
    for name in ("entries", "steps", "changes", "missing", "restored", "saved")
)
_HEAD = "head"
"""The revision is a field of the entries' hash, so that Redis cannot evict one without the other."""
_SAVE_SECONDS = 2

_encode = msgspec.json.encode
_entry = msgspec.json.Decoder(Entry).decode


class Lost(UserError):
    def __init__(self) -> None:
        super().__init__(
            "Redis lacks lists that a sidecar still holds, so changes are refused until you run "
            "didyoumean lists restore --redis URL --data DIR"
        )


def connect(url: str, timeout: float) -> redis.Redis:
    try:
        return redis.Redis.from_url(
            url, socket_timeout=timeout, socket_connect_timeout=2, retry=Retry(NoBackoff(), 0)
        )
    except ValueError:
        # The URL is not echoed, as it may hold a password.
        raise UserError("Redis must be redis(s)://[USER:PASSWORD@]HOST:PORT[/DB] or unix://PATH") from None


class RedisStore:
    def __init__(self, url: str, timeout: float = 2) -> None:
        """A write may take longer than `timeout`: that of a million entries keeps Redis busy for seconds."""
        self._client: Any = connect(url, timeout)
        self._writer: Any = connect(url, 60)

    def head(self) -> Revision | None:
        with explained():
            return _head(self._client)

    def check_holds(self, revision: Revision | None) -> None:
        """Raise Lost if Redis lacks the revision. The loss is noted in Redis, which stops every writer."""
        with explained():
            if revision is None:
                if _missing(self._client):
                    raise Lost
            elif not self._holds(revision):
                self._client.sadd(_MISSING, _encode((revision, socket.gethostname())))
                raise Lost

    def _holds(self, revision: Revision) -> bool:
        head = self.head()
        if head is None or head.history != revision.history:
            return bool(head and self._client.sismember(_RESTORED, revision.history))
        same = [step for step in self.steps(revision.number, 1) if step.revision.number == revision.number]
        return revision.number <= head.number and all(step.revision == revision for step in same)

    def missing(self) -> list[tuple[Revision, str]]:
        """The copies that hold what Redis has lost, with their hosts."""
        with explained():
            return _missing(self._client)

    def steps(self, start: int, limit: int) -> list[Step]:
        with explained():
            found = self._client.xrange(_STEPS, f"{start}-0", count=limit)
            return [msgspec.json.decode(fields[b"step"], type=Step) for _, fields in found]

    def scan(self, prefix: str = "") -> Iterator[Entry]:
        pattern = re.sub(r"[][*?\\]", r"\\\g<0>", prefix) + "*"
        with explained():
            for field, raw in self._client.hscan_iter(_ENTRIES, pattern, BATCH):
                if field != b"head":
                    yield _entry(raw)

    def get(self, ids: Sequence[str]) -> list[Entry | None]:
        with explained():
            return [raw and _entry(raw) for raw in self._client.hmget(_ENTRIES, ids)]

    def changes(self, limit: int) -> list[ListChange]:
        with explained():
            return [
                msgspec.json.decode(raw, type=ListChange)
                for raw in self._client.lrange(_CHANGES, 0, limit - 1)
            ]

    def commit(self, after: Revision | None, steps: Sequence[Step]) -> bool:
        return self._transact(after, steps, None)

    def restore(
        self, after: Revision | None, steps: Sequence[Step], copy: Revision | None, log: list[ListChange]
    ) -> bool:
        """Begin a new history with these steps and this log. Every copy reported so far gives way to it."""
        replaced = [copy, after, *(revision for revision, _ in self.missing())]
        return self._transact(after, steps, ({each.history for each in replaced if each}, log))

    def _transact(
        self,
        after: Revision | None,
        steps: Sequence[Step],
        restored: tuple[set[str], list[ListChange]] | None,
    ) -> bool:
        with explained(), self._writer.pipeline() as transaction:
            transaction.watch(_ENTRIES, _MISSING)
            if not restored and _missing(transaction):
                raise Lost
            if _head(transaction) != after:
                return False
            transaction.multi()
            if restored or after is None:
                transaction.delete(_STEPS, _CHANGES)
            if restored:
                transaction.delete(_MISSING).sadd(_RESTORED, "", *restored[0])
            _write(transaction, steps, reversed(restored[1]) if restored else [])
            try:
                transaction.execute()
            except redis.WatchError as error:
                if error.__context__:  # the connection broke, and the change may or may not be made
                    raise error.__context__ from None
                return False
            return True

    def note_saved(self, revision: Revision | None) -> None:
        """Tell writers how far a sidecar's copy has got."""
        with explained():
            self._client.set(_SAVED, revision.number if revision else 0, ex=_SAVE_SECONDS)

    def await_saved(self, revision: Revision) -> None:
        """If a sidecar is running, wait until it has copied a change, which a crash then cannot lose."""
        end = time.monotonic() + _SAVE_SECONDS
        with explained():
            while (
                int(self._client.get(_SAVED) or revision.number) < revision.number and time.monotonic() < end
            ):
                time.sleep(0.02)


def _write(transaction: Any, steps: Sequence[Step], log: Iterable[ListChange]) -> None:
    for step in steps:
        if step.put:
            transaction.hset(_ENTRIES, mapping={entry.id: _encode(entry) for entry in step.put})
        if step.drop:
            transaction.hdel(_ENTRIES, *(entry.id for entry in step.drop))
    for step in steps[-KEPT_STEPS:]:
        transaction.xadd(_STEPS, {"step": _encode(step)}, f"{step.revision.number}-0", KEPT_STEPS, False)
    transaction.lpush(_CHANGES, *map(_encode, [*log, steps[-1].change])).ltrim(_CHANGES, 0, KEPT_CHANGES - 1)
    transaction.hset(_ENTRIES, _HEAD, _encode(steps[-1].revision))


def _head(client: Any) -> Revision | None:
    raw = client.hget(_ENTRIES, _HEAD)
    return msgspec.json.decode(raw, type=Revision) if raw else None


def _missing(client: Any) -> list[tuple[Revision, str]]:
    reports = [msgspec.json.decode(raw, type=tuple[Revision, str]) for raw in client.smembers(_MISSING)]
    # A report may arrive just after the restore that answers it.
    return [report for report in reports if not client.sismember(_RESTORED, report[0].history)]


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        raise Unavailable(f"cannot use Redis: {' '.join(str(error).split())[:300]}") from None
    except msgspec.DecodeError as error:
        raise UserError(f"the lists in Redis are damaged: {error}") from None
