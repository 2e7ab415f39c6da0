"""What the operator has decided for an index. It overrides whatever the ranker believes."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from sidecar.correct.rules.pins import pinned_suggestion
from sidecar.correct.rules.terms import Terms, Whitelist, key_of, phrases
from sidecar.correct.suggestion import MAX_QUERY_LENGTH, Codes, Suggestion
from sidecar.languages import Languages, languages_of
from sidecar.text.fold import normal
from sidecar.text.tokens import tokenize


class Rulebook:
    """The four lists of one index, or of all. One thread may change it while others read.

    `until` is when an entry expires, and 0 removes it.
    """

    def __init__(self) -> None:
        self.whitelist, self.never_suggest = Terms(), Terms()
        self._pins: dict[str, tuple[str, float]] = {}
        self._blocked: dict[str, dict[tuple[str, str], tuple[str, float]]] = {}
        self._longest_blocked = 0

    def pin(self, typed: str, fix: str, until: float) -> None:
        if until:
            self._pins[normal(typed)] = fix, until
        else:
            self._pins.pop(normal(typed), None)

    def block(self, typed: str, fix: str, until: float) -> None:
        old, new = key_of(typed), key_of(fix)
        fixes = self._blocked.get(old, {}) | {(normal(typed), normal(fix)): (new, until)}
        self._blocked[old] = {pair: rule for pair, rule in fixes.items() if rule[1]}
        self._longest_blocked = max(self._longest_blocked, len(old), len(new))
        if not self._blocked[old]:
            del self._blocked[old]

    def fix_for(self, typed: str) -> str | None:
        fix, until = self._pins.get(normal(typed), ("", 0))
        return fix if until > time.time() else None

    def forbids(self, typed: str, suggested: str) -> bool:
        if self.never_suggest.longest and any(self.never_suggest.spans(tokenize(suggested))):
            return True
        if not self._blocked:
            return False
        before = _keys(typed, self._longest_blocked)
        for old in before:
            for new, until in self._blocked.get(old, {}).values():
                after = _keys(suggested, self._longest_blocked)
                # A pair also holds inside a longer query, unless both its sides merely stand there.
                made = old == new or old not in after or new not in before
                if new in after and made and until > time.time():
                    return True
        return False


@lru_cache(maxsize=16)
def _keys(text: str, longest: int) -> frozenset[str]:
    return frozenset(key for key, _, _ in phrases(tokenize(text), longest))


@dataclass(frozen=True, slots=True, eq=False)
class Rules:
    whitelist: Whitelist = field(default_factory=Whitelist)
    books: Sequence[Rulebook] = ()
    """The first one with a pin for a query wins."""
    codes: Codes = Codes.KEEP

    @classmethod
    def of(cls, books: Sequence[Rulebook]) -> "Rules":
        return cls(Whitelist(lists=[book.whitelist for book in books]), books)

    def pinned(self, typed: str, languages: Languages) -> Suggestion | None:
        """A verified fix for the whole query. It beats the ranker and the guard."""
        for book in self.books if len(typed) <= MAX_QUERY_LENGTH else ():
            if fix := book.fix_for(typed):
                return pinned_suggestion(typed, fix, languages)
        return None

    def forbids(self, typed: str, suggested: str) -> bool:
        """It beats everything."""
        return languages_of().is_obscene(suggested) or any(
            book.forbids(typed, suggested) for book in self.books
        )


NO_RULES = Rules()
