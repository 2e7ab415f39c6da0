"""One correction, step by step: guard, propose, rank, decide."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from sidecar.corpus.corpus import UNKNOWN, Corpus, Gap
from sidecar.correct.candidate import Candidate, make_candidate
from sidecar.correct.decide import LOW_RISK, NEAR_MISS, Decision, decide
from sidecar.correct.hit_check import HitCheck
from sidecar.correct.premises import TypedNgrams, premises_of
from sidecar.correct.propose import Proposers
from sidecar.correct.propose.lattice import Arc, Lattice, Path
from sidecar.correct.quantities import touches_quantity
from sidecar.correct.rank import Features
from sidecar.correct.rank.consult import MOST_JUDGED, is_settled, judged
from sidecar.correct.rank.features import Comparison
from sidecar.correct.rank.trees import Trees
from sidecar.correct.rules import Rules
from sidecar.correct.suggestion import Edit, Policy, Suggestion
from sidecar.correct.visibility import Answer, Offer, Visibility
from sidecar.languages.slips import Kind
from sidecar.text.tokens import Span, touching

if TYPE_CHECKING:
    from sidecar.models.models import Models


def touches(edit: Edit, span: Span) -> bool:
    """An insertion also touches the spans that it stands beside."""
    slack = edit.start == edit.end
    return edit.start < span[1] + slack and span[0] < edit.end + slack


@dataclass
class Correction:
    corpus: Corpus
    proposers: Proposers
    models: Models | None
    forest: Trees
    lattice: Lattice
    check: HitCheck
    rules: Rules
    visibility: Visibility | None
    """None if no search was run, and the caller sees every document."""
    only: Sequence[Span] | None = None
    """If it is given, each slip must touch one of these."""

    def __post_init__(self) -> None:
        self._visibility = self.visibility or Visibility()
        typed = self.proposers.as_typed(self.lattice.tokens)
        self._ngrams = TypedNgrams(self.corpus, self.lattice, typed, self._visibility)
        hidden = self._ngrams.hidden
        self._typed = [
            arc._replace(entry=UNKNOWN) if range(i, i + 1) in hidden else arc for i, arc in enumerate(typed)
        ]

    def answer(self, policy: Policy) -> Answer:
        found = self.candidates
        decisions = list(decide(self.lattice, found, policy, self.check))
        offers = [self._offer(each) for each in takewhile(lambda each: not each.objection, decisions)]
        if self.visibility is None or not decisions:
            return Answer(offers, [])
        least = self.check.threshold(policy)
        premises = list(premises_of(found, decisions, least, self._ngrams, self._comparison))
        best = decisions[0]
        is_near = not offers and best.score >= NEAR_MISS
        return Answer(offers, premises, (best.candidate.text, best.score) if is_near else None)

    def decisions(self, policy: Policy) -> list[Decision]:
        return list(decide(self.lattice, self.candidates, policy, self.check))

    @property
    def candidates(self) -> list[tuple[Candidate, Features]]:
        """All that the ranker gets to see."""
        lattice, typed, check, models = self.lattice, self._typed, self.check, self.models
        if not lattice.tokens or (self.visibility is None and self._has_hits_as_typed()):
            return []
        seen = {tuple([arc.entry for arc in typed])}
        paths = self.proposers.paths(lattice, typed, check, len(self._visibility.failed))
        found = list(self._measured(paths, seen))
        if models is None or is_settled(found) or not lattice.is_whole:
            return found
        texts = [proposal.text for proposal in models.propose(lattice.text)[:MOST_JUDGED]]
        found += self._measured(self.proposers.paths_to(lattice, typed, texts, check), seen)
        return judged(models, lattice.text, found)

    @cached_property
    def _comparison(self) -> Comparison:
        return Comparison(
            self.corpus, self.lattice, self._typed, self.check, self._ngrams.hidden, self.forest
        )

    def _measured(
        self, paths: Iterable[Path], seen: set[tuple[int, ...]]
    ) -> Iterator[tuple[Candidate, Features]]:
        for path in paths:
            if (entries := tuple([arc.entry for arc in path])) not in seen:
                seen.add(entries)
                candidate = make_candidate(self.corpus, self.lattice.text, path, self.check, self._visibility)
                if candidate and self._allows(candidate):
                    yield candidate, self._comparison.features(candidate)

    def _allows(self, candidate: Candidate) -> bool:
        in_place = self.only is None or all(map(self._is_in_place, candidate.slips))
        return in_place and not self.rules.forbids(self.lattice.text, candidate.text)

    def _is_in_place(self, arc: Arc) -> bool:
        """A join needs only one of its words to be in question. Another slip needs each."""
        words = [(t.start, t.end) for t in self.lattice.tokens if arc.start <= t.start < t.end <= arc.end]
        parts = words if len(words) > 1 and arc.kind != Kind.JOIN else [(arc.start, arc.end)]
        is_spaced = " " in self.lattice.text[arc.start : arc.end]
        return (all if is_spaced else any)(
            any(touches(Edit(*part, ""), span) for span in self.only or ()) for part in parts
        )

    def _offer(self, decision: Decision) -> Offer:
        each, score, languages = decision.candidate, decision.score, self.corpus.languages
        low_risk = (
            score >= LOW_RISK
            and all(map(languages.is_common, each.words))
            and not any(self.lattice.protection(edit.start, edit.end) for edit in each.edits)
            and not touches_quantity(self.lattice.text, each.text, languages)
        )
        return Offer(
            Suggestion(each.text, score, each.reason, each.edits, each.words, low_risk), each.premises
        )

    def _has_hits_as_typed(self) -> bool:
        """Whether a document has all the words, and the characters of each in a row."""
        tokens, entries = self.lattice.tokens, [arc.entry for arc in self._typed]
        if not all(map(self.corpus.holds, entries)):
            return False
        evidence, touches = self.corpus.evidence(entries), touching(tokens)
        return evidence.support > 0 and all(
            evidence.gaps[i] in (Gap.NONE, Gap.SPACE)
            for i in range(1, len(tokens))
            if self.check.in_a_row
            or (touches[i] and not (tokens[i - 1].script.is_spaced or tokens[i].script.is_spaced))
        )
