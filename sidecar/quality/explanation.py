"""What the corrector makes of one text, for an operator who wants to know why."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from sidecar.correct.corrector import Corrector
from sidecar.correct.rules import Rules
from sidecar.correct.suggestion import MAX_QUERY_LENGTH, Policy
from sidecar.correct.visibility import Visibility
from sidecar.errors import UserError
from sidecar.quality.causes import diagnose, verdicts

_MAX_VERDICTS = 10


class Factor(msgspec.Struct):
    name: str
    log_odds: float


class ExplainedCandidate(msgspec.Struct):
    text: str
    score: float
    reason: str
    shown: bool
    why: str
    factors: list[Factor]


class Step(msgspec.Struct):
    name: str
    detail: str


class Explanation(msgspec.Struct):
    text: str
    has_hits: bool
    verdicts: list[ExplainedCandidate]
    cause: str = ""
    evidence: str = ""
    steps: list[Step] | msgspec.UnsetType = msgspec.UNSET
    """For a search that was run on the cluster, what each step did with it."""


def ranked(
    correctors: Sequence[Corrector],
    rules: Rules,
    policy: Policy,
    text: str,
    visibility: Visibility | None = None,
) -> list[ExplainedCandidate]:
    return [
        ExplainedCandidate(
            v.text, v.score, v.reason, v.shown, v.why, [Factor(name, float(x)) for name, x in v.factors]
        )
        for v in verdicts(correctors, rules, policy, text, visibility)[:_MAX_VERDICTS]
    ]


def explain(correctors: Sequence[Corrector], rules: Rules, policy: Policy, text: str) -> Explanation:
    if not text.strip() or len(text) > MAX_QUERY_LENGTH:
        raise UserError(f"a query must have 1 to {MAX_QUERY_LENGTH} characters")
    found = ranked(correctors, rules, policy, text)
    if any(each.has_hits(text) and not each.rescue(text, rules=rules, policy=policy) for each in correctors):
        left = [
            replace(each, shown=False, why="the query has hits") if each.shown else each for each in found
        ]
        return Explanation(text, True, left)
    if any(each.shown for each in found):
        return Explanation(text, False, found)
    return Explanation(text, False, found, *diagnose(correctors, rules, text))
