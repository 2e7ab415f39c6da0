"""What must stay as typed: how far each token that is shaped like a code may change."""

from collections.abc import Iterator
from enum import IntEnum

import regex

from sidecar.correct.suggestion import Codes
from sidecar.text.scripts import LETTER
from sidecar.text.tokens import Span

_WORD = rf"(?:{LETTER}|[\u0300-\u036f])+"
_CHUNK = regex.compile(
    rf"[a-zA-Z]+://\S+|(?<!\S)(?:--?|[/.$@]){_WORD}(?:[-/.]{_WORD})*|{_WORD}(?:(?:[-－.．@\\'’]|::){_WORD})*[+#＋＃]*",
    regex.V1,
)
_SYNTAX = regex.compile(r"[@\\:/$+#＋＃]|^[-.]")
_NAME = regex.compile(r"[_＿]|\D[.．]|[.．]\D")
_MIXED = regex.compile(r"[-－]|\p{Ll}\p{Lu}")
_DIGIT = regex.compile(r"\d")
_CAPITALS = regex.compile(r"(?<![^-－])\p{Lu}{2,6}(?![^-－])")


class Protection(IntEnum):
    """From the least. Width may always change."""

    NONE = 0
    MENDABLE = 1
    """It is mended like any word, but the fix is only ever suggested, and not under the strict policy."""
    RESPACEABLE = 2
    """It may gain or lose a space or a hyphen."""
    FIXED = 3


def protected_spans(text: str, codes: Codes = Codes.KEEP) -> Iterator[tuple[Span, Protection]]:
    """Where they overlap, the later one is the stricter."""
    chunks = list(_CHUNK.finditer(text))
    caps_lock = sum(chunk[0].isupper() and chunk[0].isalpha() for chunk in chunks) > 1 and text.isupper()
    for chunk in chunks:
        is_name, has_digit = _NAME.search(chunk[0]), _DIGIT.search(chunk[0])
        if _SYNTAX.search(chunk[0]) or (is_name and codes is Codes.KEEP):
            yield chunk.span(), Protection.FIXED
            continue
        if is_name or has_digit:
            yield chunk.span(), Protection.MENDABLE if codes is Codes.SUGGEST else Protection.RESPACEABLE
        elif _MIXED.search(chunk[0]):
            yield chunk.span(), Protection.MENDABLE
        for capitals in () if caps_lock else _CAPITALS.finditer(chunk[0]):
            span = chunk.start() + capitals.start(), chunk.start() + capitals.end()
            yield span, Protection.RESPACEABLE if has_digit else Protection.FIXED
