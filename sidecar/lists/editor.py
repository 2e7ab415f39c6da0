"""Reading and editing the lists: the one layer under the commands, the admin API and the page.

Every method blocks, may be called from any thread, and raises UserError.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sidecar.errors import UserError
from sidecar.lists import history, outcomes
from sidecar.lists.edit import ListEdit
from sidecar.lists.entries import (
    COMPLAINTS,
    EVERY_INDEX,
    Difference,
    Entry,
    EntryState,
    ListChange,
    ListKind,
    clean,
    id_prefix,
    make_entry,
)
from sidecar.lists.file import Busy, FileStore, Page
from sidecar.lists.store import KEPT_CHANGES, ListStore, Revision, follow, stored_versions
from sidecar.text.fold import normal

if TYPE_CHECKING:
    from sidecar.lists.redis import RedisStore

MAX_PAGE = 1000

Outcome = Callable[[Entry, Entry | None], Entry]


class Editor:
    def __init__(self, redis_url: str | None, data: Path | None) -> None:
        """With both, Redis is the store and the folder holds its last good copy."""
        self._file = FileStore(data) if data else None
        self._redis: RedisStore | None = None
        if redis_url:
            from sidecar.lists import redis

            self._redis = redis.RedisStore(redis_url, timeout=10)
        store = self._redis or self._file
        if store is None:
            raise UserError("say where the lists are kept: --redis URL or --data DIR")
        self.store: ListStore = store

    def entries(
        self, kind: ListKind | None, scope: str | None = None, everything: bool = False
    ) -> Iterator[Entry]:
        """Those in force, by index and term. `everything` adds the proposed, removed and expired ones."""
        found = self._readable().scan(id_prefix(kind, scope))
        by_id = {each.id: each for each in found if everything or each.in_force}
        return (by_id[each] for each in sorted(by_id) if scope in (None, by_id[each].scope))

    def page(
        self,
        kind: ListKind | None,
        *,
        scope: str | None = None,
        shared: bool = False,
        state: str = EntryState.ACTIVE,
        search: str = "",
        offset: int = 0,
        limit: int = 50,
    ) -> Page:
        """From the data folder, where the lists are sorted and can be searched without troubling Redis.

        `shared` adds the entries that hold for all indices. `state` may also be `rejected` or `expired`.
        """
        if self._file is None:
            raise UserError("paging needs the data folder")
        rows = _rows(offset, limit)
        self._copy()
        scopes = None if scope is None else [scope, EVERY_INDEX] if shared else [scope]
        return self._file.page(kind, scopes, state, search, rows)

    def changes(self, limit: int = 50) -> list[ListChange]:
        """The change log, newest first."""
        return self._readable().changes(min(max(limit, 1), KEPT_CHANGES))

    def log(self, search: str = "", offset: int = 0, limit: int = 50) -> tuple[list[history.LogLine], int]:
        """A page of the changes that hold the text, newest first, and how many do."""
        rows = _rows(offset, min(limit, KEPT_CHANGES), KEPT_CHANGES)
        return history.log_page(self.changes(KEPT_CHANGES), search, slice(rows.start, rows.stop))

    def problem(self) -> str:
        """Why changes are refused just now, if they are."""
        try:
            self._check_not_lost()
        except UserError as error:
            return str(error)
        return ""

    def add(self, entries: Iterable[Entry], by: str = "", action: str = "add") -> ListChange:
        """One that is in force keeps the details that are not given. Any other is replaced."""
        return self._edit(entries, outcomes.added, action, by)

    def preview(self, entries: Iterable[Entry]) -> list[Difference]:
        """What `add` would make of each."""
        return list(self._differences({entry.id: entry for entry in entries}, outcomes.added))

    def create(self, entries: Iterable[Entry], by: str = "") -> ListChange:
        """As `add`, but it raises Conflict if one is in force already."""
        return self._edit(entries, outcomes.created, "add", by)

    def edit(self, entries: Iterable[Entry], by: str = "") -> ListChange:
        """Set their details. It raises Conflict if one is gone, or has been changed since it was read."""
        return self._edit(entries, outcomes.edited, "edit", by)

    def remove(self, entries: Iterable[Entry], by: str = "") -> ListChange:
        """Also from the review queue. No harvest will add them, even if they were not there yet."""
        return self._edit(entries, outcomes.removed, "remove", by)

    def put_back(self, entries: Iterable[Entry], by: str = "") -> ListChange:
        """Those that were removed or rejected, or have expired."""
        return self._edit(entries, outcomes.put_back, "put back", by)

    def approve(self, entries: Iterable[Entry], by: str = "") -> ListChange:
        """Move them from the review queue to their lists, where they count as manual."""
        return self._edit(entries, outcomes.approved, "approve", by)

    def reject(self, entries: Iterable[Entry], by: str = "") -> ListChange:
        """As `remove`, but only from the review queue."""
        return self._edit(entries, outcomes.rejected, "reject", by)

    def undo(self, change_id: str, by: str = "") -> ListChange:
        """Make each entry of a change what it was before."""
        change = next((each for each in self.changes(KEPT_CHANGES) if each.id == change_id), None)
        if not (change and change_id):
            raise UserError(f"the log has no change with the id {clean(change_id, 'an id')}")
        action = f"undo {change.action}".replace("undo undo", "redo").replace("undo redo", "undo")
        return self.change(lambda: history.reversal(self.store, change), action, by)

    def hold_back(self, typed: str, suggested: str, scope: str, count: int, note: str) -> bool:
        """Block a pair that drew complaints, and put it up for review, unless an admin has ruled on it."""
        try:
            block = make_entry(ListKind.BLOCKED, typed, suggested, scope=scope, source=COMPLAINTS, note=note)
        except UserError:  # a query may be anything, and an entry may not
            return False
        rulings = [
            replace(block, kind=kind, scope=each).id
            for kind in (ListKind.BLOCKED, ListKind.PINNED)
            for each in (block.scope, EVERY_INDEX)
        ]

        def settles(entry: Entry) -> bool:
            if entry.kind is ListKind.BLOCKED:
                return entry.in_force or entry.state is EntryState.REMOVED
            return entry.in_force and normal(entry.to) == normal(suggested)

        def make() -> ListEdit:
            edit, found = ListEdit(), self.store.get(rulings)
            if not any(map(settles, filter(None, found))):
                edit.set(found[0], replace(block, count=count))
            return edit

        return bool(self.change(make, history.HOLD_BACK, COMPLAINTS).added)

    def record(self, action: str, scope: str, text: str, by: str) -> ListChange:
        """Log something that changes no entry, such as a new tuning."""
        change = ListChange(time.time(), by, action, 0, 0, 0, (text + (f" ({scope})" if scope else ""),))
        while True:
            self._check_not_lost()
            if self._commit(self.store.head(), ListEdit(), change):
                return change

    def change(self, make: Callable[[], ListEdit], action: str, by: str, dry_run: bool = False) -> ListChange:
        """Carry out an edit, all or nothing. It is made again if someone else changes the lists meanwhile."""
        while True:
            self._check_not_lost()
            head = self.store.head()
            edit = make()
            change = edit.summary(action, by)
            if dry_run or not (edit.put or edit.drop) or self._commit(head, edit, change):
                return change

    def restore(self, by: str = "", force: bool = False) -> ListChange | None:
        """Give Redis back what the last good copy holds. None if it lacks nothing."""
        from sidecar.lists.restore import restore

        if self._redis is None:
            raise UserError("name the Redis to restore with --redis URL")
        change = restore(self._redis, self._file, by, force)
        self._copy()
        return change

    def _edit(self, entries: Iterable[Entry], outcome: Outcome, action: str, by: str) -> ListChange:
        named = {entry.id: entry for entry in entries}

        def make() -> ListEdit:
            edit = ListEdit()
            for old, new in self._differences(named, outcome):
                edit.set(old, new)
            return edit

        return self.change(make, action, by)

    def _differences(self, named: dict[str, Entry], outcome: Outcome) -> Iterator[Difference]:
        for entry, old in zip(named.values(), stored_versions(self.store, list(named)), strict=True):
            yield Difference(old, outcome(entry, old))

    def _commit(self, head: Revision | None, edit: ListEdit, change: ListChange) -> bool:
        steps = edit.steps(head, change)
        if is_made := self.store.commit(head, steps):
            self._secure(steps[-1].revision)
        return is_made

    def _check_not_lost(self) -> None:
        if self._redis:
            with suppress(Busy):
                if self._file and (copied := self._file.head()):
                    self._redis.check_holds(copied)
            self._redis.check_holds(None)

    def _readable(self) -> ListStore:
        """The last good copy stands in for a Redis that is down or has lost the lists."""
        if not (problem := self.problem()):
            return self.store
        if self._file and self._file.exists():
            return self._file
        raise UserError(problem)

    def _copy(self) -> None:
        if self._redis and self._file:
            with suppress(UserError):  # `problem` reports it
                follow(self._redis, self._file)

    def _secure(self, revision: Revision) -> None:
        """Get a change into a last good copy before calling it done."""
        if self._file:
            self._copy()
        elif self._redis:
            with suppress(UserError):
                self._redis.await_saved(revision)


def _rows(offset: int, limit: int, most: int = MAX_PAGE) -> range:
    if not (0 <= offset < 1 << 62 and 0 < limit <= most):
        raise UserError(f"a page has 1 to {most} entries, and starts at 0 or later")
    return range(offset, offset + limit)
