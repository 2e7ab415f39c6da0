"""Find listed terms in a text, at the same cost for any number of terms."""

import math
import re
import time
import unicodedata
from collections.abc import Iterable, Iterator

from sidecar.text.fold import fold, normal
from sidecar.text.scripts import Script
from sidecar.text.tokens import Span, Token, tokenize

_KANA = re.compile(r".[ﾞﾟ\u3099\u309a]?")
_OWN_KEY = re.compile(r"\w+(?: \w+)*|[\u4e00-\u9fff]+", re.ASCII)


def _units(tokens: list[Token]) -> Iterator[Token]:
    """Latin words and single CJK characters, folded: a term can stand inside a run of katakana."""
    for token in tokens:
        if token.script is Script.KATAKANA:
            for kana in _KANA.finditer(token.text):
                yield Token(fold(kana[0]), token.start + kana.start(), token.start + kana.end(), token.script)
        else:
            yield Token(fold(token.text), token.start, token.end, token.script)


def _growing(units: list[Token]) -> Iterator[tuple[str, int]]:
    """The key of the first unit, of the first two and so on, each with its end."""
    key, spaced = "", False
    for unit in units:
        latin = unit.script.is_spaced
        key, spaced = f"{key} {unit.text}" if spaced and latin else key + unit.text, latin
        yield key, unit.end


def _has_usual_width(text: str) -> bool:
    return unicodedata.is_normalized("NFKC", text)


def key_of(term: str) -> str:
    """Punctuation aside too, as the engines see it: `My-Service` → `my service`."""
    if _OWN_KEY.fullmatch(term):
        return term.lower()
    return max(_growing(list(_units(tokenize(term)))), default=("", 0))[0]


def phrases(tokens: list[Token], longest: int) -> Iterator[tuple[str, int, int]]:
    """The key, start and end of each run of words whose key has at most `longest` characters."""
    units = list(_units(tokens))
    for i, first in enumerate(units):
        for key, end in _growing(units[i : i + longest]):
            if len(key) > longest:
                break
            yield key, first.start, end


class Terms:
    """One thread may change it while others match. It holds nothing for the garbage collector to visit."""

    def __init__(self, terms: Iterable[str] = ()) -> None:
        self.longest = 0
        self._until: dict[str, float] = {}
        self._spellings: dict[str, dict[str, float]] = {}
        """Only for keys that punctuated terms may share: removing `C#` must leave `C++`."""
        self._widths: dict[str, str] = {}
        """By key, the terms that are listed in an unusual width: `ｖｐｎ`, `ﾊﾟｽ`."""
        for term in terms:
            self.put(term, math.inf)

    def put(self, term: str, until: float) -> None:
        """An `until` of 0 removes the term."""
        key, name = key_of(term), normal(term)
        if until and not _has_usual_width(term):
            self._widths[key] = term.lower()
        else:
            self._widths.pop(key, None)
        if key != name or key in self._spellings:
            spellings = self._spellings.setdefault(key, {key: self._until.get(key, 0)})
            spellings[name] = until
            if not (until := max(spellings.values())):
                del self._spellings[key]
        if until:
            self._until[key] = until
            self.longest = max(self.longest, len(key))
        else:
            self._until.pop(key, None)

    def spans(self, tokens: list[Token]) -> Iterator[tuple[int, int]]:
        if self._until:
            for key, start, end in phrases(tokens, self.longest):
                if (until := self._until.get(key)) and until > time.time():
                    yield start, end

    def found_in(self, text: str) -> Iterator[tuple[str, Span]]:
        """As `spans`, with each term as it is listed, case and width aside."""
        for start, end in self.spans(tokenize(text)) if self._until else ():
            key = key_of(text[start:end])
            for term, until in list(self._spellings.get(key, {key: math.inf}).items()):
                if until > time.time():
                    yield term, (start, end)

    def resized(self, typed: str, suggested: str) -> Iterator[str]:
        """The terms that were typed in the width that they are listed in, and are suggested in another."""
        if self._until and not (_has_usual_width(typed) and _has_usual_width(suggested)):
            for term, (start, end) in self.found_in(typed):
                written = typed[start:end].lower()
                listed = self._widths.get(key_of(term))
                is_as_listed = written in listed if listed else _has_usual_width(written)
                if is_as_listed and written not in suggested.lower() and fold(written) in fold(suggested):
                    yield term


class Whitelist:
    """These terms, and those of `lists`, which their owner may go on changing."""

    def __init__(self, terms: Iterable[str] = (), lists: Iterable[Terms] = ()) -> None:
        self._lists = [Terms(terms), *lists]

    def spans(self, tokens: list[Token]) -> list[Span]:
        return [span for terms in self._lists for span in terms.spans(tokens)]
