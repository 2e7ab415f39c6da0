"""`didyoumean forget`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from sidecar.cli.commands import Commands
from sidecar.cli.options import DATA, AsJson, RedisUrl, argument
from sidecar.cli.output import show
from sidecar.errors import UserError
from sidecar.quality.location import open_store
from sidecar.quality.sqlite import SqliteStore
from sidecar.quality.store import JournalStore

if TYPE_CHECKING:
    from sidecar.quality.forgetting import Forgotten

app = Commands()


@app.command()
def forget(
    texts: Annotated[list[str], argument("TEXT...")],
    data: Annotated[Path, DATA],
    redis: RedisUrl = None,
    json: AsJson = False,
) -> None:
    """Erase every query that holds a text from the journal, the learnt logs and pairs, and the snapshots."""
    from sidecar.quality.forgetting import TextsToForget, forget_in_indices, forget_in_journal

    unwanted, journals = TextsToForget(texts), dict[str, JournalStore]()
    if redis:
        journals["Redis"] = open_store(redis, None)
    try:
        file = SqliteStore(data)
        if file.path in data.iterdir():  # also with Redis, since it may be from before that
            journals[str(file.path)] = file
    except OSError as error:
        raise UserError(f"cannot read {data}: {error.strerror}") from error
    erased = {name: forget_in_journal(journal, unwanted) for name, journal in journals.items()}
    indices = forget_in_indices(data, unwanted)
    show({"journals": erased, "indices": indices}, _lines(erased, indices), json)
    if failed := next((each for each in indices if each.problem), None):
        raise UserError(f"{failed.index} may still hold it: {failed.problem}. Then run forget again.")


def _lines(erased: dict[str, int], indices: list[Forgotten]) -> Iterator[str]:
    for name, records in erased.items():
        yield f"The journal in {name}: {records:,} records erased."
    for each in indices:
        rebuilt = ", and the snapshot built again" * each.rebuilt
        yield f"{each.index}: {each.queries:,} logged queries and {each.pairs:,} pairs erased{rebuilt}."
    yield ""
    yield "What may still hold it:"
    for each in indices:
        if each.in_documents:
            yield f"  The documents of {each.index}, and so its snapshot: change them, build, forget again."
        if each.has_models:
            yield f"  The models of {each.index}, if trained on it: train and forget again."
    yield "  List entries and their log of changes, your own log files, and backups."
    yield (
        "  Redis's files, until it rewrites them."
        if "Redis" in erased
        else "  A journal in Redis: give --redis."
    )
