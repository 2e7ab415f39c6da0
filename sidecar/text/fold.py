"""Folding: the differences between spellings that do not make another word."""

import re
import unicodedata

import regex

_MARK = regex.compile(r"[\u0300-\u036f]")
_ALREADY_BARE = re.compile("[ -~ぁ-ゖァ-ヺー一-鿿]+")
_PLAIN = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "’": "'"})


def fold(text: str) -> str:
    """Set case and width aside: `ＶＰＮ` → `vpn`, `ﾊﾟｽ` → `パス`."""
    return unicodedata.normalize("NFKC", text).lower()


def normal(text: str) -> str:
    """`fold`, and with white space as single spaces between words."""
    return " ".join(fold(text).split())


def bare(text: str) -> str:
    """`fold`, and set accents aside too: `Café` → `cafe`. Voicing marks on kana stay."""
    if text.isascii() or _ALREADY_BARE.fullmatch(text):
        return text.lower()
    return unicodedata.normalize("NFC", _MARK.sub("", unicodedata.normalize("NFD", fold(text)))).translate(
        _PLAIN
    )


def encodable(text: str) -> str:
    """With `?` for each lone surrogate, which JSON can carry and UTF-8 cannot. Offsets hold."""
    return text.encode(errors="replace").decode()
