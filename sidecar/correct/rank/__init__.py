"""One ranker for all languages. A candidate's logit is its log-odds against the query as typed."""

import tomllib
from collections import Counter
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sidecar.correct.rank import trees
from sidecar.correct.rank.measures import MEASURES, Group

TREES = "all"
"""In place of a table's name: the trees."""
_MODELS = Group("a trained model prefers it", "a trained model doubts it", "")


class Features(NamedTuple):
    measures: dict[str, float]
    scorers: tuple[str, ...]
    """`TREES`, and tables of weights.toml. Their logits add up."""
    logit: float
    forest: trees.Trees

    def but(self, measures: dict[str, float], *scorers: str) -> Features:
        """Scored again, with these measures changed or added and with further scorers."""
        return scored(self.measures | measures, (*self.scorers, *scorers), self.forest)


@cache
def weights() -> dict[str, dict[str, float]]:
    """By table, then by measure. They weigh the models' scores, and candidates that no document holds."""
    return tomllib.loads(files("sidecar.correct.rank").joinpath("weights.toml").read_text(encoding="utf-8"))


def scored(measures: dict[str, float], scorers: tuple[str, ...], forest: trees.Trees) -> Features:
    logit = trees.evaluate(forest, row_of(measures))[0] if TREES in scorers else 0.0
    logit += sum([move for _, move in _by_weights(measures, scorers)])
    return Features(measures, scorers, logit, forest)


def factors(features: Features) -> tuple[tuple[str, float], ...]:
    """What spoke for and against a candidate, in plain words, each with how far it moved the logit."""
    measures, scorers, _, forest = features
    moves, totals = _by_weights(measures, scorers), Counter[Group]()
    if TREES in scorers:
        moves += zip(trees.shipped()[0], trees.evaluate(forest, row_of(measures))[1].tolist(), strict=True)
    for name, move in moves:
        if name != "bias":
            totals.update({MEASURES.get(name, _MODELS): move})
    ranked = sorted(totals.items(), key=lambda each: -abs(each[1]))[:6]
    return tuple(
        (group.speaks_for if move > 0 else group.speaks_against, move) for group, move in ranked if move
    )


def row_of(measures: dict[str, float]) -> NDArray[np.float32]:
    """The measures as the trees number them."""
    return np.array([measures.get(name, 0) for name in trees.shipped()[0]], np.float32)


def _by_weights(measures: dict[str, float], scorers: tuple[str, ...]) -> list[tuple[str, float]]:
    tables = [weights().get(each, {}) for each in scorers]
    return [(name, weight * measures.get(name, 0)) for table in tables for name, weight in table.items()]
