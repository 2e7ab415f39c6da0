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


@cache
def weights() -> dict[str, dict[str, float]]:
    """By table, then by measure. They weigh the models' scores, and candidates that no document holds."""
    return tomllib.loads(files("sidecar.correct.rank").joinpath("weights.toml").read_text(encoding="utf-8"))


def scored(measures: dict[str, float], scorers: tuple[str, ...]) -> Features:
    logit = _by_trees(measures)[0] if TREES in scorers else 0.0
    return Features(measures, scorers, logit + sum([move for _, move in _by_weights(measures, scorers)]))


def factors(features: Features) -> tuple[tuple[str, float], ...]:
    """What spoke for and against a candidate, in plain words, each with how far it moved the logit."""
    measures, scorers, _ = features
    moves, totals = _by_weights(measures, scorers), Counter[Group]()
    if TREES in scorers:
        moves += zip(trees.shipped()[0], _by_trees(measures)[1].tolist(), strict=True)
    for name, move in moves:
        if name != "bias":
            totals.update({MEASURES.get(name, _MODELS): move})
    ranked = sorted(totals.items(), key=lambda each: -abs(each[1]))[:6]
    return tuple(
        (group.speaks_for if move > 0 else group.speaks_against, move) for group, move in ranked if move
    )


def _by_trees(measures: dict[str, float]) -> tuple[float, NDArray[np.float64]]:
    names, forest = trees.shipped()
    return trees.evaluate(forest, np.array([measures.get(name, 0) for name in names], np.float32))


def _by_weights(measures: dict[str, float], scorers: tuple[str, ...]) -> list[tuple[str, float]]:
    tables = [weights().get(each, {}) for each in scorers]
    return [(name, weight * measures.get(name, 0)) for table in tables for name, weight in table.items()]
