"""`didyoumean train`"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sidecar.cli.commands import Commands
from sidecar.cli.options import DATA, INDEX, AsJson, EncodingNames, PairsFile, option
from sidecar.cli.output import print_json
from sidecar.errors import UserError
from sidecar.models.presets import DECAY, PRESETS, VIEWS

if TYPE_CHECKING:
    from sidecar.models.trainer import Progress
    from sidecar.models.training_data import TrainingData

app = Commands()


@app.command()
def train(
    data: Annotated[Path, DATA],
    index: Annotated[str, INDEX],
    log: Annotated[Path | None, option("log", "A query log, in place of the learnt one.", "FILE")] = None,
    pairs: PairsFile = None,
    minutes: Annotated[float, option("minutes", "The most time to take.", "N")] = 20,
    preset: Annotated[
        str | None, option("preset", "small, paper, paper-6 or paper-12. Default: paper with a GPU.", "NAME")
    ] = None,
    shared_ids: Annotated[
        str, option("shared-ids", "GUIDE's views: any of phonetic, fuzzy and visual.", "LIST")
    ] = "phonetic,visual",
    decay: Annotated[float, option("decay", "How fast a logged query loses weight, a day.", "RATE")] = DECAY,
    only_with_gpu: Annotated[bool, option("only-with-gpu", "Without a GPU, do nothing.")] = False,
    encoding: EncodingNames = None,
    json: AsJson = False,
) -> None:
    """Train the models for a built index. A running sidecar takes them up by itself."""
    started, views = time.monotonic(), list(dict.fromkeys(shared_ids.lower().replace(",", " ").split()))
    if not 0 < minutes < math.inf or not 0 <= decay < math.inf:
        raise UserError("--minutes must be above 0, and --decay at least 0")
    if preset and preset.lower() not in PRESETS["guide"]:
        raise UserError(f"there is no preset {preset}: choose from {', '.join(PRESETS['guide'])}")
    if not views or not set(views) <= set(VIEWS):
        raise UserError(f"--shared-ids takes one or more of {', '.join(VIEWS)}")
    if only_with_gpu and not (find_spec("torch") and import_module("torch").cuda.is_available()):
        return
    if not find_spec("torch"):
        raise UserError("training needs torch: run `pip install '.[models]'` in the project's folder")
    dataset = read_training_data(data, index, log, pairs, decay, encoding)

    from sidecar.models import train

    plan = train.TrainingOptions(minutes, preset and preset.lower(), views, spent=time.monotonic() - started)
    with _progress() as report:
        facts = train.train(data, index, dataset, plan, report)
    if json and facts:
        print_json({"index": index, "models": facts})
    for each in () if json else facts:
        typer.echo(
            "Trained {model} ({preset}, {device}) on {texts:,} texts in {seconds:.0f} s: "
            "{examples:,} examples, held-out loss {loss:.3f}".format(**each)
        )


def read_training_data(
    data: Path, index: str, log: Path | None, pairs: Path | None, decay: float, encoding: EncodingNames
) -> TrainingData:
    from sidecar.cli.sources import read_given
    from sidecar.corpus import learnt, store
    from sidecar.corpus.snapshot import Snapshot
    from sidecar.models.training_data import TrainingData, query_weights

    if not (version := store.current(data, index)):
        raise UserError(f"{data} has no snapshot of {index}: run `didyoumean build` first")
    snapshot, given = Snapshot.open(version), read_given(log, pairs, encoding)
    known = learnt.load(store.index_folder(data, index), given._replace(pairs=given.pairs or []))
    return TrainingData(
        list(snapshot.fields.all()), query_weights(known.log, decay), snapshot.facts.languages, known.pairs
    )


@contextmanager
def _progress() -> Iterator[Callable[[str, Progress], None]]:
    """On standard error: a bar on a terminal, and elsewhere a line for each tenth."""
    from rich.console import Console
    from rich.progress import Progress as Bars

    console, tenths = Console(stderr=True), set()
    with Bars(console=console, transient=True, disable=not console.is_terminal) as bars:
        bar = bars.add_task("Preparing", total=1)

        def report(kind: str, progress: Progress) -> None:
            loss = f", held-out loss {progress.loss:.3f}" * math.isfinite(progress.loss)
            text = f"{kind}: {progress.examples:,} examples{loss}"
            bars.update(bar, completed=progress.share, description=text)
            if not console.is_terminal and (tenth := (kind, int(10 * progress.share))) not in tenths:
                tenths.add(tenth)
                typer.echo(f"{progress.share:4.0%} {text}", err=True)

        yield report
