"""Which candidates to show. When unsure, none."""

import math

from sidecar.correct.candidate import Candidate
from sidecar.correct.kinds import Kind
from sidecar.correct.suggestion import MAX_SUGGESTIONS, Suggestion

THRESHOLD = 0.55
"""The probability that the first suggestion needs."""
OWN_MERIT = 0.8
"""What a later one needs in the absence of those before it, which the caller's filters may well remove."""


def decide(scored: list[tuple[float, Candidate]]) -> list[Suggestion]:
    """From each candidate's logit. The typed query competes with the logit 0."""
    answers: dict[str, tuple[float, Candidate]] = {}  # several paths to one answer add up
    for logit, candidate in sorted(scored, key=lambda pair: -pair[0]):
        so_far, best = answers.get(candidate.answer, (0.0, candidate))
        answers[candidate.answer] = (so_far + math.exp(min(logit, 200)), best)
    ranked = sorted(answers.values(), key=lambda pair: -pair[0])
    odds = [each for each, _ in ranked]
    shown = []
    for i, (_, candidate) in enumerate(ranked[:MAX_SUGGESTIONS]):
        if odds[i] / (1 + sum(odds[i:])) < (OWN_MERIT if i else THRESHOLD):
            break
        reason = Kind(candidate.main_arc.kind).name.lower()
        shown.append(
            Suggestion(candidate.text, odds[i] / (1 + sum(odds)), reason, candidate.edits, candidate.words)
        )
    return shown
