"""What a store holds: every list in one table, so that a new list or detail needs no migration."""

import time
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple, Protocol

from sidecar.errors import UserError

WHITELIST = "whitelist"
EVERY_INDEX = ""
MAX_TERM_LENGTH = 256


class Key(NamedTuple):
    list_name: str
    scope: str
    """An index or alias, or EVERY_INDEX."""
    term: str


Entries = dict[Key, dict[str, Any]]
"""With each entry's details, such as `source` and `added`. Unknown lists and details are kept."""


class Store(Protocol):
    """Each method raises UserError when the store cannot be used."""

    def revision(self) -> object:
        """Cheap, and different after every change. None if nothing was ever written."""

    def read(self) -> Entries: ...

    def change(self, add: Entries, remove: Collection[Key]) -> None:
        """All of it or none."""


def whitelist_keys(terms: Iterable[str], scope: str) -> list[Key]:
    keys = [Key(WHITELIST, scope, " ".join(term.split())) for term in terms]
    for key in keys:
        if not 0 < len(key.term) <= MAX_TERM_LENGTH:
            raise UserError(f"a term must have 1 to {MAX_TERM_LENGTH} characters")
        if any("\ud800" <= character <= "\udfff" for character in key.scope + key.term):
            raise UserError("a term and its index must be valid UTF-8")
    return keys


def added_by_hand(keys: Iterable[Key]) -> Entries:
    return {key: {"source": "manual", "added": int(time.time())} for key in keys}


def whitelisted(entries: Entries, scopes: Collection[str]) -> list[str]:
    """The terms in force: the global ones and those of `scopes`."""
    wanted = {EVERY_INDEX, *scopes}
    return sorted({key.term for key in entries if key.list_name == WHITELIST and key.scope in wanted})
