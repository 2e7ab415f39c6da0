"""Each model alone, with no snapshot and no ranker: what its parts are worth, and how its peers do.

    PYTHONPATH=.:tests python benchmarks/ablations.py FOLDER [--seconds 120] [--only MODEL] [--trained DIR]

FOLDER holds `pairs/mcsc.tsv.gz`, `pairs/mcsc-log.txt.gz` and the suite `suites/ja-titles`. Every variant is a
`small` model, trained for the same CPU time on one thread. With `--trained`, nothing is trained: the models
of the indices `mcsc` and `ja-titles` in that data folder are scored, which needs symspellpy.
"""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch

from sidecar.corpus import store
from sidecar.logs.pairs import read_pairs
from sidecar.logs.read import read_queries
from sidecar.models import scripts
from sidecar.models.catalog import Catalog
from sidecar.models.catalog_task import CatalogTask
from sidecar.models.guide import Guide
from sidecar.models.guide_task import GuideTask
from sidecar.models.presets import PRESETS
from sidecar.models.task import Task
from sidecar.models.trainer import Trainer
from sidecar.models.training_data import TrainingData, query_weights
from sidecar.models.typos import Slip
from sidecar.quality.evaluation import Outcome, figures
from tools.suites import Suite

Correct = Callable[[Sequence[str]], list[str]]
Variants = Iterator[tuple[str, Correct]]
Row = tuple[str, Sequence[str]]
"""What was typed, and the right answers."""

COLUMNS = ("precision", "recall", "f1", "cer")
BATCH = 32


def trained(task: Task[Any], seconds: float) -> Correct:
    for _ in Trainer(task, torch.device("cpu")).run(seconds, time.process_time):
        pass
    correct: Correct = task.model.correct
    return correct


def model_file(data: Path, index: str, kind: str) -> Path:
    if not (folder := store.current(data, index, "model")):
        raise SystemExit(f"{data} has no models of {index}")
    return folder / f"{kind}.safetensors"


def guide_ablations(log: Path, seconds: float) -> Variants:
    dataset = TrainingData([], query_weights(list(read_queries(log))), ["zh"])
    for views in (["phonetic"], ["fuzzy"], ["visual"], ["phonetic", "visual"]):
        torch.manual_seed(0)
        yield " and ".join(views), trained(GuideTask(dataset, PRESETS["guide"]["small"], views), seconds)


def guide_decoders(data: Path) -> Variants:
    model = Guide.load(model_file(data, "mcsc", "guide"))
    for name, model.tables["one_pass"] in [("one pass", True), ("beam search", False)]:
        yield name, model.correct


def random_noise(letters: str) -> Slip:
    """One or two characters dropped, added, replaced or swapped, with no regard to script or keyboard."""

    def slip(text: str, rng: random.Random) -> str:
        for _ in range(rng.choices((1, 2), (85, 15))[0]):
            i, other = rng.randrange(len(text) or 1), rng.choice(letters)
            first, second = text[i : i + 1], text[i + 1 : i + 2]
            changes = second, other + first + second, other + second, second + first
            text = text[:i] + rng.choice(changes) + text[i + 2 :]
        return text

    return slip


def catalog_ablations(titles: list[str], seconds: float) -> Variants:
    for name, typos, normalise in [
        ("script-aware noise, normalised", None, None),
        ("random noise, normalised", random_noise("".join(titles)), None),
        ("script-aware noise, not normalised", None, scripts.simplify),
    ]:
        torch.manual_seed(0)
        task = CatalogTask(TrainingData(titles, {}, ["ja"]), PRESETS["catalog"]["small"], typos, normalise)
        yield name, trained(task, seconds)


def by_symspell(titles: list[str], unit: str, distance: int) -> Correct:
    import peers

    guess = peers.symspell(titles, distance, unit)
    return lambda texts: [next(iter(guess(text)), text.lower()) for text in texts]


def catalog_and_peers(titles: list[str], data: Path) -> Variants:
    model = Catalog.load(model_file(data, "ja-titles", "catalog"))
    model.normalise = scripts.normaliser(True)
    yield "catalog model", model.correct
    yield "as typed", list
    for name, unit in {"words": r"[\p{Han}\p{Hiragana}\p{Katakana}ー]+|[a-z]+", "whole titles": ".+"}.items():
        for distance in (1, 2):
            yield f"SymSpell on {name}, distance {distance}", by_symspell(titles, unit, distance)


def outcomes(correct: Correct, rows: list[Row]) -> list[Outcome]:
    texts = [typed for typed, _ in rows]
    answers = [text for i in range(0, len(texts), BATCH) for text in correct(texts[i : i + BATCH])]
    return [
        min((Outcome(typed, right, given, 1.0) for right in rights), key=lambda each: each.errors)
        for (typed, rights), given in zip(rows, answers, strict=True)
    ]


def report(title: str, variants: Variants, groups: dict[str, list[Row]]) -> None:
    heads = [title, *COLUMNS, *(f"exact_match of {len(rows):,} {name}" for name, rows in groups.items())]
    print(f"\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for name, correct in variants:
        found = [outcomes(correct, rows) for rows in groups.values()]
        overall = figures([each for group in found for each in group])
        cells = [*(overall[column] for column in COLUMNS), *(figures(each)["exact_match"] for each in found)]
        print(f"| {name} | {' | '.join(f'{cell:.3f}' for cell in cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=120, help="of CPU time, for each variant")
    parser.add_argument("--only", choices=PRESETS)
    parser.add_argument("--trained", type=Path, metavar="DIR")
    options = parser.parse_args()
    torch.set_num_threads(1)
    folder, data, seconds = options.folder, options.trained, options.seconds
    if options.only != "catalog":
        variants = (
            guide_decoders(data) if data else guide_ablations(folder / "pairs/mcsc-log.txt.gz", seconds)
        )
        pairs = read_pairs(folder / "pairs/mcsc.tsv.gz")
        report("GUIDE on mcsc", variants, {"queries": [(typed, [right]) for typed, right, _ in pairs]})
    if options.only != "guide":
        suite = Suite(folder / "suites/ja-titles")
        titles = suite.documents
        variants = catalog_and_peers(titles, data) if data else catalog_ablations(titles, seconds)
        groups: dict[str, list[Row]] = defaultdict(list)
        for case in suite.cases:
            if case.right:
                group = "generated slips" if case.kind.startswith("generated") else "readings and romaji"
                groups[group].append((case.query, case.right))
        report("ja-titles' typos", variants, groups)


if __name__ == "__main__":
    main()
