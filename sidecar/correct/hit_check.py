"""What the documents must hold of a candidate before it is ranked."""

from sidecar.corpus.corpus import UNKNOWN, Evidence, Gap
from sidecar.correct.rank import TREES
from sidecar.correct.suggestion import Policy

_THRESHOLDS = {Policy.BALANCED: 0.5, Policy.CAREFUL: 0.85, Policy.STRICT: 0.85}


class HitCheck:
    """One document has all its words, and for a phrase query has them in a row."""

    needs_document = True

    def __init__(self, *, in_a_row: bool) -> None:
        self.in_a_row = in_a_row

    def passed(self, evidence: Evidence) -> Evidence | None:
        return evidence if evidence.support and (evidence.edges is not None or not self.in_a_row) else None

    def scorers(self, is_han: bool, evidence: Evidence) -> tuple[str, ...]:
        return (TREES,)

    def threshold(self, policy: Policy) -> float:
        """The probability that a first suggestion needs."""
        return _THRESHOLDS[policy]


class NoHitCheck(HitCheck):
    """For `eval --no-hit-check` alone: correction as the papers score it, where no document need match."""

    needs_document = False

    def passed(self, evidence: Evidence) -> Evidence:
        n = len(evidence.gaps)
        return evidence if evidence.edges is not None else Evidence(0, n, None, [Gap.NONE] * n, [UNKNOWN] * n)

    def scorers(self, is_han: bool, evidence: Evidence) -> tuple[str, ...]:
        return ("unchecked",) if is_han or not evidence.support else (TREES,)

    def threshold(self, policy: Policy) -> float:
        """The papers count a miss and a wrong fix alike."""
        return 0.2 if policy is Policy.BALANCED else super().threshold(policy)
