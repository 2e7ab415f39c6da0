"""Numbers, their units, and sizes. No candidate may change one, whoever proposed it."""

from collections.abc import Sequence
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

import regex

from sidecar.correct.suggestion import Edit, apply_edits
from sidecar.text import chinese, english, general, japanese
from sidecar.text.fold import fold
from sidecar.text.tokens import CJK

_LETTER = rf"[\p{{L}}--[{CJK}]]"
_TERM = regex.compile(
    rf"(?P<digits>\d+(?:[.,]\d+)*|\p{{Nl}}(?<!〇)(?!{_LETTER}))|(?P<han>[{chinese.NUMERALS}]+)|(?P<word>{_LETTER}+)",
    regex.V1,
)
_ROMAN_OR_SIZE = regex.compile(r"[ivx]{2,}|(?!liv$)c?(?:xc|xl|l)x{0,3}(?:ix|iv|v?i{0,3})(?<=...)|x+[sl]")
_SYMBOL = rf"(?:{'|'.join(english.UNIT_SYMBOLS)}|[{_LETTER}--[aeiouy]]{{1,4}})(?!{_LETTER})"
_MEASURES = sorted([*chinese.UNITS, *japanese.UNITS], key=len, reverse=True)
_UNIT = regex.compile(
    rf"[\s-]*(?:(?P<symbol>{_SYMBOL})|(?P<name>(?:{'|'.join(english.UNITS)})(?:e?s)?(?!{_LETTER})"
    rf"|{'|'.join(_MEASURES)})|(?P<counter>[{chinese.COUNTERS}{japanese.COUNTERS}]))",
    regex.V1,
)
_NOT_A_NUMERAL_SIGN = regex.compile(r"\P{Nl}+")
_UNSPACED = regex.compile(f"[{CJK}]")


class _Rule(Enum):
    FIXED = "It neither goes nor comes, unless the other text spells out its sound."
    MENDABLE = "It never goes, but may be the fix for a misspelling: `sixten`, `5 gallan`."
    AMBIGUOUS = "It may be no quantity, so it may come, and may go for its like in sound or shape: 一经."


class _Quantity(NamedTuple):
    text: str
    rule: _Rule
    unit: str = ""


def changes_quantity(typed: str, edits: Sequence[Edit], languages: tuple[str, ...]) -> bool:
    """Whether the edits drop, alter, reorder or invent one."""
    meant = apply_edits(typed, edits)
    before, after = _quantities(typed, languages), _quantities(meant, languages)
    if before == after or (len(meant) < len(typed) and fold(typed).replace(" ", "") == fold(meant)):
        return False  # The second is a join: `some one` → `someone`.
    old = " ".join([typed[edit.start : edit.end] for edit in edits])
    new = " ".join([edit.replacement for edit in edits])
    left = [each.text for each in after]
    come: list[_Quantity] = []
    gone = False
    for quantity in before:
        if quantity.text in left:
            skipped = left.index(quantity.text)
            come += after[len(after) - len(left) :][:skipped]
            left = left[skipped + 1 :]
        elif not _was_no_quantity(quantity, new, languages):
            return True
        else:
            gone = True
    come += after[len(after) - len(left) :]
    return any((gone or each.rule is _Rule.FIXED) and not _is_said(each, old, languages) for each in come)


def touches_quantity(typed: str, meant: str, languages: tuple[str, ...]) -> bool:
    """Whether a quantity was mended or spelt out, which is too risky to do without asking."""
    return _quantities(typed, languages) != _quantities(meant, languages)


def _was_no_quantity(quantity: _Quantity, new: str, languages: tuple[str, ...]) -> bool:
    if quantity.rule is _Rule.AMBIGUOUS:
        others = [char for char in new.translate(chinese.SAME_NUMERAL) if char not in chinese.NUMERALS]
        sound = chinese.fuzzy(chinese.pinyin(quantity.text))
        return _is_said(quantity, "".join(others), languages) or any(
            char in chinese.lookalikes(quantity.text) or chinese.fuzzy(chinese.pinyin(char)) == sound
            for char in others
        )
    # `xi` may be pinyin, and `ten` romaji.
    is_spelt = quantity.text.isascii() and quantity.text.isalpha()
    return is_spelt and bool(_UNSPACED.search(new)) and _is_said(quantity, new, languages)


def _is_said(quantity: _Quantity, text: str, languages: tuple[str, ...]) -> bool:
    """Whether the text has the quantity's sound in other characters: 三 in `disanzhang`, 2000 in にせん."""
    number, _, unit = quantity
    if number in fold(text) or (number.isalpha() and (number + text).isascii()):
        return False
    syllables = [*map(chinese.pinyin, text)]
    if "zh" in languages and chinese.pinyin(number) in (
        syllables if number.isascii() else "".join(syllables)
    ):
        return True
    if "ja" not in languages:
        return False
    spoken = japanese.spoken(text)
    sounds = f"{japanese.sound_key(spoken)} {japanese.sound_key(text)} {japanese.sounds(spoken)}"
    keys = [japanese.sounds(number + unit), japanese.sound_key(japanese.spoken(number + unit))]
    keys += [
        first + second for first in japanese.readings(number) for second in japanese.readings(unit) if unit
    ]
    return any(key in sounds for key in keys if len(key) > 1)


@lru_cache(maxsize=64)
def _quantities(text: str, languages: tuple[str, ...]) -> list[_Quantity]:
    # Ⅴ is folded last, since it would no longer be told from a letter.
    text = _NOT_A_NUMERAL_SIGN.sub(lambda found: fold(found[0]), text).translate(chinese.SAME_NUMERAL)
    quantities = []
    for found in _TERM.finditer(text):
        number, rule = fold(found[0]), _Rule.FIXED
        if found["word"] and not _ROMAN_OR_SIZE.fullmatch(number):
            if number not in general.number_words(languages):
                continue
            rule = _Rule.MENDABLE
        unit = _UNIT.match(text, found.end())
        is_lone = found["han"] and len(number) == 1 and not text.endswith("第", 0, found.start())
        # 一 before a counter is often part of a word: 一只 for 一直.
        if is_lone and (not unit or (number == "一" and unit["counter"])):
            rule, unit = _Rule.AMBIGUOUS, None
        name = (unit["name"] or unit["counter"] or "") if unit else ""
        quantities.append(_Quantity(number, rule, name))
        if name:
            quantities.append(_Quantity("".join(map(chinese.common_form, name)), _Rule.MENDABLE))
        elif unit:
            quantities.append(_Quantity(unit["symbol"], _Rule.FIXED))
    return quantities
