"""`didyoumean replay` and `explain`: what would be suggested, and why. They need no server."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.local import corrector_from, rules_from, speeding_up
from sidecar.cli.options import (
    DATA,
    INDEX,
    AsJson,
    Docs,
    EncodingNames,
    Fields,
    LogFile,
    PolicyOption,
    QueryField,
)
from sidecar.cli.reports import Top, show
from sidecar.correct.suggestion import Policy
from sidecar.quality import text

app = typer.Typer()


@app.command()
def replay(
    log: Annotated[Path, typer.Argument(metavar="LOG", show_default=False)],
    docs: Docs = None,
    field: Fields = None,
    query_field: QueryField = None,
    encoding: EncodingNames = None,
    data: Annotated[Path | None, DATA] = None,
    index: Annotated[str | None, INDEX] = None,
    policy: PolicyOption = Policy.BALANCED,
    top: Top = 10,
    json: AsJson = False,
) -> None:
    """Tell from a query log what would have been rescued, before any rollout."""
    from sidecar.logs import read
    from sidecar.quality.replay import replay, tally

    searches = read.Log(log, encoding, query_field)
    counted = tally(searches)  # first, since learning the documents is the long part
    if summary := searches.bad.summary():
        typer.echo(summary, err=True)
    corrector = corrector_from(docs, field, None, encoding, data, index)
    found = replay(counted, corrector, rules_from(data, index), policy, _paced)
    show(found, text.replay_lines(found, top), json)


@app.command()
def explain(
    query: Annotated[str, typer.Argument(metavar="QUERY", show_default=False)],
    docs: Docs = None,
    field: Fields = None,
    log: LogFile = None,
    encoding: EncodingNames = None,
    data: Annotated[Path | None, DATA] = None,
    index: Annotated[str | None, INDEX] = None,
    policy: PolicyOption = Policy.BALANCED,
    json: AsJson = False,
) -> None:
    """Show why each candidate for a query won or lost."""
    from sidecar.quality.explanation import explain
    from sidecar.text.fold import encodable

    corrector = corrector_from(docs, field, log, encoding, data, index)
    found = explain([corrector], rules_from(data, index), policy, encodable(query))
    show(found, text.explanation_lines(found), json)


def _paced(queries: list[str]) -> Iterable[str]:
    from rich.console import Console
    from rich.progress import track

    quiet = not sys.stderr.isatty()
    return speeding_up(
        track(queries, "Correcting", console=Console(stderr=True), transient=True, disable=quiet)
    )
