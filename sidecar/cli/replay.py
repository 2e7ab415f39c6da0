"""`didyoumean replay` and `explain`: what would be suggested, and why. They need no server."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from sidecar.cli.commands import Commands
from sidecar.cli.local import Local, speeding_up
from sidecar.cli.options import AsJson, LogFile, QueryField, Top, argument
from sidecar.cli.output import show
from sidecar.quality import text
from sidecar.text.fold import encodable

app = Commands()


@app.command()
def replay(
    log: Annotated[Path, argument("LOG")],
    local: Local,
    query_field: QueryField = None,
    top: Top = 10,
    json: AsJson = False,
) -> None:
    """Tell from a query log what would have been rescued, before any rollout."""
    from sidecar.logs import read
    from sidecar.quality.replay import replay, tally

    searches = read.Log(log, local.encoding, query_field)
    counted = tally(searches)  # first, since learning the documents is the long part
    searches.bad.warn()
    found = replay(counted, *local.open(), local.policy, _paced)
    show(found, text.replay_lines(found, top), json)


@app.command()
def explain(
    query: Annotated[str, argument("QUERY")], local: Local, log: LogFile = None, json: AsJson = False
) -> None:
    """Show why each candidate for a query won or lost."""
    from sidecar.quality.explanation import explain

    corrector, rules = local.open(log)
    found = explain([corrector], rules, local.policy, encodable(query))
    show(found, text.explanation_lines(found), json)


def _paced(queries: list[str]) -> Iterable[str]:
    from rich.console import Console
    from rich.progress import track

    quiet = not sys.stderr.isatty()
    return speeding_up(
        track(queries, "Correcting", console=Console(stderr=True), transient=True, disable=quiet)
    )
