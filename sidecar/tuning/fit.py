"""Fit the shipped trees' leaves to a site's examples. They keep their shape, so serving costs no more."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from sidecar.correct.rank.trees import LEAF, Trees
from sidecar.tuning.batch import Batch, Vector

# How far each part is expected to move, as a standard deviation. Few labels move it less.
_SHIFT = 1.0
"""Added to every logit."""
_SCALE = 0.15
"""Every logit grows by this share."""
_LEAVES = 4.0
"""What a candidate's leaves add together."""
_STEPS = 40


class Fit:
    def __init__(self, batch: Batch) -> None:
        self._batch, (rows, trees) = batch, batch.leaves.shape
        self._leaf_step = _LEAVES / trees**0.5
        self._reached = csr_matrix(
            (np.full(rows * trees, self._leaf_step), batch.leaves.ravel(), np.arange(rows + 1) * trees),
            (rows, len(batch.forest.value)),
        )

    def logits(self, weights: Vector) -> Vector:
        """Of all the candidates, when each query has this weight in the fit."""
        return self._moved(self._solved(weights))

    def forest(self, weights: Vector) -> Trees:
        moves, base = self._solved(weights), self._batch.forest
        # An inner node moves with the root, and so `explain` books a leaf's move on the test above it.
        value = base.value * (1 + _SCALE * moves[1]) + _SHIFT * moves[0] / len(base.roots)
        value += self._leaf_step * moves[2:] * (base.measure == LEAF)
        return base._replace(value=value.astype(np.float32))

    def _moved(self, moves: Vector) -> Vector:
        logits: Vector = self._batch.logits * (1 + _SCALE * moves[1]) + _SHIFT * moves[0]
        logits += self._reached @ moves[2:]
        return logits

    def _solved(self, weights: Vector) -> Vector:
        """The shift, the scale and each node's move, in standard deviations."""
        batch = self._batch

        def objective(moves: Vector) -> tuple[float, Vector]:
            loss, pull = batch.loss(self._moved(moves))
            pull *= weights[batch.owner]
            gradient = np.r_[_SHIFT * pull.sum(), _SCALE * pull @ batch.logits, pull @ self._reached]
            return float(weights @ loss + moves @ moves / 2), gradient + moves

        start = np.zeros(2 + len(batch.forest.value))
        return np.asarray(
            minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
        )
