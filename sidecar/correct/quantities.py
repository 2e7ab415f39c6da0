"""Numbers, their units, and sizes. No candidate may change one, whoever proposed it."""

from collections.abc import Sequence
from enum import Enum
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from sidecar.correct.propose.words import STRAY_DIGIT
from sidecar.correct.suggestion import Edit, apply_edits
from sidecar.languages import Languages
from sidecar.text.fold import fold
from sidecar.text.scripts import UNSPACED

_LETTER = rf"[\p{{L}}--[{UNSPACED}]]"
_ROMAN_OR_SIZE = regex.compile(r"[ivx]{2,}|(?!liv$)c?(?:xc|xl|l)x{0,3}(?:ix|iv|v?i{0,3})(?<=...)|x+[sl]")
_NOT_A_NUMERAL_SIGN = regex.compile(r"\P{Nl}+")
_DIGITS = regex.compile(r"\d+")
_UNSPACED = regex.compile(f"[{UNSPACED}]")


class _Rule(Enum):
    FIXED = "It neither goes nor comes, unless the other text spells out its sound."
    MENDABLE = "It never goes, but may be the fix for a misspelling: `sixten`, `5 gallan`."
    AMBIGUOUS = "It may be no quantity, so it may come, and may go for its like in sound or shape: 一经."


class _Quantity(NamedTuple):
    text: str
    rule: _Rule
    unit: str = ""


class _Reader:
    """Numerals and units are those of all languages, and number words those of the index's own."""

    def __init__(self, languages: Languages) -> None:
        numerals, variants, self._prefixes, idiomatic, symbols, units, counters = zip(
            *(each.numbers for each in languages.all), strict=True
        )
        self.numerals, self._idiomatic = "".join(numerals), "".join(idiomatic)
        self.variants = {old: new for each in variants for old, new in each.items()}
        self._words = {word for each in languages.own for word in each.number_words()}
        digits = rf"\d+(?:[.,]\d+)*|\p{{Nl}}(?<![{self.numerals}])(?!{_LETTER})"
        self._number = regex.compile(rf"(?V1){digits}|(?P<numerals>[{self.numerals}]+)|(?P<word>{_LETTER}+)")
        symbol = "|".join([*(one for each in symbols for one in each), rf"[{_LETTER}--[aeiouy]]{{1,4}}"])
        name = "|".join(sorted([one for each in units for one in each], key=len, reverse=True)).translate(
            self.variants
        )
        counter = "".join(counters).translate(self.variants)
        self._unit = regex.compile(
            rf"(?V1)[\s-]*(?:(?P<symbol>{symbol})(?!{_LETTER})|(?P<name>{name}|(?P<counter>[{counter}])))"
        )
        self.quantities = lru_cache(maxsize=64)(self._quantities)

    def _quantities(self, text: str) -> list[_Quantity]:
        # Ⅴ is folded last, since it would no longer be told from a letter.
        text, found = _NOT_A_NUMERAL_SIGN.sub(lambda run: fold(run[0]), text).translate(self.variants), []
        for each in self._number.finditer(text):
            number, rule = fold(each[0]), _Rule.FIXED
            if each["word"] and not _ROMAN_OR_SIZE.fullmatch(number):
                if number not in self._words:
                    continue
                rule = _Rule.MENDABLE
            unit = self._unit.match(text, each.end())
            is_ordinal = each.start() > 0 and text[each.start() - 1] in self._prefixes
            is_idiom = not unit or (number in self._idiomatic and unit["counter"])
            if each["numerals"] and len(number) == 1 and is_idiom and not is_ordinal:
                rule, unit = _Rule.AMBIGUOUS, None
            found.append(_Quantity(number, rule, (unit and unit["name"]) or ""))
            if unit:
                found.append(
                    _Quantity(unit["name"] or unit["symbol"], _Rule.MENDABLE if unit["name"] else _Rule.FIXED)
                )
        return found


_reader = cache(_Reader)


def changes_quantity(typed: str, edits: Sequence[Edit], languages: Languages) -> bool:
    """Whether the edits drop, alter, reorder or invent one."""
    meant = apply_edits(typed, edits)
    before, after = map(_reader(languages).quantities, (typed, meant))
    if before == after:
        return False
    if len(meant) < len(typed) and _unspaced(typed) == _unspaced(meant):  # `some one` → `someone`
        return _DIGITS.findall(fold(typed)) != _DIGITS.findall(fold(meant))
    for edit in edits:
        if edit.replacement.isalpha() and STRAY_DIGIT.fullmatch(typed[edit.start : edit.end]):
            before = _reader(languages).quantities(
                typed.replace(typed[edit.start : edit.end], edit.replacement)
            )
    old = " ".join([typed[edit.start : edit.end] for edit in edits])
    new = " ".join([edit.replacement for edit in edits])
    come: list[_Quantity] = []
    gone = False
    for quantity in before:
        if quantity.text in (texts := [each.text for each in after]):
            place = texts.index(quantity.text)
            come, after = come + after[:place], after[place + 1 :]
        elif _was_no_quantity(quantity, new, languages):
            gone = True
        else:
            return True
    return any(
        (gone or each.rule is _Rule.FIXED) and not _is_said(each, old, languages) for each in come + after
    )


def _unspaced(text: str) -> str:
    return fold(text).replace(" ", "").replace("-", "")


def touches_quantity(typed: str, meant: str, languages: Languages) -> bool:
    """Whether a quantity was mended or spelt out, which is too risky to do without asking."""
    return _reader(languages).quantities(typed) != _reader(languages).quantities(meant)


def _was_no_quantity(quantity: _Quantity, new: str, languages: Languages) -> bool:
    if quantity.rule is _Rule.AMBIGUOUS:
        reader = _reader(languages)
        others = "".join([char for char in new.translate(reader.variants) if char not in reader.numerals])
        return _is_said(quantity, others, languages) or any(
            each.resembles(quantity.text, char) for each in languages.all for char in others
        )
    # `xi` may be pinyin, and `ten` romaji.
    is_spelt = quantity.text.isascii() and quantity.text.isalpha()
    return is_spelt and bool(_UNSPACED.search(new)) and _is_said(quantity, new, languages)


def _is_said(quantity: _Quantity, text: str, languages: Languages) -> bool:
    """Whether the text has the quantity's sound in other characters: 三 in `disanzhang`, 2000 in にせん."""
    number, _, unit = quantity
    if number in fold(text) or (number.isalpha() and (number + text).isascii()):
        return False
    return any(each.says(text, number, unit) for each in languages.own)
