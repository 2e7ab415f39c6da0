"""Examples as arrays, and how well a set of logits fits them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sidecar.correct.hit_check import HitCheck
from sidecar.correct.rank.trees import Trees, leaves_of
from sidecar.correct.suggestion import Policy
from sidecar.tuning.examples import Example

Vector = NDArray[np.float64]

_MISLABELLED = 0.003
"""The chance that a label is a mistake. It bounds how hard one label can pull."""
_THRESHOLD = HitCheck(in_a_row=False).threshold(Policy.BALANCED)


class Batch:
    """A query's candidates compete with each other, and with silence at the logit 0."""

    def __init__(self, examples: Sequence[Example], forest: Trees) -> None:
        self.forest, self.size = forest, len(examples)
        self.measures = np.concatenate([each.measures for each in examples])
        self.leaves = leaves_of(forest, self.measures)
        self.logits = self.logits_by(forest)
        self.owner = np.repeat(np.arange(self.size), [len(each.answers) for each in examples])
        """By candidate, its query."""
        self.is_labelled = np.array([each.label is not None for each in examples])
        self._allowed = np.concatenate([each.allowed or [False] * len(each.answers) for each in examples])
        self._may_be_silent = np.array([each.may_be_silent for each in examples])
        ids: dict[tuple[int, str], int] = {}
        self._answer = np.array(
            [ids.setdefault((i, key), len(ids)) for i, each in enumerate(examples) for key in each.answers]
        )
        self._untuned = self._shares(self.logits)[0]

    def logits_by(self, forest: Trees) -> Vector:
        leaves = self.leaves if forest is self.forest else leaves_of(forest, self.measures)
        return np.asarray(forest.value[leaves].sum(axis=1), np.float64)

    def loss(self, logits: Vector) -> tuple[Vector, Vector]:
        """By query, with its gradient by candidate. A query with no label is to keep its untuned scores."""
        shares, silence = self._shares(logits)
        likelihood = self._by_query(shares * self._allowed) + silence * self._may_be_silent + _MISLABELLED
        pull = shares * ((likelihood - _MISLABELLED)[self.owner] - self._allowed) / likelihood[self.owner]
        drift = -np.log(silence) - self._by_query(self._untuned * logits)
        return (
            np.where(self.is_labelled, -np.log(likelihood), drift),
            np.where(self.is_labelled[self.owner], pull, shares - self._untuned),
        )

    def outcomes(
        self, logits: Vector, least: float = _THRESHOLD
    ) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """By query, whether it gets a suggestion, and whether its label allows that one."""
        is_shown = np.bincount(self._answer, self._shares(logits)[0])[self._answer] >= least
        return self._by_query(is_shown) > 0, self._by_query(is_shown & self._allowed) > 0

    def errors(self, logits: Vector) -> NDArray[np.int64]:
        """By query. A wrong fix in place of a right one is two errors, as in F1."""
        is_shown, is_right = self.outcomes(logits)
        kinds = np.array([is_shown & ~is_right, ~is_right & ~self._may_be_silent]) & self.is_labelled
        return np.asarray(kinds.sum(axis=0), np.int64)

    def _shares(self, logits: Vector) -> tuple[Vector, Vector]:
        odds = np.exp(np.minimum(logits, 100))
        silence = 1 / (1 + self._by_query(odds))
        return odds * silence[self.owner], silence

    def _by_query(self, values: NDArray[np.generic]) -> Vector:
        return np.asarray(np.bincount(self.owner, values.astype(np.float64), self.size), np.float64)
