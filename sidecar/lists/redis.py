"""The lists in Redis: one hash of entries, and a revision that changes in the same transaction."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, cast
from uuid import uuid4

import msgspec
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from sidecar.errors import UserError
from sidecar.lists.entries import Entries, Key

# The braces keep both keys in one slot of a Redis Cluster, as a transaction requires.
_ENTRIES = "didyoumean:{lists}:v1:entries"
_REVISION = "didyoumean:{lists}:v1:revision"
_TIMEOUT = 2


class RedisStore:
    def __init__(self, url: str) -> None:
        try:
            self._client = redis.Redis.from_url(
                url, socket_timeout=_TIMEOUT, socket_connect_timeout=_TIMEOUT, retry=Retry(NoBackoff(), 0)
            )
        except ValueError:
            # The URL is not echoed, as it may hold a password.
            raise UserError(
                "Redis must be redis(s)://[USER:PASSWORD@]HOST:PORT[/DB] or unix://PATH"
            ) from None

    def revision(self) -> object:
        with _explained():
            return self._client.get(_REVISION)

    def read(self) -> Entries:
        with _explained():
            stored = cast(dict[bytes, bytes], self._client.hgetall(_ENTRIES))
            return {
                msgspec.json.decode(key, type=Key): msgspec.json.decode(details, type=dict[str, Any])
                for key, details in stored.items()
            }

    def change(self, add: Entries, remove: Collection[Key]) -> None:
        with _explained(), self._client.pipeline(transaction=True) as transaction:
            for key, details in add.items():
                transaction.hset(_ENTRIES, msgspec.json.encode(key), msgspec.json.encode(details))
            for key in remove:
                transaction.hdel(_ENTRIES, msgspec.json.encode(key))
            # Random, since a counter could come back to a value seen before Redis was emptied.
            transaction.set(_REVISION, uuid4().hex)
            transaction.execute()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        raise UserError(f"cannot use Redis: {' '.join(str(error).split())}") from None
    except (ValueError, msgspec.DecodeError) as error:
        raise UserError(f"the lists in Redis are damaged: {error}") from None
