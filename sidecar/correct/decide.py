"""Which candidates to show. When unsure, none."""

import math

from sidecar.correct.candidate import Candidate
from sidecar.correct.kinds import Kind
from sidecar.correct.rank import main_arc
from sidecar.correct.suggestion import MAX_SUGGESTIONS, Suggestion

THRESHOLD = 0.55
"""The probability that the first suggestion needs."""
OWN_MERIT = 0.8
"""What a later one needs in the absence of those before it, which the caller's filters may well remove."""


def decide(scored: list[tuple[float, Candidate]]) -> list[Suggestion]:
    """From each candidate's logit. The typed query competes with the logit 0."""
    ranked = sorted(scored, key=lambda pair: -pair[0])
    odds = [math.exp(min(logit, 200)) for logit, _ in ranked]
    shown = []
    for i, (_, candidate) in enumerate(ranked[:MAX_SUGGESTIONS]):
        if odds[i] / (1 + sum(odds[i:])) < (OWN_MERIT if i else THRESHOLD):
            break
        reason = Kind(main_arc(candidate.path).kind).name.lower()
        shown.append(
            Suggestion(candidate.text, odds[i] / (1 + sum(odds)), reason, candidate.edits, candidate.words)
        )
    return shown
