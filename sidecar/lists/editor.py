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
from sidecar.lists.edit import ListEdit
from sidecar.lists.entries import (
    COMPLAINTS,
    EVERY_INDEX,
    MANUAL,
    Entry,
    EntryState,
    ListChange,
    ListKind,
    id_prefix,
    make_entry,
)
from sidecar.lists.file import Busy, FileStore, Page
from sidecar.lists.store import BATCH, KEPT_CHANGES, ListStore, Revision, follow
from sidecar.text.fold import normal

if TYPE_CHECKING:
    from sidecar.lists.redis import RedisStore

MAX_PAGE = 1000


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
        by_id = {each.id: each for each in found if everything or each.until > time.time()}
        return (by_id[each] for each in sorted(by_id) if scope in (None, by_id[each].scope))

    def page(
        self,
        kind: ListKind | None,
        *,
        scope: str | None = None,
        state: EntryState = EntryState.ACTIVE,
        search: str = "",
        offset: int = 0,
        limit: int = 50,
    ) -> Page:
        """From the data folder, where the lists are sorted and can be searched without troubling Redis."""
        if self._file is None:
            raise UserError("paging needs the data folder")
        if not (0 <= offset < 1 << 62 and 0 < limit <= MAX_PAGE):
            raise UserError(f"a page has 1 to {MAX_PAGE} entries, and starts at 0 or later")
        self._copy()
        return self._file.page(kind, scope, state, search, range(offset, offset + limit))

    def changes(self, limit: int = 50) -> list[ListChange]:
        """The change log, newest first."""
        return self._readable().changes(min(max(limit, 1), KEPT_CHANGES))

    def problem(self) -> str:
        """Why changes are refused just now, if they are."""
        try:
            self._check_not_lost()
        except UserError as error:
            return str(error)
        return ""

    def add(self, entries: Iterable[Entry], by: str = "", action: str = "add") -> ListChange:
        """They take the place of what is there, be it harvested, proposed or removed."""
        entries = list(entries)
        for entry in entries:
            if entry.kind.has_pairs and not entry.to and entry.state is not EntryState.REMOVED:
                raise UserError(f"{entry.term} needs its fix")
        return self._edit(entries, lambda new, _: new, action, by)

    def remove(self, entries: Iterable[Entry], by: str = "") -> ListChange:
        """Also from the review queue. No harvest will add them, even if they were not there yet."""
        return self._edit(entries, _removed, "remove", by)

    def approve(self, entries: Iterable[Entry], by: str = "") -> ListChange:
        """Move them from the review queue to their lists, where they count as manual."""

        def approved(named: Entry, old: Entry | None) -> Entry:
            proposal = _proposal(named, old)
            return replace(proposal, state=EntryState.ACTIVE, sources=(MANUAL,), added=named.added)

        return self._edit(entries, approved, "approve", by)

    def reject(self, entries: Iterable[Entry], by: str = "") -> ListChange:
        """As `remove`, but only from the review queue."""
        return self._edit(entries, lambda named, old: _removed(named, _proposal(named, old)), "reject", by)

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
                return not entry.expired
            return entry.until > time.time() and normal(entry.to) == normal(suggested)

        def make() -> ListEdit:
            edit, found = ListEdit(), self.store.get(rulings)
            if not any(map(settles, filter(None, found))):
                edit.set(found[0], replace(block, count=count))
            return edit

        return bool(self.change(make, "hold back", COMPLAINTS).added)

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

    def _edit(
        self, entries: Iterable[Entry], outcome: Callable[[Entry, Entry | None], Entry], action: str, by: str
    ) -> ListChange:
        named = {entry.id: entry for entry in entries}
        ids = list(named)

        def make() -> ListEdit:
            edit = ListEdit()
            for start in range(0, len(ids), BATCH):
                batch = ids[start : start + BATCH]
                for each, old in zip(batch, self.store.get(batch), strict=True):
                    edit.set(old, outcome(named[each], old))
            return edit

        return self.change(make, action, by)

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


def _removed(named: Entry, old: Entry | None) -> Entry:
    if old and old.state is EntryState.REMOVED:
        return old
    return replace(old or named, state=EntryState.REMOVED, added=named.added, expires=None, count=0)


def _proposal(named: Entry, old: Entry | None) -> Entry:
    if not old or not old.awaits_review:
        what = {ListKind.PINNED: "pin", ListKind.BLOCKED: "pair"}.get(named.kind, "term")
        raise UserError(f"the review queue of {named.scope or 'all indices'} has no {what} {named}")
    if named.to and normal(named.to) != normal(old.to):
        raise UserError(f"the proposal has changed to {old}")
    return old
