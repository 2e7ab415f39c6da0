"""Words and their readings, from Sudachi."""

import threading
from functools import cache, lru_cache
from typing import Any, NamedTuple

from sidecar.languages.japanese.kana import sound_key
from sidecar.text.fold import encodable

_DIGITS = ["", "いち", "に", "さん", "よん", "ご", "ろく", "なな", "はち", "きゅう"]
_PLACES = ["", "じゅう", "ひゃく", "せん"]


class Word(NamedTuple):
    text: str
    reading: str
    parts: list[Word]
    """Its parts, if it is a compound."""


@cache
def _dictionary() -> Any:
    import sudachipy

    return sudachipy.Dictionary()


@lru_cache(maxsize=64)
def _tokenizer(thread: int) -> tuple[Any, Any]:
    """Two threads cannot share one."""
    from sudachipy import SplitMode

    return _dictionary().tokenizer(), SplitMode.A


def words(text: str) -> list[Word]:
    """The words of a short text, each with its likeliest reading. Punctuation has an empty one."""
    tokenizer, shortest = _tokenizer(threading.get_ident())
    return [
        _word(each, [_word(part, []) for part in each.split(shortest)])
        for each in tokenizer.tokenize(encodable(text))
    ]


def _word(morpheme: Any, parts: list[Word]) -> Word:
    if (text := morpheme.surface()).isdecimal():
        return Word(text, number(text), parts)
    return Word(text, morpheme.reading_form() if text.isalpha() or any(map(str.isalnum, text)) else "", parts)


def spoken(text: str) -> str:
    """The likeliest reading of a short text."""
    return "".join([word.reading for word in words(text)])


def number(digits: str) -> str:
    """2000 → にせん"""
    if len(digits) > len(_PLACES) or not int(digits):
        return digits
    places = reversed([*zip(map(int, reversed(digits)), _PLACES, strict=False)])
    return "".join(
        ("" if digit == 1 and place else _DIGITS[digit]) + place for digit, place in places if digit
    )


@lru_cache(maxsize=1 << 16)
def readings(word: str) -> tuple[str, ...]:
    """The sound keys of every reading that the dictionary has for `word`: none, if it is no word."""
    return tuple(
        dict.fromkeys(sound_key(entry.reading_form()) for entry in _dictionary().lookup(encodable(word)))
    )


@lru_cache(maxsize=1 << 16)
def normal_forms(word: str) -> tuple[str, ...]:
    """The dictionary's own spelling of it: 申し込み for 申込み, and プリンター for プリンタ and `printer`."""
    return tuple(
        dict.fromkeys(entry.normalized_form() for entry in _dictionary().lookup(encodable(word.lower())))
    )
