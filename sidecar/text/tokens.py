"""Tokens, cut as the engines' standard tokenizer cuts them, so that a snapshot can foresee hits."""

from typing import NamedTuple

import regex

from sidecar.text.scripts import LETTER, Script

_LETTERS = rf"{LETTER}(?:{LETTER}|[\u0300-\u1dff&&\p{{M}}])*"
_JOINER = r"(?:(?<=\p{L})[.'’](?=\p{L})|(?<=\d)[.,](?=\d))"
_PATTERNS = {
    Script.HAN: r"\p{Han}",
    Script.HIRAGANA: r"\p{Hiragana}[\u3099\u309a]?",
    Script.KATAKANA: r"[\p{Katakana}ーｰ][\p{Katakana}ーｰﾞﾟ\u3099\u309a]*",
    Script.HANGUL: rf"[\p{{Hangul}}&&\p{{L}}]++(?!{_JOINER}?{LETTER})",
    Script.LATIN: rf"{_LETTERS}(?:{_JOINER}{_LETTERS})*",
}
_SCRIPT_OF_GROUP: dict[int | None, Script] = dict(enumerate(_PATTERNS, 1))
_TOKEN = regex.compile("|".join(f"({pattern})" for pattern in _PATTERNS.values()), regex.V1)
_PIECE = regex.compile("|".join([*_PATTERNS.values(), "."]), regex.V1 | regex.DOTALL)


Span = tuple[int, int]


class Token(NamedTuple):
    text: str
    start: int
    end: int
    script: Script


def tokenize(text: str) -> list[Token]:
    return [
        Token(found[0], *found.span(), _SCRIPT_OF_GROUP[found.lastindex]) for found in _TOKEN.finditer(text)
    ]


def pieces(text: str) -> list[str]:
    """The tokens and every character between them, as bare strings: the quick way through a corpus."""
    return _PIECE.findall(text)


def script_of(piece: str) -> Script | None:
    """None if the piece is no token."""
    found = _TOKEN.match(piece)
    return _SCRIPT_OF_GROUP[found.lastindex] if found else None


def touching(tokens: list[Token]) -> list[bool]:
    """By token, whether it follows the one before with nothing between."""
    return [i > 0 and tokens[i - 1].end == token.start for i, token in enumerate(tokens)]
