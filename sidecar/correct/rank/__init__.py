"""One linear scorer for all languages. A candidate's logit is its log-odds against the query as typed."""

import tomllib
from collections import ChainMap
from functools import cache
from importlib.resources import files

from sidecar.correct.rank.features import Features


@cache
def weights() -> dict[str, dict[str, float]]:
    """By table, then by measure."""
    return tomllib.loads(files("sidecar.correct.rank").joinpath("weights.toml").read_text(encoding="utf-8"))


def logit(features: Features) -> float:
    measure = features.measures.get
    return sum([weight * measure(name, 0) for name, weight in weights_of(features.tables)])


def factors(features: Features) -> tuple[tuple[str, float], ...]:
    """The measures that moved the logit most, each with how far."""
    moves = [(name, weight * features.measures.get(name, 0)) for name, weight in weights_of(features.tables)]
    return tuple(sorted([move for move in moves if move[1]], key=lambda move: -abs(move[1]))[:6])


@cache
def weights_of(tables: tuple[str, ...]) -> list[tuple[str, float]]:
    chosen = [weights().get(table, {}) for table in tables]
    return [(name, sum(each.get(name, 0) for each in chosen)) for name in ChainMap(*chosen)]
