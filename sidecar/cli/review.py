"""`didyoumean review` and `didyoumean lists`."""

from collections.abc import Callable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.commands import Commands
from sidecar.cli.editing import ListScope, Stores, counts_of, named, report, whoami
from sidecar.cli.options import DATA, AsJson, argument, option
from sidecar.cli.output import print_json, print_lines
from sidecar.errors import UserError
from sidecar.lists.editor import Editor
from sidecar.lists.entries import Entry, ListChange, ListKind
from sidecar.lists.exchange import as_row
from sidecar.lists.file import FileStore
from sidecar.lists.history import LogLine
from sidecar.times import format_time

app = Commands()
review = app.group("review", "Terms and pins that harvests propose, and pairs that complaints hold back.")
lists = app.group("lists", "The lists' change log, undo and recovery.")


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
    search: Annotated[str, option("search", "Only those with this name, action, term or note.", "TEXT")] = "",
    json: AsJson = False,
) -> None:
    """Print the latest changes, newest first."""
    lines, _ = stores.editor().log(search, limit=max(limit, 1))
    if json:
        print_json(lines)
    else:
        print_lines(text for line in lines for text in _described(line))


def _described(line: LogLine) -> Iterator[str]:
    counts = f": {counts_of(line)}" if line.added or line.changed or line.removed or line.proposed else ""
    undo = f"  [{line.id}]" if line.undoable else "  [undone]" if line.undone else ""
    yield f"{format_time(int(line.time))}  {line.by}  {line.action}{counts}{undo}"
    for example, entry in zip_longest([*line.examples, *line.matches], line.entries):
        yield f"    {example}"
        for each in entry.fields if entry else ():
            if each.field != "state":
                yield f"        {each.field}: {each.old or '(none)'} → {each.new or '(none)'}"


@lists.command()
def undo(change: Annotated[str, argument("ID")], stores: Stores, json: AsJson = False) -> None:
    """Take back a change. `lists log` has its id in brackets."""
    report(stores.editor().undo(change.strip("[] "), whoami()), json)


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
