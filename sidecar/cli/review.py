"""`didyoumean review` and `didyoumean lists`."""

from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.editing import (
    Data,
    ListScope,
    Redis,
    counts_of,
    editor_for,
    named,
    print_json,
    report,
    whoami,
)
from sidecar.cli.options import DATA, AsJson, option

app = typer.Typer()
review = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Terms and pins that harvests propose."
)
lists = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="The lists' change log and recovery.")
app.add_typer(review, name="review")
app.add_typer(lists, name="lists")

Proposals = Annotated[list[str], typer.Argument(metavar="TERM...", show_default=False)]
Pin = Annotated[bool, option("pin", "The pins proposed for these queries, rather than whitelist terms.")]


@review.command("list")
def queue(redis: Redis = None, data: Data = None, index: ListScope = None, json: AsJson = False) -> None:
    """Print the proposals, busiest first."""
    from sidecar.lists.exchange import as_row

    entries = editor_for(redis, data).entries(None, index, everything=True)
    proposed = sorted((e for e in entries if e.state == "proposed" and not e.expired), key=lambda e: -e.count)
    if json:
        print_json([*map(as_row, proposed)])
    for entry in [] if json else proposed:
        typer.echo(f"{entry.kind}\t{entry}\t{entry.scope or '(all indices)'}\t{entry.note}")


@review.command()
def approve(
    terms: Proposals,
    redis: Redis = None,
    data: Data = None,
    index: ListScope = None,
    pin: Pin = False,
    json: AsJson = False,
) -> None:
    """Put proposals in force."""
    entries = named("pinned" if pin else "whitelist", terms, index)
    report(editor_for(redis, data).approve(entries, whoami()), json)


@review.command()
def reject(
    terms: Proposals,
    redis: Redis = None,
    data: Data = None,
    index: ListScope = None,
    pin: Pin = False,
    json: AsJson = False,
) -> None:
    """Drop proposals for good."""
    entries = named("pinned" if pin else "whitelist", terms, index)
    report(editor_for(redis, data).reject(entries, whoami()), json)


@lists.command()
def log(
    redis: Redis = None,
    data: Data = None,
    limit: Annotated[int, option("limit", "How many to print.", "N")] = 20,
    json: AsJson = False,
) -> None:
    """Print the latest changes, newest first."""
    from sidecar.times import format_time

    changes = editor_for(redis, data).changes(limit)
    if json:
        print_json(changes)
    for change in [] if json else changes:
        typer.echo(f"{format_time(int(change.time))}  {change.by}  {change.action}: {counts_of(change)}")
        for example in change.examples:
            typer.echo(f"    {example}")


@lists.command()
def restore(
    redis: Redis = None,
    data: Data = None,
    force: Annotated[bool, option("force", "Go on without the newest copy, or without any.")] = False,
    json: AsJson = False,
) -> None:
    """Give Redis back the lists that it has lost, from a sidecar's last good copy."""
    if change := editor_for(redis, data).restore(whoami(), force):
        report(change, json)
    else:
        typer.echo("null" if json else "Redis lacks nothing.")


@lists.command()
def detach(data: Annotated[Path, DATA]) -> None:
    """Do without Redis: let the last good copy be edited as the store."""
    from sidecar.lists.file import FileStore

    FileStore(data).detach()
