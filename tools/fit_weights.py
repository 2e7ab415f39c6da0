"""Refit weights.toml, and report cross-validated figures. Do it after `train_ranker.py`.

    python tools/fit_weights.py SUITES --data DIR --pairs FILE=INDEX...

weights.toml says which weights there are. They are fitted in two steps, with all else held still.

1. --pairs, lines of typed<TAB>right, with the snapshot INDEX in --data: the table `unchecked`.
2. With models trained in --data under the suites' and the pairs' index names: the models' tables.
"""

import argparse
from collections.abc import Callable, Iterator
from itertools import filterfalse
from pathlib import Path

import numpy as np
from conditional_logit import Table
from examples import Example, example
from suites import Case, Suite

from sidecar.corpus import store
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct import rank
from sidecar.correct.corrector import Corrector
from sidecar.correct.rank.consult import open_models
from sidecar.logs.pairs import read_pairs

FOLDS = 4
MOST_PAIRS = 3000
"""Of one file, evenly spread."""


def is_a_models(table: str) -> bool:
    return table.startswith(("guide", "catalog"))


def refit(found: list[Example], chosen: Callable[[str], bool]) -> None:
    """Fit the chosen tables, and put their weights in force and in weights.toml."""
    weights = rank.weights()
    names = [(table, name) for table in weights if chosen(table) for name in weights[table]]
    table = Table(found, names)
    rows = [row for each in found for row in [None, *each.features]]
    still = [
        row and rank.scored(row.measures, tuple(filterfalse(chosen, row.scorers)), row.forest) for row in rows
    ]
    offset = np.array([row.logit if row else 0.0 for row in still])
    if is_a_models(names[0][0]):
        table.report("Models' scores unused", offset)
    table.report("Rows held out", table.held_out(np.arange(len(found)) % FOLDS, offset))
    suites = np.unique([each.suite for each in found], return_inverse=True)[1]
    table.report("Suite held out", table.held_out(suites, offset))
    for (part, name), weight in zip(names, table.fit(np.ones(len(found), bool), offset), strict=True):
        weights[part][name] = weight
    text = "# Fitted by tools/fit_weights.py.\n"
    for part, each in weights.items():
        text += f"\n[{part}]\n" + "".join(f"{name} = {weight:.3f}\n" for name, weight in each.items())
    Path(rank.__file__).with_name("weights.toml").write_text(text)
    rank.weights.cache_clear()


def pair_examples(pairs: list[str], data: Path, *, models: bool) -> Iterator[Example]:
    for path, index in (each.rsplit("=", 1) for each in pairs):
        snapshot = Snapshot.open(store.current(data, index))
        corrector = Corrector(
            snapshot, open_models(store.current(data, index, "model")) if models else None, hit_check=False
        )
        rows = list(read_pairs(Path(path), "utf-8"))
        for typed, right, _ in rows[:: max(len(rows) // MOST_PAIRS, 1)]:
            case = Case(typed, (right,) if right != typed else (), "pair")
            yield example(Path(path).name.partition(".")[0], "real", case, corrector)


def model_examples(suites: list[Suite], data: Path) -> Iterator[Example]:
    for suite in suites:
        if trained := store.current(data, suite.name, "model"):
            corrector = Corrector(suite.corrector().corpus, open_models(trained))
            yield from (example(suite.name, "real", case, corrector) for case in suite.cases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", type=Path)
    parser.add_argument("--pairs", action="append", required=True)
    parser.add_argument("--data", type=Path, required=True)
    given = parser.parse_args()
    suites = [Suite(each) for each in sorted(given.suites.iterdir())]
    refit(list(pair_examples(given.pairs, given.data, models=False)), "unchecked".__eq__)
    refit(
        [*model_examples(suites, given.data), *pair_examples(given.pairs, given.data, models=True)],
        is_a_models,
    )


if __name__ == "__main__":
    main()
