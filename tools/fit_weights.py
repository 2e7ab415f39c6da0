"""Refit the ranker's weights, and report cross-validated figures: `python tools/fit_weights.py SUITES`.

SUITES is a folder of labelled suites (see `suites.py`). weights.toml says which weights there are: to try a
measure, add a line for it. The model is a conditional logit: the typed query competes with the logit 0.
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from examples import Example, examples, written_examples
from numpy.typing import NDArray
from suites import Suite

from sidecar.correct import rank
from sidecar.correct.decide import THRESHOLDS
from sidecar.correct.suggestion import Policy

Vector = NDArray[np.float64]
Name = tuple[str, str]
"""A table of weights.toml, and a measure."""

FOLDS = 4
PENALTY = 0.05
GROUP_WEIGHTS = {"made": 0.4, "small": 0.6, "written": 3.0}


class Table:
    """A row for each example's typed query, followed by a row for each of its candidates."""

    def __init__(self, found: Sequence[Example], names: Sequence[Name]) -> None:
        self.examples = found
        rows = [features for each in found for features in [None, *each.features]]
        self.x = np.array(
            [
                [row.measures.get(name, 0) if row and table in row.tables else 0 for table, name in names]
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
            real[each.suite] += each.group == "real"
        # A small suite counts for more than its size.
        self.weight = np.array([GROUP_WEIGHTS.get(e.group) or (2000 / real[e.suite]) ** 0.5 for e in found])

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
            weights += step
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

    def firsts(self, logits: Vector) -> list[tuple[float, bool]]:
        """For each example, its first suggestion's score and whether it is right."""
        shares, firsts = self.shares(logits), []
        for each, start in zip(self.examples, self.starts, strict=True):
            scores: dict[str, float] = defaultdict(float)
            for answer, share in zip(each.answers, shares[start + 1 :], strict=False):
                scores[answer] += share
            best = max(scores, key=scores.__getitem__, default=None)
            firsts.append((scores[best], each.right[each.answers.index(best)]) if best else (0.0, False))
        return firsts

    def report(self, title: str, logits: Vector, threshold: float = THRESHOLDS[Policy.BALANCED]) -> None:
        counts: dict[str, Vector] = defaultdict(lambda: np.zeros(3))
        for each, (score, right) in zip(self.examples, self.firsts(logits), strict=True):
            shown = score >= threshold
            counts[each.suite if each.group == "real" else each.group] += [
                shown,
                shown and right,
                bool(each.case.right),
            ]
        figures = (
            f"{name} {2 * fixed / (shown + typos):.3f}/{fixed / max(shown, 1):.3f}"
            for name, (shown, fixed, typos) in sorted(counts.items())
        )
        print(f"{title} (F1/precision):", ", ".join(figures))


def write(weights: dict[Name, float]) -> None:
    tables = defaultdict(list)
    for (table, name), weight in weights.items():
        tables[table].append(f"{name} = {weight:.3f}\n")
    text = "".join(f"\n[{table}]\n{''.join(lines)}" for table, lines in tables.items())
    Path(rank.__file__).with_name("weights.toml").write_text(f"# Fitted by tools/fit_weights.py.\n{text}")


def main(folder: Path) -> None:
    found = [example for each in sorted(folder.iterdir()) for example in examples(Suite(each))]
    found += written_examples()
    names = [(table, name) for table, weights in rank.weights().items() for name in weights]
    table = Table(found, names)
    table.report("Rows held out", table.held_out(np.arange(len(found)) % FOLDS))
    table.report(
        "Suite held out", table.held_out(np.unique([e.suite for e in found], return_inverse=True)[1])
    )
    write(dict(zip(names, table.fit(np.ones(len(found), bool)), strict=True)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
