"""Train the ranker's trees, and report figures on rows and sources that were left out.

    python tools/train_ranker.py SUITES [--pairs FILE=SUITE]... [--cache DIR] [--folds] [--sources]

Needs LightGBM. SUITES is a folder of labelled suites (see `suites.py`). --pairs has lines of
typed<TAB>right, which are asked of that suite's documents. The examples take minutes to make, so --cache
keeps them: empty it after a change to the proposers or the measures.
"""

import argparse
import pickle
import zlib
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, product, takewhile
from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy as np
from examples import Example, cut_examples, examples, planted_examples
from suites import Suite

from sidecar.correct.hit_check import HitCheck
from sidecar.correct.rank import trees
from sidecar.correct.rank.measures import DIRECTIONS, MEASURES
from sidecar.correct.suggestion import Policy
from sidecar.logs.pairs import read_pairs

NEVER_FITTED = "zh-medical"
SAME_SOURCE = {"zh-titles": "zh-web"}
FOLDS = 4
ROUNDS = 600
GROUP_WEIGHTS = {"real": 1.5, "cut": 0.5, "planted": 0.3, "moved": 0.05, "made": 0.03}
# The suites with the most errors count for more, by (suite, whether the query is a typo).
SUITE_WEIGHTS = {("zh-web", False): 2.6} | dict.fromkeys(
    product(["en-shop", "ja-titles"], [False, True]), 2.0
)
TINY_INDEX, TINY_WEIGHT = np.log(3000), 0.25
PARAMETERS = {
    "num_leaves": 31, "learning_rate": 0.06, "min_data_in_leaf": 40, "min_sum_hessian_in_leaf": 1.0,
    "lambda_l2": 5.0, "feature_fraction": 0.35, "max_bin": 63, "max_delta_step": 2.0,
    "monotone_constraints": DIRECTIONS, "deterministic": True, "force_col_wise": True, "verbose": -1,
}  # fmt: skip


class Row(NamedTuple):
    """One query."""

    suite: str
    group: str
    query: str
    kind: str
    is_typo: bool
    texts: list[str]
    keys: list[str]
    right: list[bool]
    measures: np.ndarray


def rows_of(folder: Path, cache: Path | None) -> list[Row]:
    found = examples(Suite(folder))
    if folder.name == NEVER_FITTED:
        found = takewhile(lambda each: each.group == "real", found)
    return kept(found, cache and cache / folder.name)


def rows_of_pairs(path: Path, folder: Path, known: set[str], cache: Path | None) -> list[Row]:
    """Without those that are a suite's cases, which would reach the fit from a fold that is left out."""
    pairs, suite = [pair[:2] for pair in read_pairs(path) if known.isdisjoint(pair[:2])], Suite(folder)
    return kept(
        chain(cut_examples(suite, pairs), planted_examples(suite, pairs)), cache and cache / path.name
    )


def kept(found: Iterable[Example], cache: Path | None) -> list[Row]:
    if cache and cache.exists():
        return [Row(*row) for row in pickle.loads(cache.read_bytes())]
    rows = []
    for suite, group, case, texts, keys, features, right in found:
        measures = np.array(
            [[each.measures.get(name, 0) for name in MEASURES] for each in features], np.float32
        )
        rows.append(Row(suite, group, case.query, case.kind, bool(case.right), texts, keys, right, measures))
    if cache:
        cache.write_bytes(pickle.dumps([*map(tuple, rows)]))
    return rows


def weight_of(row: Row) -> float:
    """No real row has a tiny index, so there the others count for more."""
    if row.measures[0, [*MEASURES].index("index_size")] < TINY_INDEX:
        return TINY_WEIGHT
    extra = SUITE_WEIGHTS.get((row.suite, row.is_typo), 1) if row.group in ("real", "cut") else 1
    return GROUP_WEIGHTS[row.group] * extra


