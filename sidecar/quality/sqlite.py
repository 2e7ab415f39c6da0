"""`DATA/journal.sqlite`: the journal of a sidecar with no Redis, shared by the processes of one machine."""

import sqlite3
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from sidecar.errors import UserError
from sidecar.files.private import provide_private
from sidecar.quality.store import COUNTER_DAYS, DAY, STREAMS, TABLES, Counts, Retention

FORMAT = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS entries (name TEXT, key TEXT, time REAL, value BLOB, UNIQUE (name, key));
CREATE INDEX IF NOT EXISTS by_time ON entries (name, time);
CREATE TABLE IF NOT EXISTS counts (
    day INTEGER, "index" TEXT, figure TEXT, count INTEGER, PRIMARY KEY (day, "index", figure)
);
PRAGMA user_version = {FORMAT};
"""


class SqliteStore:
    """A stream is a table whose keys are all NULL."""

    def __init__(self, data: Path, days: int | None = None) -> None:
        self.path, self.days = data / "journal.sqlite", days

    def append(self, stream: Retention, values: Sequence[bytes]) -> None:
        rows = [(stream.name, time.time(), value) for value in values]
        with self._transaction() as db:
            db.executemany("INSERT INTO entries VALUES (?, NULL, ?, ?)", rows)

    def latest(self, stream: Retention, days: float) -> list[bytes]:
        query = "SELECT value FROM entries WHERE name = ? AND time > ? ORDER BY time DESC, rowid DESC LIMIT ?"
        with self._transaction() as db:
            since = time.time() - days * DAY
            return [value for (value,) in db.execute(query, (stream.name, since, stream.entries))]

    def put(self, table: Retention, values: Mapping[str, bytes]) -> None:
        rows = [(table.name, key, time.time(), value) for key, value in values.items()]
        with self._transaction() as db:
            db.executemany("REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)

    def put_new(self, table: Retention, values: Mapping[str, bytes]) -> set[str]:
        query = "INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?)"
        with self._transaction() as db:
            return {
                key
                for key, value in values.items()
                if db.execute(query, (table.name, key, time.time(), value)).rowcount
            }

    def get(self, table: Retention, keys: Collection[str]) -> dict[str, bytes]:
        query = "SELECT key, value FROM entries WHERE name = ? AND key IN (SELECT value FROM json_each(?))"
        with self._transaction() as db:
            return dict(db.execute(query, (table.name, msgspec.json.encode(list(keys)).decode())))

    def items(self, table: Retention) -> Iterator[tuple[str, bytes]]:
        with self._transaction() as db:
            return iter(db.execute("SELECT key, value FROM entries WHERE name = ?", (table.name,)).fetchall())

    def delete(self, table: Retention, keys: Collection[str]) -> None:
        with self._transaction() as db:
            db.executemany(
                "DELETE FROM entries WHERE name = ? AND key = ?", [(table.name, key) for key in keys]
            )

    def erase(self, stream: Retention, matches: Callable[[bytes], bool]) -> int:
        with self._transaction() as db:
            rows = db.execute("SELECT rowid, value FROM entries WHERE name = ?", (stream.name,)).fetchall()
            found = [row for row in rows if matches(row[1])]
            db.executemany("DELETE FROM entries WHERE rowid = ? AND value = ?", found)
            return len(found)

    def compact(self) -> None:
        with self._transaction() as db:
            db.execute("VACUUM")

    def add(self, counts: Counts) -> None:
        query = "INSERT INTO counts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + ?4"
        with self._transaction() as db:
            db.executemany(query, [(*key, count) for key, count in counts.items()])

    def counts(self, days: range) -> Counts:
        with self._transaction() as db:
            rows = db.execute("SELECT * FROM counts WHERE day >= ? AND day < ?", (days.start, days.stop))
            return {(day, index, figure): count for day, index, figure, count in rows}

    def prune(self) -> None:
        excess = "SELECT rowid FROM entries WHERE name = ? ORDER BY time DESC, rowid DESC LIMIT -1 OFFSET ?"
        with self._transaction() as db:
            for bound in (*STREAMS, *TABLES):
                oldest = time.time() - bound.kept_days(self.days) * DAY
                db.execute("DELETE FROM entries WHERE name = ? AND time < ?", (bound.name, oldest))
                db.execute(f"DELETE FROM entries WHERE rowid IN ({excess})", (bound.name, bound.entries))
            db.execute("DELETE FROM counts WHERE day < ?", (time.time() // DAY - COUNTER_DAYS,))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            provide_private(self.path)
            with closing(sqlite3.connect(self.path, timeout=10)) as db, db:
                db.execute("PRAGMA secure_delete = ON")  # or what has expired would stay in free pages
                [[found]] = db.execute("PRAGMA user_version")
                if found == 0:
                    db.executescript(_SCHEMA)
                elif found != FORMAT:
                    raise UserError(f"{self.path} has format {found}, and this version reads format {FORMAT}")
                yield db
        except (OSError, sqlite3.Error) as error:
            raise UserError(f"cannot use {self.path}: {getattr(error, 'strerror', error)}") from error
