"""The suggest section, shaped like a phrase suggester's so that clients read it as they are."""

from collections.abc import Sequence
from html import escape

import msgspec

from sidecar.correct.suggestion import Edit

CHECK_TAG = "didyoumean-check"
"""The statistics group and X-Opaque-Id by which a check is told from a user's search in a slow log."""

_Object = dict[str, msgspec.Raw]


class SuggestOption(msgspec.Struct):
    text: str
    highlighted: str
    score: float


class SuggestEntry(msgspec.Struct):
    text: str
    offset: int
    length: int
    options: list[SuggestOption]


class _OwnEntry(msgspec.Struct):
    options: list[msgspec.Raw]


class _Reply(msgspec.Struct):
    suggest: dict[str, list[_OwnEntry]] = {}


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


def has_options(reply: bytes | msgspec.Raw, name: str) -> bool:
    """Whether the caller's own suggester of this name returned any option."""
    section = msgspec.json.decode(reply, type=_Reply).suggest
    return any(entry.options for key in section if _name(key) == name for entry in section[key])


def with_suggestions(
    reply: bytes | msgspec.Raw, names: Sequence[str], entry: SuggestEntry, *, typed_keys: bool
) -> bytes:
    """The entry under each of the names. The reply's other values keep their bytes."""
    top = msgspec.json.decode(reply, type=_Object)
    section = msgspec.json.decode(top.get("suggest", b"{}"), type=_Object)
    others = {key: value for key, value in section.items() if _name(key) not in names}
    added = {f"phrase#{name}" if typed_keys else name: [entry] for name in names}
    return msgspec.json.encode({**top, "suggest": others | added})


def _name(key: str) -> str:
    return key.rpartition("#")[2]
