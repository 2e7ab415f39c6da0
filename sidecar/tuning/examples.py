"""Labelled queries as the ranker sees them."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sidecar.correct.corrector import Corrector
from sidecar.correct.rank import row_of
from sidecar.correct.rules import Rules
from sidecar.correct.suggestion import Codes
from sidecar.languages.language import Language
from sidecar.text.fold import fold
from sidecar.text.tokens import tokenize
from sidecar.tuning.labels import Label, Source


class Example(NamedTuple):
    """A query that finds nothing. All the arrays are by candidate."""

    measures: NDArray[np.float32]
    answers: Sequence[str]
    """Candidates that differ only in case, spacing or stem have the same one."""
    label: Label | None = None
    """None for a query of the site's that nobody has said anything of."""
    allowed: Sequence[bool] = ()
    """Whether the label lets it be the one that was meant."""
    may_be_silent: bool = False


def example(corrector: Corrector, typed: str, label: Label | None = None) -> Example | None:
    """The lists are left out, since a blocked fix must be a candidate to teach anything."""
    found = corrector.correction(typed, rules=Rules(codes=Codes.SUGGEST)).candidates
    if not found and (label is None or corrector.has_hits(typed)):
        return None
    corpus = corrector.corpus
    key = cache(partial(answer_key, language=corpus.languages.first, stems=corpus.facts.analysis.stems))
    plain = Example(np.array([row_of(each.measures) for _, each in found]), [each.key for each, _ in found])
    if label is None:
        return plain

    def among(texts: Sequence[str]) -> list[bool]:
        return [key(each.text) in map(key, texts) for each, _ in found]

    if not label.right:
        wrong = among(label.wrong)
        return (
            plain._replace(label=label, allowed=[not each for each in wrong], may_be_silent=True)
            if any(wrong)
            else None
        )
    right = among([each for each in label.right if each != typed])
    if not any(right) and label.source in (Source.VERDICTS, Source.FEEDBACK):
        return None  # It was offered for a search of another kind, or the documents have changed since.
    return plain._replace(label=label, allowed=right, may_be_silent=not any(right) or label.is_as_meant)


def answer_key(text: str, language: Language, stems: bool) -> str:
    """Width, case, spacing, punctuation and, where the index stems, stems and stop words aside."""
    words = [token.text for token in tokenize(fold(text))]
    return "".join(
        [language.stem(word) for word in words if word not in language.stop_words] if stems else words
    )
