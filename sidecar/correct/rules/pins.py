"""A pinned correction as a suggestion: its edits, and the words that a check must find."""

from difflib import SequenceMatcher

from sidecar.correct.suggestion import Edit, Suggestion, apply_edits
from sidecar.languages import Languages
from sidecar.text.fold import normal
from sidecar.text.tokens import Span, pieces, tokenize, touching
from sidecar.text.words import words_holding


def pinned_suggestion(typed: str, fix: str, languages: Languages) -> Suggestion:
    """Words that the fix leaves alone stay as they were typed."""
    (old, starts), (new, ends) = _cut(typed), _cut(fix)
    edits, changed = [], []
    for action, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if action != "equal":
            edits.append(Edit(starts[i], starts[j], fix[ends[k] : ends[m]]))
            changed.append((ends[k], ends[m]))
    return Suggestion(
        apply_edits(typed, edits), 1.0, "pinned", tuple(edits), _words(fix, changed, languages), True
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


def _words(fix: str, changes: list[Span], languages: Languages) -> tuple[str, ...]:
    tokens = tokenize(fix)
    changed = {
        i for i, t in enumerate(tokens) if any(t.start < end and start < t.end for start, end in changes)
    }
    words = languages.words(tokens)
    # No document says which characters belong together, so only those do that are left over from words.
    lone = {word.start for word in words if len(word) == 1 and not tokens[word.start].script.is_word}
    joined = [touches and {i - 1, i} <= lone for i, touches in enumerate(touching(tokens))]
    return tuple(dict.fromkeys(words_holding(changed, tokens, words, joined)))
