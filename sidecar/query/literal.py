"""Whether the caller got a word back, letter for letter.

A hit alone proves nothing: `universe` matches `university` by its stem, `裁员` matches `裁剪 员工` by its
characters, and under OR any word rides along with a visible one. The plugin's twin is Literal.java.
"""

from collections.abc import Iterator

import regex

from sidecar.cluster.connection import Json
from sidecar.text.fold import normal
from sidecar.text.markup import without_markup
from sidecar.text.scripts import UNBOUNDED

INNER_HITS = "didyoumean"
"""The start of the names of the inner hits that checks ask for. The caller's own are no evidence."""

_IN_WORD = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNBOUNDED}]]"
_INSIDE_A_WORD = regex.compile(rf"(?V1)(?<={_IN_WORD})(?={_IN_WORD})")


def holds(text: str, word: str) -> bool:
    """`word` is normal already. `usb` is in `USB风扇`, and `sheet` is not in `sheets`."""
    if _stands_in(normal(text), word):
        return True
    # The field may be HTML, which the analyzer has stripped.
    return ("&" in text or "<" in text) and _stands_in(normal(without_markup(text)), word)


def _stands_in(text: str, word: str) -> bool:
    start = text.find(word)
    while start >= 0:
        if not (_INSIDE_A_WORD.match(text, start) or _INSIDE_A_WORD.match(text, start + len(word))):
            return True
        start = text.find(word, start + 1)
    return False


def pages(reply: Json) -> Iterator[list[Json]]:
    """The list of hits in the reply to a check, and each list of inner hits."""
    hits = reply["hits"]["hits"]
    yield hits
    for hit in hits:
        for name, inner in hit.get("inner_hits", {}).items():
            if name.startswith(INNER_HITS):
                yield from pages(inner)


def texts_in(reply: Json) -> Iterator[str]:
    return (text for page in pages(reply) for hit in page for text in _strings(hit.get("fields")))


def holding(reply: Json, word: str) -> str | None:
    """A text in the reply that holds the word. Any hit holds the empty word."""
    texts = texts_in(reply)
    if not word:
        return next(texts, "") if reply["hits"]["hits"] else None
    return next((text for text in texts if holds(text, word)), None)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
