"""What the trained models add: proposals of their own, and a second opinion where the snapshot is unsure."""

import math
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from sidecar.correct.candidate import Candidate
from sidecar.correct.rank import Features
from sidecar.errors import UserError

if TYPE_CHECKING:
    from sidecar.models.models import Models

MOST_JUDGED = 4
HOPELESS, CERTAIN = -3.5, 3.5
"""Logits that no model would turn round."""


def open_models(folder: Path) -> Models:
    """Imports torch, which takes a second or more."""
    if not find_spec("torch"):
        raise UserError(f"the models in {folder} need torch: install the extra [models]")
    from sidecar.models.models import Models

    return Models.open(folder)


def is_settled(found: list[tuple[Candidate, Features]]) -> bool:
    """Whether one candidate is far ahead of the typed query and of all others."""
    first, second = sorted([0.0, 0.0, *(features.logit for _, features in found)], reverse=True)[:2]
    return first - second > CERTAIN


def judged(
    models: Models, typed: str, found: list[tuple[Candidate, Features]]
) -> list[tuple[Candidate, Features]]:
    """The same candidates. Those in the running gain the model's measures, and its table of weights."""
    logits = [features.logit for _, features in found]
    running = sorted((i for i, value in enumerate(logits) if value > HOPELESS), key=lambda i: -logits[i])[
        :MOST_JUDGED
    ]
    scores = models.score(typed, [found[i][0].text for i in running]) if running else None
    if scores is None:
        return found
    found = found.copy()
    for i, score in zip(running, scores.candidates, strict=True):
        candidate, features = found[i]
        if not math.isnan(score):
            more = {
                "model_gain": math.asinh((score - scores.typed) / 3),
                "model_doubts_typed": math.log1p(max(-scores.typed, 0)),
                "model_doubts_meant": math.log1p(max(-score, 0)),
            }
            found[i] = candidate, features.but(more, f"{scores.model}_{features.scorers[0]}")
    return found
