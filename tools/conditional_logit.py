"""A linear model: the candidates of an example compete with each other, and with the typed query at 0."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from examples import Example
from numpy.typing import NDArray

from sidecar.correct.hit_check import HitCheck, NoHitCheck
from sidecar.correct.suggestion import Policy

Vector = NDArray[np.float64]
Name = tuple[str, str]
"""A table of weights.toml, and a measure."""

PENALTY = 0.05


class Table:
    """A row for each example's typed query, followed by a row for each of its candidates."""

    def __init__(self, found: Sequence[Example], names: Sequence[Name]) -> None:
        self.examples = found
        rows = [features for each in found for features in [None, *each.features]]
        self.x = np.array(
            [
                [row.measures.get(name, 0) if row and table in row.scorers else 0 for table, name in names]
                for row in rows
            ],
            np.float64,
        )
        sizes = [1 + len(each.features) for each in found]
        self.starts, self.owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(found)), sizes)
        # Where the fix was never proposed, silence is the best answer there is.
        self.right = np.array([right for each in found for right in [not any(each.right), *each.right]])
        real = defaultdict(int)
        for each in found:
            real[each.suite] += 1
        # A small suite counts for more than its size.
        self.weight = np.array([(2000 / real[e.suite]) ** 0.5 for e in found])

    def shares(self, logits: Vector) -> Vector:
        odds = np.exp(logits - np.maximum.reduceat(logits, self.starts)[self.owner])
        return odds / np.add.reduceat(odds, self.starts)[self.owner]

    def fit(self, used: NDArray[np.bool_], offset: Vector | float = 0.0) -> Vector:
        """Newton's method on the examples marked in `used`."""
        x, weight = self.x, (self.weight * used)[self.owner]
        penalty = PENALTY * (np.square(x).sum(0) / np.maximum((x != 0).sum(0), 1) + 1e-6)
        weights = np.zeros(x.shape[1])
        for _ in range(60):
            logits = x @ weights + offset
            shares, wanted = self.shares(logits), self.shares(np.where(self.right, logits, -1e9))
            centred = x - np.add.reduceat(x * shares[:, None], self.starts)[self.owner]
            curvature = centred.T @ (centred * (weight * shares)[:, None]) + np.diag(penalty)
            step = np.linalg.solve(curvature, x.T @ (weight * (wanted - shares)) - penalty * weights)
            weights += step / max(1, (centred @ step).std() / 2)  # a full step can overshoot at first
            if np.abs(step).max() < 1e-3:
                break
        return weights

    def held_out(self, folds: NDArray[np.int64], offset: Vector | float = 0.0) -> Vector:
        """Each row's logit, by weights fitted without its example's fold."""
        logits = np.zeros(len(self.x))
        for fold in np.unique(folds):
            rows = folds[self.owner] == fold
            logits[rows] = (self.x @ self.fit(folds != fold, offset) + offset)[rows]
        return logits

    def firsts(self, logits: Vector) -> Iterator[tuple[Example, float, bool, bool]]:
        """Each example with its best candidate's score, whether that is shown, and whether it is right."""
        shares = self.shares(logits)
        for each, start in zip(self.examples, self.starts, strict=True):
            scores: dict[str, float] = defaultdict(float)
            for answer, share in zip(each.keys, shares[start + 1 :], strict=False):
                scores[answer] += share
            if not scores:
                yield each, 0.0, False, False
                continue
            i = each.keys.index(best := max(scores, key=scores.__getitem__))
            least = (NoHitCheck if each.case.kind == "pair" else HitCheck)(in_a_row=False).threshold(
                Policy.BALANCED
            )
            yield each, scores[best], scores[best] >= least, each.right[i]

    def report(self, title: str, logits: Vector) -> None:
        counts: dict[str, Vector] = defaultdict(lambda: np.zeros(3))
        bands = defaultdict(list)
        for each, score, shown, right in self.firsts(logits):
            name = each.suite
            counts[name] += [shown, shown and right, bool(each.case.right)]
            if shown:
                bands[min(int(score * 10), 9) / 10].append((score, right))
        figures = (
            f"{name} {2 * fixed / (shown + typos):.3f}/{fixed / max(shown, 1):.3f}"
            for name, (shown, fixed, typos) in sorted(counts.items())
        )
        print(f"{title} (F1/precision):", ", ".join(figures))
        means = (np.mean(bands[band], axis=0) for band in sorted(bands))
        print("  mean score/share right:", ", ".join(f"{score:.2f}/{right:.2f}" for score, right in means))
