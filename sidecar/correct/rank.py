"""One linear scorer for all languages. A candidate's logit is its log-odds against the query as typed."""

import tomllib
from functools import cache
from importlib.resources import files

from sidecar.correct.features import Features

SHARED = "all"


@cache
def weights() -> dict[str, dict[str, float]]:
    """By family, then by measure."""
    return tomllib.loads(files("sidecar.correct").joinpath("weights.toml").read_text(encoding="utf-8"))


def logit(features: Features) -> float:
    measure, fitted = features.measures.get, weights()
    return sum(
        [
            weight * measure(name, 0)
            for part in (SHARED, features.family)
            for name, weight in fitted[part].items()
        ]
    )
