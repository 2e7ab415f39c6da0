"""Which premises an answer rests on. Each costs a search, so only those that can change it count."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from sidecar.corpus.documents import IGNORED
from sidecar.corpus.ngrams import longest_ngrams
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.candidate import Candidate
from sidecar.correct.decide import Decision, odds_of
from sidecar.correct.evidence import NO_EDGE, evidence_for
from sidecar.correct.features import Comparison, Features
from sidecar.correct.lattice import Lattice, Path
from sidecar.correct.rank import logit
from sidecar.correct.visibility import Premise, Visibility
from sidecar.text import general
from sidecar.text.tokens import Script

_NOTICEABLE = 0.015
"""The least change in a score that is worth a search."""
_EVERYDAY_CHARACTER = -9.5
"""Any index has a character with this log-probability, or scores as if it had."""


class TypedPhrases:
    """The stretches of typed tokens that some document has in a row. Each speaks for the query as typed."""

    def __init__(self, snapshot: Snapshot, lattice: Lattice, typed: Path, visibility: Visibility) -> None:
        self._snapshot, self._lattice, self._visibility = snapshot, lattice, visibility
        self._entries = [arc.entry for arc in typed]

    @cached_property
    def _stretches(self) -> list[range]:
        snapshot, entries = self._snapshot, self._entries
        lengths = longest_ngrams(snapshot.ngrams, np.array(entries, np.int32)).tolist()
        ends = [snapshot.holds(entry) and snapshot.documents.term[entry] != IGNORED for entry in entries]
        return [
            range(i, j)
            for i, length in enumerate(lengths)
            for j in range(i + 1, i + length + 1)
            if ends[i] and ends[j - 1] and (j > i + 1 or not self._is_everyday(i))
        ]

    @cached_property
    def hidden(self) -> list[range]:
        if self._visibility.sees_no_typed_word:
            return [range(i, i + 1) for i, entry in enumerate(self._entries) if self._snapshot.holds(entry)]
        failed = self._visibility.failed
        return [each for each in self._stretches if self.premise(each).key in failed] if failed else []

    @cached_property
    def assumed(self) -> list[range]:
        """Those that are not known to be hidden."""
        return [each for each in self._stretches if not any(_inside(part, each) for part in self.hidden)]

    def premise(self, stretch: range) -> Premise:
        tokens = self._lattice.tokens
        return Premise(self._lattice.text[tokens[stretch[0]].start : tokens[stretch[-1]].end], in_a_row=True)

    def around(self, edits: Path) -> tuple[range, ...]:
        """The assumed stretches that the edits break."""
        tokens = self._lattice.tokens
        return tuple(
            each
            for each in self.assumed
            if any(arc.start < tokens[each[-1]].end and tokens[each[0]].start < arc.end for arc in edits)
        )

    def testable(self, stretches: Sequence[range], words: Sequence[range]) -> list[range]:
        """Not those that only the query log has, nor those that the index's analyzer cannot look for."""
        snapshot, cuts = self._snapshot, {cut for word in words for cut in (word.start, word.stop)}
        found = [
            each
            for each in stretches
            if (not snapshot.facts.analysis.joins_characters or self._is_searchable(each, cuts))
            and (
                snapshot.facts.tokens == len(snapshot.documents.tokens)
                or evidence_for(snapshot.documents, self._entries[each.start : each.stop]).edges != NO_EDGE
            )
        ]
        if self._visibility.failed:
            return found
        # Most callers see everything, and who sees a phrase sees its parts.
        return [each for each in found if not any(each != other and _inside(each, other) for other in found)]

    def _is_searchable(self, stretch: range, cuts: set[int]) -> bool:
        lone = len(stretch) == 1 and self._lattice.tokens[stretch.start].script <= Script.HIRAGANA
        return not lone and {stretch.start, stretch.stop} <= cuts

    def _is_everyday(self, i: int) -> bool:
        token, languages = self._lattice.tokens[i], self._snapshot.facts.languages
        return (
            token.script <= Script.HIRAGANA
            and general.token_log_probability(token.text, token.script, languages) > _EVERYDAY_CHARACTER
        )


def premises_of(
    found: list[tuple[Candidate, Features]],
    decisions: list[Decision],
    least: float,
    phrases: TypedPhrases,
    comparison: Callable[[], Comparison],
) -> Iterator[Premise]:
    """Besides those of the candidates that are shown. `least` is the score that a first suggestion needs."""
    shown = [each.candidate for each in decisions if not each.objection]
    odds = [odds_of(logit(features)) for _, features in found]
    total, enough = 1 + sum(odds), least / (1 - least)
    contested = bool(shown) or total - 1 >= enough
    stretches: list[range] = []
    for (candidate, features), own in zip(found, odds, strict=True):
        # A rival takes its share from the others only if the caller can see it.
        if contested and own / total > _NOTICEABLE and candidate not in shown:
            yield from () if candidate.answer in [each.answer for each in shown] else candidate.premises
        edits = [arc for arc in candidate.path if arc.cost]
        if near := phrases.around(edits):
            supposed = comparison().features(candidate, near)
            best = odds_of(logit(Features(features.tables, features.measures | supposed.measures)))
            if abs(best / (total - own + best) - own / total) > _NOTICEABLE if shown else best >= enough:
                stretches += near
    if stretches:
        yield from map(phrases.premise, phrases.testable(list(dict.fromkeys(stretches)), comparison().words))


def _inside(part: range, whole: range) -> bool:
    return whole.start <= part.start and part.stop <= whole.stop
