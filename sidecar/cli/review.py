"""`didyoumean review` and `didyoumean lists`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.commands import Commands
from sidecar.cli.editing import ListScope, Stores, counts_of, named, report, whoami
from sidecar.cli.options import DATA, AsJson, argument, option
from sidecar.cli.output import print_json
from sidecar.errors import UserError
from sidecar.lists.editor import Editor
from sidecar.lists.entries import Entry, ListChange, ListKind
from sidecar.lists.exchange import as_row
from sidecar.lists.file import FileStore
from sidecar.times import format_time

app = Commands()
review = app.group("review", "Terms and pins that harvests propose, and pairs that complaints hold back.")
lists = app.group("lists", "The lists' change log and recovery.")


@review.command("list")
def queue(stores: Stores, index: ListScope = None, json: AsJson = False) -> None:
    """Print the proposals, busiest first."""
    entries = stores.editor().entries(None, index, everything=True)
    proposed = sorted((e for e in entries if e.awaits_review and not e.expired), key=lambda e: -e.count)
    if json:
        print_json([*map(as_row, proposed)])
    for entry in [] if json else proposed:
        typer.echo(f"{entry.kind}\t{entry}\t{entry.scope or '(all indices)'}\t{entry.note}")


def _add_decision(name: str, decide: Callable[[Editor, list[Entry], str], ListChange], help: str) -> None:
    @review.command(name, help=help)
    def command(
        terms: Annotated[list[str], argument("TERM...")],
        stores: Stores,
        index: ListScope = None,
        pin: Annotated[
            bool, option("pin", "The pins proposed for these queries, rather than whitelist terms.")
        ] = False,
        block: Annotated[bool, option("block", "Pairs that are held back, each as QUERY FIX.")] = False,
        json: AsJson = False,
    ) -> None:
        if pin and block:
            raise UserError("give --pin or --block, not both")
        kind = ListKind.PINNED if pin else ListKind.BLOCKED if block else ListKind.WHITELIST
        entries = named(kind, terms, index, paired=block)
        report(decide(stores.editor(), entries, whoami()), json)


_add_decision("approve", Editor.approve, "Put proposals in force.")
_add_decision("reject", Editor.reject, "Drop proposals for good.")


@lists.command()
def log(
    stores: Stores,
    limit: Annotated[int, option("limit", "How many to print.", "N")] = 20,
    json: AsJson = False,
) -> None:
    """Print the latest changes, newest first."""
    changes = stores.editor().changes(limit)
    if json:
        print_json(changes)
    for change in [] if json else changes:
        counts = f": {counts_of(change)}" if change.added or change.removed or change.proposed else ""
        typer.echo(f"{format_time(int(change.time))}  {change.by}  {change.action}{counts}")
        for example in change.examples:
            typer.echo(f"    {example}")


@lists.command()
def restore(
    stores: Stores,
    force: Annotated[bool, option("force", "Go on without the newest copy, or without any.")] = False,
    json: AsJson = False,
) -> None:
    """Give Redis back the lists that it has lost, from a sidecar's last good copy."""
    if change := stores.editor().restore(whoami(), force):
        report(change, json)
    else:
        typer.echo("null" if json else "Redis lacks nothing.")


@lists.command()
def detach(data: Annotated[Path, DATA]) -> None:
    """Do without Redis: let the last good copy be edited as the store."""
    FileStore(data).detach()
