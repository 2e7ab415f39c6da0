"""Tokens, cut as the engines' standard tokenizer cuts them, so that a snapshot can foresee hits.

A Han or hiragana character is a token by itself. A run of katakana is one token, like a Latin word.
"""

from enum import IntEnum
from typing import NamedTuple

import regex


class Script(IntEnum):
    HAN = 1
    HIRAGANA = 2
    KATAKANA = 3
    LATIN = 4
    """With digits, and any other alphabet that puts spaces between words."""


CJK = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰﾞﾟ"
LETTER = rf"[[\p{{L}}\p{{Nd}}\p{{Nl}}_]--[{CJK}]]"
_LETTERS = rf"{LETTER}(?:{LETTER}|[\u0300-\u1dff&&\p{{M}}])*"
_JOINER = r"(?:(?<=\p{L})[.'’](?=\p{L})|(?<=\d)[.,](?=\d))"
_SCRIPTS = [
    r"\p{Han}",
    r"\p{Hiragana}[\u3099\u309a]?",
    r"[\p{Katakana}ーｰ][\p{Katakana}ーｰﾞﾟ\u3099\u309a]*",
    rf"{_LETTERS}(?:{_JOINER}{_LETTERS})*",
]
_TOKEN = regex.compile("|".join(f"({script})" for script in _SCRIPTS), regex.V1)
_PIECE = regex.compile("|".join([*_SCRIPTS, "."]), regex.V1 | regex.DOTALL)


class Token(NamedTuple):
    text: str
    start: int
    end: int
    script: int


def tokenize(text: str) -> list[Token]:
    return [Token(found[0], *found.span(), found.lastindex or 0) for found in _TOKEN.finditer(text)]


def pieces(text: str) -> list[str]:
    """The tokens and every character between them, as bare strings: the quick way through a corpus."""
    return _PIECE.findall(text)


def script_of(piece: str) -> int:
    """A piece's `Script`, or 0 if it is no token."""
    found = _TOKEN.match(piece)
    return found.lastindex or 0 if found else 0
