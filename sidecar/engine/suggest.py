"""The suggest section, shaped like a phrase suggester's so that clients read it as they are."""

from collections.abc import Sequence
from html import escape

import msgspec

from sidecar.correct.suggestion import Edit

NAME = "did_you_mean"

_Object = dict[str, msgspec.Raw]


class Option(msgspec.Struct):
    text: str
    highlighted: str
    score: float


class Entry(msgspec.Struct):
    text: str
    offset: int
    length: int
    options: list[Option]


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def highlighted(typed: str, edits: Sequence[Edit]) -> str:
    """It ends up in pages, so both the user's text and the documents' are escaped."""
    parts, done = [], 0
    for edit in edits:
        parts.append(escape(typed[done : edit.start]))
        if edit.replacement:
            parts.append(f"<em>{escape(edit.replacement)}</em>")
        done = edit.end
    return "".join([*parts, escape(typed[done:])])


def with_suggestions(reply: bytes | msgspec.Raw, entry: Entry, *, typed_keys: bool) -> bytes | None:
    """The reply's other values keep their bytes. None if the caller has a suggester of the same name."""
    top = msgspec.json.decode(reply, type=_Object)
    section = msgspec.json.decode(top.get("suggest", b"{}"), type=_Object)
    if any(key.rpartition("#")[2] == NAME for key in section):
        return None
    key = f"phrase#{NAME}" if typed_keys else NAME
    return msgspec.json.encode({**top, "suggest": {**section, key: [entry]}})
