"""The copy of the lists that a running sidecar matches against. The query path never touches a store."""

from collections.abc import Iterable
from functools import lru_cache

from sidecar.correct.guard import Whitelist
from sidecar.correct.rules import Rules
from sidecar.lists.entries import EVERY_INDEX, Entries, Store, whitelisted
from sidecar.lists.file import FileStore


class Lists:
    """One revision of the lists, ready for matching."""

    def __init__(self, entries: Entries) -> None:
        self._scopes = {key.scope for key in entries} - {EVERY_INDEX}
        self._rules = lru_cache(len(self._scopes) + 256)(
            lambda scopes: Rules(Whitelist(whitelisted(entries, scopes)))
        )
        for scope in [EVERY_INDEX, *self._scopes]:
            self.rules([scope])

    def rules(self, names: Iterable[str]) -> Rules:
        """For a search that goes by these names. Built already, unless two have terms of their own."""
        return self._rules(frozenset(self._scopes.intersection(names)))


class LiveLists:
    def __init__(self, file: FileStore, redis: Store | None) -> None:
        self.current: Lists | None = None
        """None until the lists have loaded. Nothing may be suggested before."""
        self._file, self._redis = file, redis
        self._revision: object = None

    def refresh(self) -> None:
        """Follow the store. Blocks, and raises UserError with `current` left at the last good lists."""
        if self._redis is None:
            self._follow(self._file)
            return
        try:
            # A Redis that has come back empty must not wipe the last good copy.
            has_copy = self.current is not None or self._file.revision() is not None
            emptied = self._redis.revision() is None and has_copy
            if not emptied and (entries := self._follow(self._redis)) is not None:
                self._file.replace(entries)
        finally:
            if self.current is None and self._file.revision() is not None:
                self._follow(self._file)

    def _follow(self, store: Store) -> Entries | None:
        """The entries, if they have changed."""
        revision = store.revision()
        if self.current is not None and revision == self._revision:
            return None
        entries = store.read()
        self.current, self._revision = Lists(entries), revision
        return entries
