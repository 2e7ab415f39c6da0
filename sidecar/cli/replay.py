"""`didyoumean replay` and `explain`: what would be suggested, and why. They need no server."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from sidecar.cli import options
from sidecar.cli.commands import Commands
from sidecar.cli.local import Local, inline_query, speeding_up
from sidecar.cli.options import AsJson, LogFile, QueryField, Top, argument, option
from sidecar.cli.output import show
from sidecar.cluster.connection import Cluster
from sidecar.errors import UserError
from sidecar.quality.text import explanation_lines, replay_lines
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
    show(found, replay_lines(found, top), json)


@app.command()
def explain(
    text: Annotated[str | None, argument("QUERY", "Words or, with --cluster, a search's JSON body.")] = None,
    *,
    local: Local,
    log: LogFile = None,
    json: AsJson = False,
    cluster: options.ClusterUrl = None,
    query: Annotated[str | None, option("query", "A search's body, or a file that holds it.", "JSON")] = None,
    trigger: Annotated[list[str] | None, option("trigger", "As for serve.", "[INDEX=]TRIGGER")] = None,
    words_in_filter: Annotated[
        list[str] | None, option("words-in-filter", "As for serve.", "[INDEX=]FIELD")
    ] = None,
    access: options.ClusterAccess = options.URL_ONLY,
) -> None:
    """Show why each candidate for a query won or lost. With --cluster, run the search and its checks."""
    from sidecar.quality.explanation import explain
    from sidecar.serve.behaviour import Behaviours

    if text is None and query is None:
        raise UserError("give the words to explain, or a search's body with --query")
    typed = encodable(inline_query(query or "") if text is None else text)
    is_body = text is None or typed.lstrip().startswith("{")
    if is_body and not (cluster and local.index):
        raise UserError("a search's body is run on the cluster: give --cluster URL and --index NAME")
    behaviours = Behaviours.parse(trigger=trigger, words_in_filter=words_in_filter)
    corrector, rules = local.open(log)
    if cluster and local.index:
        from sidecar.cli.live import all_words, explain_on
        from sidecar.serve.hook.rehearsal import search_body

        body = search_body(typed) if is_body else all_words(typed)
        found = explain_on(Cluster.parse(cluster, *access), local, corrector, rules, behaviours, body)
    else:
        found = explain([corrector], rules, local.policy, typed)
    show(found, explanation_lines(found), json)


def _paced(queries: list[str]) -> Iterable[str]:
    from rich.console import Console
    from rich.progress import track

    quiet = not sys.stderr.isatty()
    return speeding_up(
        track(queries, "Correcting", console=Console(stderr=True), transient=True, disable=quiet)
    )
