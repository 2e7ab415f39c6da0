"""A pinned correction as a suggestion: its edits, and the words that a check must find."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise

import regex

from sidecar.correct.suggestion import Edit, Suggestion, apply_edits
from sidecar.text import general
from sidecar.text.fold import normal
from sidecar.text.tokens import Script, pieces, tokenize

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}]+")


def pinned_suggestion(typed: str, fix: str, languages: tuple[str, ...]) -> Suggestion:
    """Words that the fix leaves alone stay as they were typed."""
    (old, starts), (new, ends) = _cut(typed), _cut(fix)
    edits, changed = [], []
    for action, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if action != "equal":
            edits.append(Edit(starts[i], starts[j], fix[ends[k] : ends[m]]))
            changed.append((ends[k], ends[m]))
    words = [
        fix[a:b] for a, b in _words(fix, languages) if any(a < end and start < b for start, end in changed)
    ]
    return Suggestion(
        apply_edits(typed, edits), 1.0, "pinned", tuple(edits), tuple(dict.fromkeys(words)), True
    )


def _cut(text: str) -> tuple[list[str], list[int]]:
    """The tokens and all between them, made comparable, and their bounds. A run of spaces is one piece."""
    found: list[str] = []
    bounds = [len(text) - len(text.lstrip())]
    for piece in pieces(text.strip()):
        if piece.isspace() and not found[-1]:
            bounds[-1] += len(piece)
        else:
            found.append(normal(piece))
            bounds.append(bounds[-1] + len(piece))
    return found, bounds


def _words(text: str, languages: tuple[str, ...]) -> Iterator[tuple[int, int]]:
    yield from ((token.start, token.end) for token in tokenize(text) if token.script > Script.HIRAGANA)
    for run in _UNSPACED.finditer(text):
        known = [each for each in languages if each in ("zh", "ja")]
        cuts = [0, *max((general.segment(run[0], each) for each in known), default=(0, (len(run[0]),)))[1]]
        # Lone characters in a row are a name that the lists lack. One alone would hide nothing: 林晓舟.
        kept = [
            cut for before, cut, after in zip(cuts, cuts[1:], cuts[2:], strict=False) if after - before > 2
        ]
        yield from ((run.start() + a, run.start() + b) for a, b in pairwise([0, *kept, cuts[-1]]))
