"""Score the corrector on pairs of a typed and a right query, by whole query. A wrong fix counts twice."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from sidecar.text.fold import normal
from sidecar.text.tokens import tokenize


class Outcome(NamedTuple):
    typed: str
    right: str
    given: str
    """The first suggestion, or the query as typed."""
    score: float

    @property
    def errors(self) -> int:
        return Levenshtein.distance(normal(self.given), normal(self.right))


def figures(outcomes: Sequence[Outcome]) -> dict[str, float]:
    changed = [each for each in outcomes if normal(each.given) != normal(each.typed)]
    correct = [each for each in outcomes if normal(each.right) == normal(each.typed)]
    fixed, typos = sum(not each.errors for each in changed), len(outcomes) - len(correct)
    return {
        "precision": _share(fixed, len(changed)),
        "recall": _share(fixed, typos),
        "f1": _share(2 * fixed, len(changed) + typos),
        "exact_match": _share(sum(not each.errors for each in outcomes), len(outcomes)),
        "cer": _share(
            sum(each.errors for each in outcomes), sum(len(normal(each.right)) for each in outcomes)
        ),
        "pass_through": _share(sum(not each.errors for each in correct), len(correct)),
        "queries": len(outcomes),
    }


def by_script(outcomes: Sequence[Outcome]) -> dict[str, dict[str, float]]:
    groups = defaultdict(list)
    for each in outcomes:
        scripts = {token.script for token in tokenize(each.typed)}
        groups[scripts.pop().name.lower() if len(scripts) == 1 else "mixed"].append(each)
    return {script: figures(group) for script, group in sorted(groups.items())}


def worst(outcomes: Sequence[Outcome], count: int) -> list[Outcome]:
    """The wrong suggestions that were surest, and then the silences furthest from the right query."""
    return sorted((each for each in outcomes if each.errors), key=lambda each: (-each.score, -each.errors))[
        :count
    ]


def _share(part: int, whole: int) -> float:
    return round(part / whole, 4) if whole else 0.0
