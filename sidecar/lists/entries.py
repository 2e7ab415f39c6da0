"""An entry of one of the four lists, and a line of the change log."""

import math
import re
import time
from enum import StrEnum
from typing import NamedTuple

import msgspec

from sidecar.errors import UserError
from sidecar.text.fold import fold
from sidecar.times import parse_time

EVERY_INDEX = ""
MANUAL = "manual"
COMPLAINTS = "complaints"
"""The source of a block that users' complaints put in force, and that no admin has reviewed yet."""
HARVESTED = ("code:", "logs:")
"""How the name of a harvest's source begins. An entry from any other source is an admin's."""
NEVER = math.inf
"""As the expiry of an entry that is being added: it clears the one that is there."""
MAX_TERM_LENGTH = 256
MAX_NOTE_LENGTH = 1000

_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_WORD = re.compile(r"[^\W_]")
_DURATION = re.compile(r"(\d{1,6}(?:\.\d+)?) ?([smhdw])")
_HAS_A_TIME = re.compile(r"[:T時时]|\d{9}")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


class ListKind(StrEnum):
    WHITELIST = "whitelist"
    PINNED = "pinned"
    BLOCKED = "blocked"
    NEVER = "never-suggest"

    @property
    def has_pairs(self) -> bool:
        return self in (ListKind.PINNED, ListKind.BLOCKED)


class EntryState(StrEnum):
    ACTIVE = "active"
    PROPOSED = "proposed"
    """In the review queue, with no effect yet."""
    REMOVED = "removed"
    """By an admin. It is remembered so that no harvest brings it back."""


class Entry(msgspec.Struct, array_like=True, gc=False):
    """It is stored as an array. A new field goes last and has a default, so that any release can read it."""

    kind: ListKind
    scope: str
    """An index or alias, or EVERY_INDEX."""
    term: str
    to: str = ""
    """The fix that is pinned or blocked."""
    sources: tuple[str, ...] = (MANUAL,)
    """Several harvests may hold one term."""
    added: float = 0
    expires: float | None = None
    state: EntryState = EntryState.ACTIVE
    note: str = ""
    count: int = 0
    """The searches behind a proposal, or the complaints behind a pair that is held back."""
    changed: float = 0
    """When it was last written, which tells a restore the newer of two versions."""
    anywhere: bool | None = None
    """A pin also holds inside a longer query. When one is being added, None leaves that as it is."""
    rejected: bool = False
    """It was removed from the review queue."""
    edited: bool = False
    """An admin wrote its details, so a harvest leaves them alone."""

    @property
    def id(self) -> str:
        """A query has one pin, but may have many blocked fixes."""
        to = self.to if self.kind is ListKind.BLOCKED else ""
        return f"{self.kind}\t{self.scope}\t" + fold(f"{self.term}\t{to}")

    @property
    def until(self) -> float:
        """When its effect ends: 0 if it has none."""
        return (self.expires or math.inf) if self.state is EntryState.ACTIVE else 0

    @property
    def in_force(self) -> bool:
        return self.until > time.time()

    @property
    def place(self) -> str:
        return self.scope or "all indices"

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires <= time.time()

    @property
    def harvested(self) -> bool:
        return self.state is not EntryState.REMOVED and all(
            each.startswith(HARVESTED) for each in self.sources
        )

    @property
    def held_back(self) -> bool:
        return (
            self.kind is ListKind.BLOCKED and self.state is EntryState.ACTIVE and COMPLAINTS in self.sources
        )

    @property
    def awaits_review(self) -> bool:
        return self.state is EntryState.PROPOSED or self.held_back

    def __str__(self) -> str:
        return f"{self.term} → {self.to}" if self.to else self.term


class Difference(NamedTuple):
    """None is no entry."""

    old: Entry | None
    new: Entry | None


