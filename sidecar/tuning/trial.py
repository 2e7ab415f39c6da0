"""Fit a tuning, and find out on held-out labels whether it beats the one in force."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sidecar.correct.rank.trees import Trees
from sidecar.text.fold import normal
from sidecar.tuning.batch import Batch
from sidecar.tuning.examples import Example
from sidecar.tuning.fit import Fit
from sidecar.tuning.labels import LEAST_LABELS, Source
from sidecar.tuning.weighing import doubted, weights

_FOLDS = 5
_LEAST_EVIDENCE = 1.3
"""In standard errors, by how much the loss must fall."""

HeldOut = dict[int, tuple[float, int]]
"""By digest, each label's loss and errors when it was left out of the fit."""


class Trial(NamedTuple):
    labels: int
    """Those that could be used."""
    weight: float = 0
    """Theirs together."""
    untuned: int = 0
    in_force: int = 0
    tuned: int = 0
    """The errors of each of the three."""
    forest: Trees | None = None
    """The new tuning, if it has won."""
    held_out: HeldOut = {}
    doubted: frozenset[Source] = frozenset()


def trial(given: Sequence[Example], base: Trees, in_force: Trees, its_results: HeldOut) -> Trial:
    """A label that the tuning in force was fitted to counts as it did when it was held out from that one."""
    examples = [each for each in given if each.answers]
    labels = {i: each.label for i, each in enumerate(examples) if each.label}
    weight = weights(given) if labels else np.zeros(0)
    if (total := float(weight[[*labels]].sum())) < LEAST_LABELS:
        return Trial(len(labels), total)
    batch, folds = Batch(examples, base), np.arange(len(examples)) % _FOLDS
    folds[[*labels]] = [
        zlib.crc32(normal(each.typed).encode(errors="replace")) % _FOLDS for each in labels.values()
    ]
    fit, logits = Fit(batch), batch.logits.copy()
    for fold in range(_FOLDS):
        is_out = (folds == fold)[batch.owner]
        logits[is_out] = fit.logits(weight * (folds != fold))[is_out]
    if sources := doubted(examples, batch, logits):
        rest = [each for each in given if not (each.label and each.label.source in sources)]
        result = trial(rest, base, in_force, its_results)
        return result._replace(doubted=result.doubted | sources)
    loss, errors = batch.loss(logits)[0], batch.errors(logits)
    before = batch.logits_by(in_force)
    its_loss, its_errors = batch.loss(before)[0], batch.errors(before)
    for i, label in labels.items():
        its_loss[i], its_errors[i] = its_results.get(label.digest, (its_loss[i], its_errors[i]))
    gains = weight * (its_loss - loss)
    has_won = (
        gains.sum() > _LEAST_EVIDENCE * gains.std() * len(gains) ** 0.5 and errors.sum() < its_errors.sum()
    )
    return Trial(
        len(labels),
        total,
        int(batch.errors(batch.logits).sum()),
        int(its_errors.sum()),
        int(errors.sum()),
        fit.forest(weight) if has_won else None,
        {label.digest: (float(loss[i]), int(errors[i])) for i, label in labels.items()},
    )
