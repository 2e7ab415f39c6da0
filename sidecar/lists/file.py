"""`DATA/lists.sqlite`: the store when there is no Redis, and the last good copy when there is."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from sidecar.errors import UserError
from sidecar.files.private import provide_private
from sidecar.lists.entries import COMPLAINTS, Entry, EntryState, ListChange, ListKind, id_prefix
from sidecar.lists.store import BATCH, KEPT_CHANGES, KEPT_STEPS, ListStore, Revision, Step
from sidecar.text.fold import encodable, normal

FORMAT = 1
_SCHEMA = [
    "CREATE TABLE entries (id TEXT PRIMARY KEY, state TEXT, expires REAL, count INTEGER, entry BLOB)"
    " WITHOUT ROWID",
    "CREATE INDEX queue ON entries (count DESC, id) WHERE state = 'proposed'",
    "CREATE TABLE steps (number INTEGER PRIMARY KEY, revision BLOB, step BLOB)",
    "CREATE TABLE changes (number INTEGER PRIMARY KEY, change BLOB)",
    "CREATE TABLE role (is_copy INTEGER)",
    "INSERT INTO role VALUES (0)",
    f"PRAGMA user_version = {FORMAT}",
]
_PUT = "REPLACE INTO entries VALUES (?, ?, ?, ?, ?)"
_LAST = "\U0010ffff"
_QUEUE = f"""id IN (SELECT id FROM entries INDEXED BY queue WHERE state = 'proposed' UNION ALL
    SELECT id FROM entries WHERE id GLOB 'blocked*' AND state = 'active'
    AND '{COMPLAINTS}' IN (SELECT value FROM json_each(CAST(entry AS TEXT), '$[4]')))"""
_IS_REJECTED = "coalesce(json_extract(CAST(entry AS TEXT), '$[12]'), 0)"
_STATES = {
    "active": "state = 'active' AND (expires IS NULL OR expires > {now})",
    "proposed": f"{_QUEUE} AND (expires IS NULL OR expires > {{now}})",
    "expired": "state = 'active' AND expires <= {now}",
    "removed": f"state = 'removed' AND NOT {_IS_REJECTED}",
    "rejected": f"state = 'removed' AND {_IS_REJECTED}",
}

_encode = msgspec.json.encode
_entry = msgspec.json.Decoder(Entry).decode


class Busy(UserError):
    pass


class Page(NamedTuple):
    entries: list[Entry]
    total: int


class FileStore:
    def __init__(self, data: Path, patience: float = 120) -> None:
        """`patience` is how many seconds to wait for another process's write."""
        self.path, self._patience = data / "lists.sqlite", patience

    def exists(self) -> bool:
        return bool(self._rows("SELECT 1"))

    def head(self) -> Revision | None:
        with self._open() as db:
            return _head(db) if db else None

    def check_holds(self, revision: Revision | None) -> None:
        """Never raises: a file that was replaced or deleted is taken to be a deliberate change."""

    def steps(self, start: int, limit: int) -> list[Step]:
        query = "SELECT step FROM steps WHERE number >= ? ORDER BY number LIMIT ?"
        return self._rows(query, start, limit, decode=msgspec.json.Decoder(Step).decode)

    def scan(self, prefix: str = "") -> Iterator[Entry]:
        query, last = "SELECT entry FROM entries WHERE id > ? AND id < ? ORDER BY id LIMIT ?", prefix
        while batch := self._rows(query, last, prefix + _LAST, BATCH, decode=_entry):
            last = batch[-1].id
            yield from batch

    def get(self, ids: Sequence[str]) -> list[Entry | None]:
        query = "SELECT entry FROM json_each(?) AS asked LEFT JOIN entries ON entries.id = value ORDER BY key"
        found = self._rows(query, _encode(ids).decode(), decode=lambda raw: raw and _entry(raw))
        return found or [None] * len(ids)

    def changes(self, limit: int) -> list[ListChange]:
        query = "SELECT change FROM changes ORDER BY number DESC LIMIT ?"
        return self._rows(query, limit, decode=msgspec.json.Decoder(ListChange).decode)

    def page(
        self, kind: ListKind | None, scopes: Sequence[str] | None, state: str, search: str, rows: range
    ) -> Page:
        """The review queue has the held-back pairs first, then the busiest. A list goes by index and term."""
        if state not in _STATES:
            raise UserError(f"an entry's state is one of {', '.join(_STATES)}")
        where = f"FROM entries WHERE {_STATES[state].format(now=time.time())}"
        kinds = [kind] if kind or scopes is None else list(ListKind)
        places: Sequence[str | None] = scopes or (None,)
        prefixes = [id_prefix(each, scope) for each in kinds for scope in places]
        values: list[object] = [min(prefixes), max(prefixes) + _LAST]
        where += " AND id > ? AND id < ?"
        if (
            len(prefixes) > 1
        ):  # The `+` keeps SQLite to one pass in the order of the ids, with nothing to sort.
            where += f" AND ({' OR '.join(['+id > ? AND +id < ?'] * len(prefixes))})"
            values += [bound for each in prefixes for bound in (each, each + _LAST)]
        if search := normal(encodable(search)):
            # The quick test on the whole id would also find the names of the list and the index.
            rest = "substr(id, instr(id, char(9)) + 1)"
            where += f""" AND (instr(id, ?) AND instr(substr({rest}, instr({rest}, char(9))), ?)
                OR id GLOB 'pinned*' AND instr(lower(json_extract(CAST(entry AS TEXT), '$[3]')), ?))"""
            values += [search] * 3
        order = "state, count DESC, id" if state == EntryState.PROPOSED else "id"
        query = f"SELECT entry {where} ORDER BY {order} LIMIT ? OFFSET ?"
        entries = self._rows(query, *values, len(rows), rows.start, decode=_entry)
        if len(entries) < len(rows) and (entries or not rows.start):
            return Page(entries, rows.start + len(entries))
        return Page(entries, sum(self._rows(f"SELECT count(*) {where}", *values)))

    def commit(self, after: Revision | None, steps: Sequence[Step]) -> bool:
        with self._writing() as db:
            if db.execute("SELECT is_copy FROM role").fetchone()[0]:
                raise UserError(
                    f"{self.path} is a copy of the lists in Redis: edit them with --redis URL. "
                    f"To do without Redis from now on: didyoumean lists detach --data {self.path.parent}"
                )
            return _advance(db, after, steps)

    def apply(self, after: Revision, steps: Sequence[Step]) -> None:
        with self._writing() as db:
            _advance(db, after, steps)
            db.execute("UPDATE role SET is_copy = 1")

    def replace(self, head: Revision | None, entries: Iterable[Entry], store: ListStore) -> None:
        with self._writing() as db:
            now = _head(db)
            if now and (
                not head or now == head or (now.history == head.history and now.number > head.number)
            ):
                return  # another sidecar that shares the folder was quicker
            for table in ("entries", "steps", "changes"):
                db.execute(f"DELETE FROM {table}")
            db.executemany(_PUT, map(_row, entries))
            logged = [(_encode(change),) for change in reversed(store.changes(KEPT_CHANGES))]
            db.executemany("INSERT INTO changes VALUES (NULL, ?)", logged)
            _advance(db, None, [Step(head)] if head else [])
            db.execute("UPDATE role SET is_copy = 1")

    def detach(self) -> None:
        """Make a copy the store."""
        with self._writing() as db:
            db.execute("UPDATE role SET is_copy = 0")

    def _rows(self, query: str, *values: object, decode: Any = lambda cell: cell) -> list[Any]:
        with self._open() as db:
            return [decode(cell) for (cell,) in db.execute(query, values).fetchall()] if db else []

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection | None]:
        """None if nothing was ever written."""
        with self._explained("read"):
            if not self.path.exists():
                yield None
                return
            with self._connect() as db:
                yield db if self._has_tables(db) else None

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._explained("write"):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            provide_private(self.path)
            with self._connect() as db:
                db.execute("PRAGMA cache_spill = OFF")  # or a long write would shut out readers
                db.execute("BEGIN IMMEDIATE")
                for statement in [] if self._has_tables(db) else _SCHEMA:
                    db.execute(statement)
                yield db
                db.execute("PRAGMA busy_timeout = 10000")  # only readers are in the way now
                db.execute("COMMIT")

    def _connect(self) -> closing[sqlite3.Connection]:
        # No write-ahead log, which would not work in a folder that several hosts share.
        return closing(sqlite3.connect(self.path, timeout=self._patience, isolation_level=None))

    def _has_tables(self, db: sqlite3.Connection) -> bool:
        (found,) = db.execute("PRAGMA user_version").fetchone()
        if found not in (0, FORMAT):
            raise UserError(f"{self.path} has format {found}, and this version reads format {FORMAT}")
        return bool(found)

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(f"cannot {verb} {self.path}: {error.strerror}") from error
        except sqlite3.OperationalError as error:
            kind = Busy if error.sqlite_errorcode == sqlite3.SQLITE_BUSY else UserError
            raise kind(f"cannot {verb} {self.path}: {error}") from error
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            raise UserError(f"{self.path} is damaged: {error}") from error