class ListChange(msgspec.Struct, omit_defaults=True):
    time: float
    by: str
    action: str
    added: int
    removed: int
    proposed: int
    examples: tuple[str, ...]
    """The first few entries, such as `+ whitelist flickr (products)`."""
    changed: int = 0
    differences: tuple[Difference, ...] = ()
    """Those of the examples."""
    others: tuple[str, ...] = ()
    """More entries, written as the examples are, for a search of the log."""
    id: str = ""
    """The token of its last step."""
    steps: tuple[int, int] = (0, 0)
    """The number of its first step, and how many it has."""
    undoes: str = ""


def id_prefix(kind: ListKind | None, scope: str | None) -> str:
    """What the ids in one list, or in one index's part of it, begin with."""
    return "" if kind is None else f"{kind}\t" if scope is None else f"{kind}\t{scope}\t"


def make_entry(
    kind: ListKind,
    term: str,
    to: str = "",
    *,
    scope: str = EVERY_INDEX,
    source: str = MANUAL,
    expires: float | None = None,
    note: str = "",
    anywhere: bool | None = None,
) -> Entry:
    """An entry from what a user typed. To name a pin that is to be removed or approved, `to` may be empty."""
    term, to = clean(term, "a term"), clean(to, "a fix")
    if not term:
        raise UserError(f"a term must have 1 to {MAX_TERM_LENGTH} characters")
    if not _WORD.search(term):
        raise UserError(f"{term} has no letter or digit, so no search can hold it")
    if to and not kind.has_pairs:
        raise UserError(f"an entry of the {kind} list has no fix")
    if (to or kind is ListKind.BLOCKED) and not _WORD.search(to):
        raise UserError(f"the fix for {term} needs a letter or digit")
    if kind is ListKind.BLOCKED and to.lower() == term.lower():
        raise UserError(f"{term} and its fix are the same, case aside")
    if kind is ListKind.PINNED and fold(to) == fold(term):
        raise UserError(f"{term} and its fix are the same, case and width aside")
    if anywhere and kind is not ListKind.PINNED:
        raise UserError("only a pin can be set to hold anywhere: the other lists always do")
    if expires is not None and not (0 < expires < 1e11 or expires == NEVER):
        raise UserError("an expiry is in seconds since 1970")
    scope, source = clean(scope, "an index"), clean(source, "a source", MAX_NOTE_LENGTH) or MANUAL
    note = clean(note, "a note", MAX_NOTE_LENGTH)
    return Entry(kind, scope, term, to, (source,), int(time.time()), expires, note=note, anywhere=anywhere)


def clean(text: str, what: str, longest: int = MAX_TERM_LENGTH) -> str:
    """On one line, with single spaces."""
    if not text:
        return text
    text = " ".join(text.split())
    if len(text) > longest:
        raise UserError(f"{what} must have 1 to {longest} characters")
    if _NOT_TEXT.search(text):
        raise UserError(f"{what} must be valid UTF-8, with no control characters")
    return text


def parse_expiry(text: str) -> float:
    """A time to come, from a duration (`30d`), a date or `never`."""
    if text.strip().lower() == "never":
        return NEVER
    found = _DURATION.fullmatch(text.strip().lower())
    try:
        if text.strip().isdecimal() and len(text) < 8:  # of what unit?
            raise ValueError
        when = math.ceil(time.time() + float(found[1]) * _SECONDS[found[2]]) if found else parse_end(text)
    except ValueError:
        raise UserError(f"{text} is no expiry: give one such as 12h, 30d, 8w or 2030-03-01") from None
    return to_come(when, text)


def parse_end(text: str) -> float:
    """When an entry with this expiry lapses. A date lasts through its day, in UTC. Raises ValueError."""
    when = parse_time(text)
    return when if _HAS_A_TIME.search(text) or when % _SECONDS["d"] else when + _SECONDS["d"]


def to_come(expires: float, written: str) -> float:
    if expires <= time.time():
        raise UserError(f"the expiry {written} has already passed")
    return expires
