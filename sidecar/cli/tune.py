"""`didyoumean tune`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from sidecar.cli import options
from sidecar.cli.commands import Commands
from sidecar.cli.editing import whoami
from sidecar.cli.options import option
from sidecar.cli.output import show
from sidecar.quality.location import open_store

if TYPE_CHECKING:
    from sidecar.tuning.tune import Outcome

app = Commands()


@app.command()
def tune(
    data: Annotated[Path, options.DATA],
    index: Annotated[str, options.INDEX],
    pairs: Annotated[
        Path | None, option("pairs", "Labels: typed and meant. Equal sides mean typed as meant.", "FILE")
    ] = None,
    log: Annotated[
        str | None, option("log", "A log, or a cluster with UBI, whose retypings are labels.", "FILE|URL")
    ] = None,
    undo: Annotated[bool, option("undo", "Take the latest tuning back.")] = False,
    redis: options.RedisUrl = None,
    journal_days: options.JournalDays = None,
    query_field: options.QueryField = None,
    encoding: options.EncodingNames = None,
    access: options.ClusterAccess = options.URL_ONLY,
    json: options.AsJson = False,
) -> None:
    """Fit the ranker to an index's verdicts, lists, feedback and pairs. It goes live only if it helps."""
    from sidecar.logs.history import read_history
    from sidecar.logs.pairs import read_pairs
    from sidecar.logs.read import Log
    from sidecar.logs.reformulations import reformulations
    from sidecar.tuning import tune
    from sidecar.tuning import undo as undoing
    from sidecar.tuning.labels import Source

    if undo:
        said = undoing.undo(data, index, redis, whoami())
        return show({"index": index, "notes": [said]}, [said], json)
    given = {Source.PAIRS: list(read_pairs(pairs, encoding))} if pairs else {}
    if log:
        source = Log(log, encoding, query_field, access)
        given[Source.RETYPINGS] = reformulations(read_history([source]))
        source.bad.warn()
    outcome = tune.tune(data, index, open_store(redis, data, days=journal_days), redis, whoami(), given)
    show(outcome, _lines(outcome), json)


def _lines(outcome: Outcome) -> Iterator[str]:
    sources = ", ".join(f"{count:,} from {name}" for name, count in outcome.sources.items()) or "none"
    yield f"Labels of {outcome.index}: {sources}. With a candidate to learn from: {outcome.labels:,}."
    if outcome.errors_before or outcome.errors_after:
        yield f"Held-out errors: {outcome.errors_before:,} as it was, {outcome.errors_after:,} tuned."
    yield from outcome.notes
    yield "The tuning is live. --undo takes it back." if outcome.live else "Nothing has changed."
