"""Why each candidate won or lost."""

from dataclasses import dataclass, replace

from sidecar.correct.corrector import Corrector
from sidecar.correct.decide import Decision
from sidecar.correct.rank import factors
from sidecar.correct.rules import NO_RULES, Rules
from sidecar.correct.suggestion import Policy
from sidecar.correct.visibility import Visibility

_FORBIDDEN = "the pair is blocked, or it holds a never-suggest word"


@dataclass(frozen=True, slots=True)
class Verdict:
    text: str
    score: float
    reason: str
    shown: bool
    why: str
    factors: tuple[tuple[str, float], ...] = ()
    """What weighed most for and against it, in log-odds."""


def verdicts_of(
    corrector: Corrector,
    text: str,
    rules: Rules = NO_RULES,
    policy: Policy = Policy.BALANCED,
    visibility: Visibility | None = None,
) -> list[Verdict]:
    """Those that the lists ruled out come last."""
    found = [
        _verdict(each, each.objection)
        for each in corrector.correction(text, rules=rules, visibility=visibility).decisions(policy)
    ]
    if pinned := rules.pinned(text, corrector.corpus.languages):
        shown = not rules.forbids(text, pinned.text)
        found = [
            replace(each, shown=False, why="a pin comes first") for each in found if each.text != pinned.text
        ]
        found.insert(
            0,
            Verdict(pinned.text, pinned.score, pinned.reason, shown, "it is pinned" if shown else _FORBIDDEN),
        )
    ranked = {each.text for each in found}
    for each in corrector.correction(text, rules=Rules(codes=rules.codes), visibility=visibility).decisions(
        policy
    ):
        if each.candidate.text not in ranked:
            is_forbidden = rules.forbids(text, each.candidate.text)
            found.append(_verdict(each, _FORBIDDEN if is_forbidden else "it changes a whitelisted term"))
    return found


def _verdict(decision: Decision, objection: str) -> Verdict:
    each, why = decision.candidate, objection or "it is sure enough"
    return Verdict(each.text, decision.score, each.reason, not objection, why, factors(decision.features))