def _head(db: sqlite3.Connection) -> Revision | None:
    row = db.execute("SELECT revision FROM steps ORDER BY number DESC LIMIT 1").fetchone()
    return msgspec.json.decode(row[0], type=Revision) if row else None


def _row(entry: Entry) -> tuple[object, ...]:
    return entry.id, entry.state.value, entry.expires, entry.count, _encode(entry)


def _advance(db: sqlite3.Connection, after: Revision | None, steps: Sequence[Step]) -> bool:
    if _head(db) != after:
        return False
    db.executemany(_PUT, (_row(entry) for step in steps for entry in step.put))
    db.executemany("DELETE FROM entries WHERE id = ?", ((entry.id,) for step in steps for entry in step.drop))
    kept = ((step.revision.number, _encode(step.revision), _encode(step)) for step in steps[-KEPT_STEPS:])
    db.executemany("INSERT INTO steps VALUES (?, ?, ?)", kept)
    db.executemany("INSERT INTO changes VALUES (NULL, ?)", [(_encode(s.change),) for s in steps if s.change])
    for table, most in (("steps", KEPT_STEPS), ("changes", KEPT_CHANGES)):
        db.execute(f"DELETE FROM {table} WHERE number <= (SELECT max(number) FROM {table}) - {most}")
    return True
