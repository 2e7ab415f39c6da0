"""Which candidates to show. When unsure, none."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import OSA

from sidecar.correct.candidate import Candidate
from sidecar.correct.hit_check import HitCheck
from sidecar.correct.propose.lattice import Lattice
from sidecar.correct.rank import Features
from sidecar.correct.suggestion import MAX_SUGGESTIONS, Policy
from sidecar.languages.slips import Kind
from sidecar.text.fold import fold

LOW_RISK = 0.97
"""The score from which a suggestion made of common words may replace the query."""
OWN_MERIT = 0.85
"""What a later suggestion needs in the absence of those before it, which the caller's filters may remove."""
LEAST_SCORE = 0.01
"""What a later one needs in their presence."""
NEAR_MISS = 0.1
"""The score from which a first candidate that is not shown is worth a verdict."""
STRICT_FLOOR = 2
"""Under the strict policy, the documents that must hold a candidate that does not sound like the query."""

_PHONETIC = (Kind.HOMOPHONE, Kind.NEAR_SOUND, Kind.CONVERSION, Kind.READING, Kind.PINYIN)


class Decision(NamedTuple):
    candidate: Candidate
    features: Features
    score: float
    objection: str
    """Empty if the candidate is shown."""


def decide(
    lattice: Lattice, found: list[tuple[Candidate, Features]], policy: Policy, check: HitCheck
) -> Iterator[Decision]:
    """Best first. The typed query competes with the logit 0."""
    answers: dict[str, tuple[float, Candidate, Features]] = {}  # several paths to one answer add up
    for value, candidate, features in sorted([(odds_of(f), c, f) for c, f in found], key=lambda row: -row[0]):
        first = answers.get(candidate.key, (0.0, candidate, features))
        # Of the forms of one stem, or the spacings of one word, the nearest to what was typed was meant.
        nearer = candidate.cost < first[1].cost and (
            candidate.is_plain_form or features.measures["same_letters"]
        )
        answers[candidate.key] = (first[0] + value, candidate if nearer else first[1], first[2])
    ranked = sorted(answers.values(), key=lambda row: -row[0])
    odds = [row[0] for row in ranked]
    strict = _strict_objections(lattice, [row[1] for row in ranked]) if policy is Policy.STRICT else {}
    objection = ""
    for i, (own, candidate, features) in enumerate(ranked):
        score = own / (1 + sum(odds))
        if i == 0 and score < (least := check.threshold(policy)):
            objection = f"its score is under {least}"
        elif i and (objection or i >= MAX_SUGGESTIONS or score < LEAST_SCORE):
            objection = "another candidate is likelier"
        elif i and own / (1 + sum(odds[i:])) < OWN_MERIT:
            objection = "it would not be sure enough by itself"
        objection = strict.get(i, objection)
        yield Decision(candidate, features, score, objection)


def odds_of(features: Features) -> float:
    return math.exp(min(features.logit, 200))


def _strict_objections(lattice: Lattice, ranked: list[Candidate]) -> dict[int, str]:
    """By rank. The strict policy takes two candidates that are one edit away, and one that sounds alike."""
    typed = lattice.text
    phonetic = [i for i, each in enumerate(ranked) if each.main_slip.kind in _PHONETIC]
    near = [
        i
        for i, each in enumerate(ranked)
        if i not in phonetic[:1]
        and each.evidence.support >= STRICT_FLOOR
        and OSA.distance(fold(typed), fold(each.text)) <= 1
    ]
    allowed, objection = [*phonetic[:1], *near], "it is neither a sound-alike, nor frequent and one edit away"
    if sum(map(str.isalnum, typed)) <= 2:
        allowed, objection = [], "the query has two characters or fewer"
    elif len(near) > 2:
        allowed, objection = [], "more than two candidates are one edit away"
    objections = {i: objection for i in range(len(ranked)) if i not in allowed}
    for i, each in enumerate(ranked):
        if any(arc.kind != Kind.WIDTH and lattice.protection(arc.start, arc.end) for arc in each.slips):
            objections[i] = "it changes a code or a name"
    return {i: f"strict policy: {objection}" for i, objection in objections.items()}
