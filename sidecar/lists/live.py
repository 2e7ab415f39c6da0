"""The copy of the lists that a running sidecar matches against. The query path never touches a store."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sidecar.correct.rules import Rulebook, Rules
from sidecar.errors import UserError
from sidecar.lists.entries import EVERY_INDEX, Entry, ListKind
from sidecar.lists.file import Busy, FileStore
from sidecar.lists.store import ListStore, Revision, Step, follow

if TYPE_CHECKING:
    from sidecar.lists.redis import RedisStore


class _Books(dict[str, Rulebook]):
    def __missing__(self, scope: str) -> Rulebook:
        return self.setdefault(scope, Rulebook(scope))


class ActiveLists:
    """The entries in force, ready for matching. One thread may change it while others read."""

    def __init__(self) -> None:
        self._head: Revision | None = None
        self._books = _Books()
        self._rules: dict[tuple[str, ...], Rules] = {}

    def rules(self, names: Iterable[str]) -> Rules:
        """For a search that goes by these names. It is the same object until the lists change."""
        made, books = self._rules, self._books
        scopes = tuple(name for name in dict.fromkeys([*names, EVERY_INDEX]) if name in books)
        return made.get(scopes) or made.setdefault(scopes, Rules.of([books[scope] for scope in scopes]))

    def head(self) -> Revision | None:
        return self._head

    def apply(self, after: Revision, steps: Sequence[Step]) -> None:
        for step in steps:
            for entry in step.put:
                _put(self._books[entry.scope], entry, entry.until)
            for entry in step.drop:
                _put(self._books[entry.scope], entry, 0)
        self._head, self._rules = steps[-1].revision, {}

    def replace(self, head: Revision | None, entries: Iterable[Entry], store: ListStore) -> None:
        books = _Books()
        for entry in entries:
            if until := entry.until:
                _put(books[entry.scope], entry, until)
        self._head, self._books, self._rules = head, books, {}


def _put(book: Rulebook, entry: Entry, until: float) -> None:
    match entry.kind:
        case ListKind.WHITELIST:
            book.whitelist.put(entry.term, until)
        case ListKind.NEVER:
            book.never_suggest.put(entry.term, until)
        case ListKind.PINNED:
            book.pin(entry.term, entry.to, until, anywhere=bool(entry.anywhere))
        case ListKind.BLOCKED:
            book.block(entry.term, entry.to, until)


def rules_in(data: Path, index: str) -> Rules:
    """The rules for `index` in a data folder, for commands that run without a server."""
    lists = ActiveLists()
    follow(FileStore(data), lists)
    return lists.rules([index])


class LiveLists:
    def __init__(self, file: FileStore, redis: RedisStore | None) -> None:
        self.current: ActiveLists | None = None
        """None until the lists have loaded. Nothing may be suggested before."""
        self.problem = ""
        """Why the last refresh failed."""
        self._lists, self._file, self._redis = ActiveLists(), file, redis
        # While another sidecar writes a shared copy, this one goes on following Redis.
        self._copy = FileStore(file.path.parent, patience=0.1)

    def refresh(self) -> None:
        """Follow the store. Blocks, and raises UserError with `current` left at the last good lists."""
        try:
            if self._redis:
                self._follow_redis(self._redis)
            else:
                self._follow(self._file)
        except Exception as error:
            self.problem = str(error) or repr(error)
            raise
        self.problem = ""

    def has_reached(self, revision: Revision) -> bool:
        head = self._lists.head()
        return head is not None and head.history == revision.history and head.number >= revision.number

    def _follow(self, store: ListStore) -> None:
        follow(store, self._lists)
        self.current = self._lists

    def _follow_redis(self, redis: RedisStore) -> None:
        if self.current is None:
            with suppress(UserError):  # a damaged copy is reported below
                if self._file.exists():
                    self._follow(self._file)
        if self.current is None:
            redis.check_holds(None)
        self._follow(redis)
        with suppress(Busy):
            if not self._copy.exists():
                self._copy.replace(None, [], redis)  # even empty lists let a sidecar start without Redis
            follow(redis, self._copy)
            redis.note_saved(self._copy.head())
