"""Where the journal is kept: Redis if there is one, else a SQLite file in the data folder."""

import os
from pathlib import Path

from sidecar.errors import UserError
from sidecar.quality.sqlite import SqliteStore
from sidecar.quality.store import JournalStore, check_days


def open_store(
    redis_url: str | None, data: Path | None, *, days: int | None = None, existing: bool = False
) -> JournalStore:
    """`existing` refuses a folder with no journal, whose empty report would hide a forgotten --redis."""
    check_days(days)
    if redis_url:
        from sidecar.quality.redis import RedisJournalStore

        return RedisJournalStore(redis_url, days)
    if data:
        store = SqliteStore(data, days)
        if existing and not os.path.exists(store.path):  # noqa: PTH110 - Path.exists raises if access is denied
            raise UserError(f"{data} holds no journal: give the same --data and --redis as to serve")
        return store
    raise UserError("say where the journal is kept: --redis URL or --data DIR")
