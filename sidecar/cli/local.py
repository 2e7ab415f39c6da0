"""What the commands that correct with no server have in common."""

import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from sidecar.cli.options import INDEX, CodesOption, DataFolder, Docs, EncodingNames, Fields, PolicyOption
from sidecar.correct.suggestion import Codes, Policy
from sidecar.errors import UserError

if TYPE_CHECKING:
    from sidecar.correct.corrector import Corrector
    from sidecar.correct.rules import Rules

_INTERPRETED_SECONDS = 1.0


class Local(NamedTuple):
    """The options that say what to correct against: a file of documents, or a snapshot."""

    docs: Docs = None
    field: Fields = None
    encoding: EncodingNames = None
    data: DataFolder = None
    index: Annotated[str | None, INDEX] = None  # type: ignore[assignment]
    policy: PolicyOption = Policy.BALANCED
    codes: CodesOption = Codes.KEEP

    def open(self, log: Path | None = None) -> tuple[Corrector, Rules]:
        from sidecar.cli.sources import read_given, snapshot_from_file
        from sidecar.correct.corrector import Corrector
        from sidecar.correct.rules import NO_RULES
        from sidecar.lists.live import rules_in

        if self.docs:
            given = read_given(log, None, self.encoding)
            corrector = Corrector(snapshot_from_file(self.docs, self.field or [], self.encoding, given))
        elif self.data and self.index:
            corrector = _stored(self.data, self.index)
        else:
            raise UserError("name the documents with --docs FILE, or a snapshot with --data DIR --index NAME")
        rules = rules_in(self.data, self.index or "") if self.data else NO_RULES
        return corrector, replace(rules, codes=self.codes)


def _stored(data: Path, index: str) -> Corrector:
    from sidecar.corpus import store
    from sidecar.corpus.snapshot import Snapshot
    from sidecar.correct.corrector import Corrector
    from sidecar.correct.rank.consult import open_models
    from sidecar.tuning.store import read

    if not (folder := store.current(data, index)):
        raise UserError(f"{data} holds no snapshot of {index}: make one with didyoumean build")
    models = None
    if trained := store.current(data, index, "model"):
        try:
            models = open_models(trained)
        except UserError as error:
            typer.echo(f"didyoumean: going on with the snapshot alone: {error}", err=True)
    corrector = Corrector(Snapshot.open(folder), models)
    corrector.forest = read(store.index_folder(data, index)).forest
    return corrector


def inline_query(query: str) -> str:
    """The value of --query: JSON, or the name of a file that holds it."""
    if query.lstrip().startswith("{"):
        return query
    try:
        return Path(query.removeprefix("@")).read_text(encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise UserError(f"--query must be JSON, or a UTF-8 file that holds it: {error}") from None


def typed_lines() -> Iterator[str]:
    for line in sys.stdin.buffer:
        yield line.decode("utf-8-sig", "replace").rstrip("\r\n")


def speeding_up[T](queries: Iterable[T]) -> Iterator[T]:
    """Compiles the kernels once the work on these queries has shown itself to be worth it."""
    from sidecar.kernels import compile_kernels

    spent = 0.0
    for query in queries:
        if spent > _INTERPRETED_SECONDS:
            compile_kernels()
        started = time.monotonic()
        yield query
        spent += time.monotonic() - started
