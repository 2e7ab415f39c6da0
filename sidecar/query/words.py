"""The plain words of a clause's text, for the corrector, and the way back from its edits to that text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from sidecar.correct.suggestion import Edit, Suggestion, apply_edits
from sidecar.query.syntax import Dialect, WordSpan, escape, parse

_CHARACTER = re.compile(r"\\?(.)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class PlainWords:
    """`title:"desk lmap" NOT oak` has the words `desk lmap`."""

    typed: str
    spans: Sequence[WordSpan]
    """All for one field."""
    dialect: Dialect | None = None

    @property
    def plain(self) -> str:
        parts = (self.typed[span.start : span.end] for span in self.spans)
        return " ".join(_CHARACTER.sub(r"\1", part) if self.dialect else part for part in parts)

    def swapped_for(self, words: str) -> str:
        """`typed` with other words in each span. Its syntax stays, since that may hold an access rule."""
        if not self.dialect:
            return words
        edits = []
        for span in self.spans:
            text = escape(words, self.dialect, quoted=span.quoted, starts_term=True)
            edits.append(Edit(span.start, span.end, f"({text})" if span.bound and " " in text else text))
        return apply_edits(self.typed, edits)

    def put_back(self, suggestion: Suggestion) -> Suggestion | None:
        """A suggestion for `plain` as one for `typed`. None if it would disturb the syntax."""
        edits = self._escaped(suggestion.edits, self.dialect) if self.dialect else suggestion.edits
        if not edits:
            return None
        text = apply_edits(self.typed, edits)
        if self.dialect:
            parsed = parse(text, self.dialect)
            spans = [span for span in parsed.spans if span.field == self.spans[0].field]
            same_words = PlainWords(text, spans, self.dialect).plain.split() == suggestion.text.split()
            if not same_words or parsed.rest != parse(self.typed, self.dialect).rest:
                return None
        return replace(suggestion, text=text, edits=edits)

    def _escaped(self, edits: Sequence[Edit], dialect: Dialect) -> tuple[Edit, ...]:
        # For each gap between the characters of `plain`: its span, and its offset in `typed`.
        gaps = [
            (span, offset)
            for span in self.spans
            for offset in [
                *(c.start() for c in _CHARACTER.finditer(self.typed, span.start, span.end)),
                span.end,
            ]
        ]
        if any(gaps[edit.start][0] != gaps[edit.end][0] for edit in edits):
            return ()
        result: list[Edit] = []
        for span, group in groupby(edits, lambda edit: gaps[edit.start][0]):
            moved = []
            for edit in group:
                start, end = gaps[edit.start][1], gaps[edit.end][1]
                starts_term = start == span.start or self.typed[start - 1].isspace()
                text = escape(edit.replacement, dialect, quoted=span.quoted, starts_term=starts_term)
                moved.append(Edit(start, end, text))
            if span.bound and any(character.isspace() for edit in moved for character in edit.replacement):
                # title:coffeegrinder → title:(coffee grinder), or the second word would leave the field.
                fixed = apply_edits(self.typed[: span.end], moved)[span.start :]
                moved = [Edit(span.start, span.end, f"({fixed})")]
            result += moved
        return tuple(result)
