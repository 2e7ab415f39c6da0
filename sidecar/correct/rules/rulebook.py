"""The four lists of one index, or of all, ready for matching."""

import time
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sidecar.correct.rules.terms import Terms, key_of, phrases
from sidecar.correct.suggestion import Edit
from sidecar.text.fold import normal
from sidecar.text.tokens import tokenize


class Ruling(NamedTuple):
    """Names an entry of a list."""

    kind: str
    scope: str
    term: str
    to: str = ""


class _Block(NamedTuple):
    typed: str
    fix: str
    fix_key: str
    until: float


class Rulebook:
    """One thread may change it while others read. `until` is when an entry expires, and 0 removes it."""

    def __init__(self, scope: str = "") -> None:
        self.scope = scope
        self.whitelist, self.never_suggest = Terms(), Terms()
        self._pins: dict[str, tuple[str, float]] = {}
        self._pinned_anywhere = Terms()
        self._blocked: dict[str, dict[tuple[str, str], _Block]] = {}
        self._longest_blocked = 0

    def pin(self, typed: str, fix: str, until: float, *, anywhere: bool = False) -> None:
        if until:
            self._pins[normal(typed)] = fix, until
        else:
            self._pins.pop(normal(typed), None)
        self._pinned_anywhere.put(typed, until if anywhere else 0)

    def block(self, typed: str, fix: str, until: float) -> None:
        old, new = key_of(typed), key_of(fix)
        fixes = self._blocked.get(old, {}) | {(normal(typed), normal(fix)): _Block(typed, fix, new, until)}
        self._blocked[old] = {pair: block for pair, block in fixes.items() if block.until}
        self._longest_blocked = max(self._longest_blocked, len(old), len(new))
        if not self._blocked[old]:
            del self._blocked[old]

    def pin_for(self, typed: str) -> Ruling | None:
        """That of the whole query."""
        fix, until = self._pins.get(normal(typed), ("", 0)) if self._pins else ("", 0)
        return Ruling("pinned", self.scope, typed, fix) if until > time.time() else None

    def pins_inside(self, typed: str) -> Iterator[tuple[Edit, Ruling]]:
        """Punctuation must match here, as the pin of `c#` is none of `c`."""
        for term, span in self._pinned_anywhere.found_in(typed):
            marked = [(span[0] - before, span[1] + after) for before in range(3) for after in range(3)]
            exact = (each for each in marked if normal(typed[max(each[0], 0) : each[1]]) == term)
            if (place := next(exact, None)) and (pin := self.pin_for(term)):
                edit = Edit(*place, pin.to)
                if not _stands_there(edit, typed):
                    yield edit, pin

    def whitelisted(self, typed: str) -> Iterator[Ruling]:
        return (Ruling("whitelist", self.scope, term) for term, _ in self.whitelist.found_in(typed))

    def forbids(self, typed: str, suggested: str) -> bool:
        return any(self.objections(typed, suggested))

    def objections(self, typed: str, suggested: str) -> Iterator[Ruling]:
        for word, _ in self.never_suggest.found_in(suggested):
            yield Ruling("never-suggest", self.scope, word)
        for term in self.whitelist.resized(typed, suggested):
            yield Ruling("whitelist", self.scope, term)
        before = _keys(typed, self._longest_blocked) if self._blocked else ()
        for old in before:
            for block in self._blocked.get(old, {}).values():
                new, after = block.fix_key, _keys(suggested, self._longest_blocked)
                # A pair also holds inside a longer query, unless both its sides merely stand there.
                made = (
                    _respelt(block, typed, suggested) if old == new else old not in after or new not in before
                )
                if new in after and made and block.until > time.time():
                    yield Ruling("blocked", self.scope, block.typed, block.fix)


@lru_cache(maxsize=16)
def _keys(text: str, longest: int) -> frozenset[str]:
    return frozenset(key for key, _, _ in phrases(tokenize(text), longest))


def _respelt(block: _Block, typed: str, suggested: str) -> bool:
    """For a pair whose sides differ only in punctuation, or only in width: whether that was changed."""
    shape = str.lower if normal(block.typed) == normal(block.fix) else normal
    old, new, before, after = map(shape, (block.typed, block.fix, typed, suggested))
    return after.count(old) < before.count(old) or after.count(new) > before.count(new)


def _stands_there(edit: Edit, typed: str) -> bool:
    """With 耳机 pinned to 蓝牙耳机, the query 蓝牙耳机盒 must not become 蓝牙蓝牙耳机盒."""
    fix = key_of(edit.replacement)
    if fix == key_of(typed[edit.start : edit.end]):
        return False
    found = phrases(tokenize(typed), len(fix))
    return any(key == fix and start <= edit.start and edit.end <= end for key, start, end in found)
