"""Which premises an answer rests on. Each costs a search, so only those that can change it count."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from sidecar.corpus.corpus import Corpus
from sidecar.correct.candidate import Candidate
from sidecar.correct.decide import Decision, odds_of
from sidecar.correct.propose.lattice import Lattice, Path
from sidecar.correct.rank import Features
from sidecar.correct.rank.features import Comparison
from sidecar.correct.visibility import Premise, Visibility

_NOTICEABLE = 0.015
"""The least change in a score that is worth a search."""
_EVERYDAY_CHARACTER = -9.5
"""Any index has a character with this log-probability, or scores as if it had."""


class TypedNgrams:
    """The runs of typed tokens that the corpus has too. Each speaks for the query as typed."""

    def __init__(self, corpus: Corpus, lattice: Lattice, typed: Path, visibility: Visibility) -> None:
        self._corpus, self._text, self._tokens = corpus, lattice.text, lattice.tokens
        self._entries, self._failed = [arc.entry for arc in typed], visibility.failed
        self.hidden: list[range] = []
        if visibility.sees_no_typed_word:
            self.hidden = [range(i, i + 1) for i, entry in enumerate(self._entries) if corpus.holds(entry)]
        elif visibility.failed:
            self.hidden = [each for each in self._all if visibility.hides(self._premise(each))]

    @cached_property
    def _all(self) -> list[range]:
        corpus, languages = self._corpus, self._corpus.languages
        ends = [corpus.holds(entry) and not corpus.is_stop_word(entry) for entry in self._entries]
        rare = [
            t.script.is_word or languages.log_probability(t.text, t.script) <= _EVERYDAY_CHARACTER
            for t in self._tokens
        ]
        return [
            range(i, j)
            for i, length in enumerate(corpus.longest_ngrams(self._entries))
            for j in range(i + 1, i + length + 1)
            if ends[i] and ends[j - 1] and (j > i + 1 or rare[i])
        ]

    def broken_by(self, slips: Path) -> tuple[range, ...]:
        """Of those that are not known to be hidden."""
        tokens = self._tokens
        return tuple(
            each
            for each in self._all
            if any(arc.start < tokens[each[-1]].end and tokens[each[0]].start < arc.end for arc in slips)
            and not any(_inside(part, each) for part in self.hidden)
        )

    def premises(self, ngrams: Sequence[range], words: Sequence[range]) -> list[Premise]:
        """Not for those that only the query log has, nor those that the index's analyzer cannot look for."""
        corpus, cuts = self._corpus, {cut for word in words for cut in (word.start, word.stop)}
        found = [
            each for each in dict.fromkeys(ngrams) if corpus.has_phrase(self._entries[each.start : each.stop])
        ]
        if corpus.facts.analysis.joins_characters:
            found = [each for each in found if len(each) > 1 or self._tokens[each.start].script.is_word]
            found = [each for each in found if {each.start, each.stop} <= cuts]
        if not self._failed:  # Most callers see everything, and who sees a phrase sees its parts.
            found = [
                each for each in found if not any(each != other and _inside(each, other) for other in found)
            ]
        return [*map(self._premise, found)]

    def _premise(self, ngram: range) -> Premise:
        return Premise(self._text[self._tokens[ngram[0]].start : self._tokens[ngram[-1]].end], in_a_row=True)


def premises_of(
    found: list[tuple[Candidate, Features]],
    decisions: list[Decision],
    least: float,
    ngrams: TypedNgrams,
    comparison: Comparison,
) -> Iterator[Premise]:
    """Besides those of the candidates that are shown. `least` is the score that a first suggestion needs."""
    shown = [each.candidate.key for each in decisions if not each.objection]
    odds = [odds_of(features) for _, features in found]
    total, enough = 1 + sum(odds), least / (1 - least)
    decisive: list[range] = []

    def supposing(features: Features, candidate: Candidate, hidden: tuple[range, ...] = ()) -> float:
        return odds_of(features.but(comparison.features(candidate, hidden).measures))

    def is_noticed(own: float, other: float) -> bool:
        return abs(other / (total - own + other) - own / total) > _NOTICEABLE

    for (candidate, features), own in zip(found, odds, strict=True):
        if (shown or total - 1 >= enough) and own / total > _NOTICEABLE:
            # A rival takes its share from the others only if the caller can see it.
            if candidate.key not in shown:
                yield from candidate.premises
            if candidate.phrase and is_noticed(own, supposing(features, candidate.apart())):
                yield candidate.phrase
        if broken := ngrams.broken_by(candidate.slips):
            best = supposing(features, candidate, broken)
            if is_noticed(own, best) if shown else best >= enough:
                decisive += broken
    yield from ngrams.premises(decisive, comparison.words)


def _inside(part: range, whole: range) -> bool:
    return whole.start <= part.start and part.stop <= whole.stop