def train(rows: list[Row]) -> lightgbm.Booster:
    """The candidates of a query compete with each other, and with the query as typed at the logit 0."""
    rows = [row for row in rows if row.keys and row.suite != NEVER_FITTED]
    owner = np.repeat(np.arange(len(rows)), [len(row.keys) for row in rows])
    right = np.concatenate([row.right for row in rows])
    weight = np.array([*map(weight_of, rows)])[owner]

    def objective(logits: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
        odds = np.exp(np.minimum(logits, 50))
        share = odds / (1 + np.bincount(owner, odds))[owner]
        wanted = odds * right / (1e-30 + np.bincount(owner, odds * right))[owner]
        return weight * (share - wanted), weight * np.maximum(share * (1 - share), 1e-6)

    data = lightgbm.Dataset(np.concatenate([row.measures for row in rows]), right)
    return lightgbm.train({**PARAMETERS, "objective": objective}, data, ROUNDS)


def firsts(booster: lightgbm.Booster, rows: list[Row]) -> list[tuple[Row, float, int]]:
    """Each query with its first suggestion's score and position. Paths to one answer add up."""
    odds = iter(np.exp(booster.predict(np.concatenate([row.measures for row in rows if row.keys]))))
    found = []
    for row in rows:
        own, by_key = [next(odds) for _ in row.keys], defaultdict(float)
        for key, value in zip(row.keys, own, strict=True):
            by_key[key] += value
        best = max(range(len(own)), key=lambda i: (by_key[row.keys[i]], own[i]), default=-1)
        found.append((row, by_key[row.keys[best]] / (1 + sum(own)) if own else 0.0, best))
    return found


def report(title: str, found: list[tuple[Row, float, int]]) -> None:
    least, counts, bands = (
        HitCheck(in_a_row=False).threshold(Policy.BALANCED),
        defaultdict(lambda: np.zeros(3)),
        defaultdict(list),
    )
    for row, score, best in found:
        shown = score >= least
        counts[row.suite if row.group == "real" else row.group] += [
            shown,
            shown and row.right[best],
            row.is_typo,
        ]
        if shown and row.group == "real":
            bands[min(int(score * 10), 9)].append((score, row.right[best]))
    print(title)
    for name, (shown, fixed, typos) in sorted(counts.items()):
        print(f"  {name:12} F1 {2 * fixed / (shown + typos):.3f}  precision {fixed / max(shown, 1):.3f}")
    means = (np.mean(bands[band], axis=0) for band in sorted(bands))
    print(
        "  mean score/share right:",
        ", ".join(f"{score:.2f}/{right:.2f}" for score, right in means),
        flush=True,
    )


def query_fold(query: str) -> int:
    return zlib.crc32(query.encode()) % FOLDS


def source_of(row: Row) -> str:
    return SAME_SOURCE.get(row.suite, row.suite)


def trees_without(source: object, cache: Path) -> Path:
    return cache / f"without-{source}.pkl"


def left_out(rows: list[Row], fold_of, cache: Path | None = None) -> list[tuple[Row, float, int]]:
    """The suite that is never fitted is reported from the shipped trees instead."""
    rows, found = [row for row in rows if row.suite != NEVER_FITTED], []
    for fold in sorted({*map(fold_of, rows)}):
        booster = train([row for row in rows if fold_of(row) != fold])
        if cache:
            trees_without(fold, cache).write_bytes(pickle.dumps(tuple(as_arrays(booster))))
        found += firsts(booster, [row for row in rows if fold_of(row) == fold])
    return found


def as_arrays(booster: lightgbm.Booster) -> trees.Trees:
    roots, nodes = [], []
    for tree in booster.dump_model()["tree_info"]:
        roots.append(len(nodes))
        waiting = [tree["tree_structure"]]
        for node in waiting:  # Breadth first, so that two children stand side by side.
            if "leaf_value" in node:
                nodes.append((trees.LEAF, 0, 0, node["leaf_value"]))
            else:
                nodes.append(
                    (
                        node["split_feature"],
                        node["threshold"],
                        roots[-1] + len(waiting),
                        node["internal_value"],
                    )
                )
                waiting += [node["left_child"], node["right_child"]]
    columns = map(
        np.array,
        [roots, *zip(*nodes, strict=True)],
        [np.int32, np.int8, np.float32, np.int32, np.float32],
        strict=True,
    )
    return trees.Trees(*columns)


def save(booster: lightgbm.Booster) -> None:
    arrays = as_arrays(booster)._asdict()
    np.savez_compressed(Path(trees.__file__).with_name("trees.npz"), names=np.array([*MEASURES]), **arrays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", type=Path)
    parser.add_argument("--pairs", action="append", default=[], metavar="FILE=SUITE")
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--folds", action="store_true", help="also score each query with its rows left out")
    parser.add_argument(
        "--sources", action="store_true", help="also score each suite with its source left out"
    )
    given = parser.parse_args()
    if given.cache:
        given.cache.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        rows = [
            row
            for each in pool.map(partial(rows_of, cache=given.cache), sorted(given.suites.iterdir()))
            for row in each
        ]
    known = {row.query for row in rows if row.group == "real"}
    for path, name in (each.split("=") for each in given.pairs):
        rows += rows_of_pairs(Path(path), given.suites / name, known, given.cache)
    print(f"{len(rows):,} queries, {sum(len(row.keys) for row in rows):,} candidates", flush=True)
    save(booster := train(rows))
    report("Never fitted", firsts(booster, [row for row in rows if row.suite == NEVER_FITTED]))
    if given.folds:
        report("Rows left out", left_out(rows, lambda row: query_fold(row.query), given.cache))
    if given.sources:
        report("Source left out", left_out(rows, source_of, given.cache))


if __name__ == "__main__":
    main()
