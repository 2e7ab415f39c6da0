"""What tuning gains on each suite, when the suite's source is left out of the ranker's fit.

    python tools/learning_curve.py SUITES --cache DIR

DIR is the cache of `train_ranker.py --sources`, which keeps each of those fits there. Some of a suite's rows
are the labels, and the others are scored. The figure is the share of their errors (1 - F1) that is removed.
"""

import argparse
import pickle
import random
from pathlib import Path

import numpy as np
from train_ranker import NEVER_FITTED, Row, rows_of, source_of, trees_without

from sidecar.correct.rank import trees
from sidecar.kernels import compile_kernels
from sidecar.tuning.batch import Batch
from sidecar.tuning.examples import Example
from sidecar.tuning.labels import Label, Source
from sidecar.tuning.trial import trial

SIZES = (100, 300, 600, 1500)


def examples(rows: list[Row]) -> list[Example]:
    labels = [Label(row.query, Source.PAIRS, () if row.is_typo else (row.query,)) for row in rows]
    return [
        Example(row.measures, row.keys, label, row.right, not any(row.right))
        for row, label in zip(rows, labels, strict=True)
    ]


def shuffled(rows: list[Row], rng: random.Random) -> list[Row]:
    """Each row gets another's label: as meant, or the candidate in the same place."""
    return [
        row._replace(right=[*other.right, *[False] * len(row.keys)][: len(row.keys)], is_typo=other.is_typo)
        for row, other in zip(rows, rng.sample(rows, len(rows)), strict=True)
    ]


def f1_before_and_after(labels: list[Row], scored: list[Row], base: trees.Trees) -> list[float]:
    batch, typos = (
        Batch(examples([row for row in scored if row.keys]), base),
        sum(row.is_typo for row in scored),
    )
    forests = base, trial(examples(labels), base, base, {}).forest or base
    outcomes = [batch.outcomes(batch.logits_by(forest)) for forest in forests]
    return [2 * is_right.sum() / (is_shown.sum() + typos) for is_shown, is_right in outcomes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--draws", type=int, default=5)
    given = parser.parse_args()
    compile_kernels()
    for folder in sorted(given.suites.iterdir()):
        rows = [row for row in rows_of(folder, given.cache) if row.group == "real"]
        base = trees.shipped()[1]
        if folder.name != NEVER_FITTED:
            base = trees.Trees(*pickle.loads(trees_without(source_of(rows[0]), given.cache).read_bytes()))
        print(f"{folder.name:12}", end="")
        for size, is_shuffled in [*((size, False) for size in SIZES), (600, True)]:
            results = []
            for seed in range(given.draws * (size < 0.8 * len(rows))):
                drawn = (rng := random.Random(seed)).sample(rows, len(rows))
                labels = shuffled(drawn[:size], rng) if is_shuffled else drawn[:size]
                results.append(f1_before_and_after(labels, drawn[size:], base))
            if results:
                before, after = np.mean(results, axis=0)
                name = "shuffled" if is_shuffled else size
                print(
                    f"  {name}: {before:.3f} to {after:.3f} ({(after - before) / (1 - before):.0%})", end=""
                )
        print(flush=True)


if __name__ == "__main__":
    main()
