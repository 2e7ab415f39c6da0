"""`didyoumean whitelist`, `pinned`, `blocked` and `never-suggest`: the same commands for each list."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.cautions import caution
from sidecar.cli.commands import Commands
from sidecar.cli.editing import ListScope, Stores, named, report, whoami
from sidecar.cli.harvest import harvest_code, harvest_logs
from sidecar.cli.options import AsJson, EncodingNames, argument, option
from sidecar.cli.output import print_json, print_lines
from sidecar.lists.entries import EVERY_INDEX, Entry, ListKind, parse_expiry
from sidecar.lists.exchange import as_row, csv_lines, read_entries

app = Commands()

Expires = Annotated[
    str | None, option("expires", "When it lapses: 12h, 30d, 8w, after a date, or never.", "WHEN")
]
All = Annotated[bool, option("all", "Also the proposed, removed and expired entries.")]
Note = Annotated[str, option("note", "Why it is listed.", "TEXT")]


def _commands(kind: ListKind, help: str, adding: str, removing: str) -> Commands:
    commands = app.group(kind.value, help)
    reach = typer.Option(
        "--anywhere/--no-anywhere",
        envvar="DIDYOUMEAN_ANYWHERE",
        help="Whether it also holds inside a longer query.",
        hidden=kind is not ListKind.PINNED,
    )

    @commands.command()
    def add(
        terms: Annotated[list[str], argument(adding)],
        stores: Stores,
        index: ListScope = None,
        expires: Expires = None,
        note: Note = "",
        anywhere: Annotated[bool | None, reach] = None,
        json: AsJson = False,
    ) -> None:
        """Add entries, or change them. One that is listed already keeps the details that are not given."""
        details = {"expires": _expiry(expires), "note": note, "anywhere": anywhere}
        editor, entries = stores.editor(), named(kind, terms, index, "FIX" in adding, **details)
        before = editor.store.get([entry.id for entry in entries])
        change = editor.add(entries, whoami())
        for old in filter(None, before):
            if old.in_force:
                typer.echo(f"{old} was already listed for {old.place}", err=True)
        caution(editor, stores.data, entries)
        report(change, json)

    @commands.command()
    def remove(
        terms: Annotated[list[str], argument(removing)],
        stores: Stores,
        index: ListScope = None,
        json: AsJson = False,
    ) -> None:
        """Remove entries. No harvest brings them back."""
        editor, entries = stores.editor(), named(kind, terms, index, "FIX" in removing)
        before = editor.store.get([entry.id for entry in entries])
        change = editor.remove(entries, whoami())
        for entry, old in zip(entries, before, strict=True):
            if not old or old.state == "removed":
                typer.echo(f"{entry} was not on the {kind} list of {index or 'all indices'}", err=True)
        report(change, json)

    @commands.command("list")
    def show(stores: Stores, index: ListScope = None, json: AsJson = False) -> None:
        """Print what is in force: the global entries, and with --index that index's too."""
        editor = stores.editor()
        scopes = dict.fromkeys([EVERY_INDEX, index or EVERY_INDEX])
        found = _in_force(entry for scope in scopes for entry in editor.entries(kind, scope))
        if json:
            print_json([_as_pair(each) if each.to else each.term for each in found])
        else:
            print_lines(f"{each.term}\t{each.to}" if each.to else each.term for each in found)

    @commands.command("import")
    def load(
        file: Annotated[Path, argument("FILE")],
        stores: Stores,
        index: ListScope = None,
        expires: Expires = None,
        encoding: EncodingNames = None,
        anywhere: Annotated[bool | None, reach] = None,
        json: AsJson = False,
    ) -> None:
        """Add the entries in an export, a CSV file or plain lines: all of them, or none."""
        editor = stores.editor()
        entries = read_entries(file, kind, index, _expiry(expires), encoding, anywhere)
        change = editor.add(entries, whoami(), "import")
        caution(editor, stores.data, entries)
        report(change, json)

    @commands.command()
    def export(stores: Stores, index: ListScope = None, all: All = False, json: AsJson = False) -> None:
        """Print the entries of every index, or those of --index alone, as CSV with all their details."""
        entries = stores.editor().entries(kind, index, everything=all)
        if json:
            for entry in entries:
                print_json(as_row(entry))
        else:
            sys.stdout.buffer.writelines(line.encode() for line in csv_lines(entries, kind))

    return commands


def _expiry(text: str | None) -> float | None:
    return parse_expiry(text) if text else None


def _as_pair(entry: Entry) -> dict[str, object]:
    return {"term": entry.term, "to": entry.to, **({"anywhere": True} if entry.anywhere else {})}


def _in_force(entries: Iterable[Entry]) -> list[Entry]:
    """An index's entry takes the place of the global one."""
    last = {entry.id.split("\t", 2)[2]: entry for entry in entries}
    return [last[key] for key in sorted(last)]


_whitelist = _commands(ListKind.WHITELIST, "Terms that are never corrected.", "TERM...", "TERM...")
_whitelist.command()(harvest_code)
_whitelist.command()(harvest_logs)
_commands(
    ListKind.PINNED, "Verified fixes for queries, or for terms anywhere in one.", "QUERY FIX...", "QUERY..."
)
_commands(ListKind.BLOCKED, "Fixes that are never offered.", "TERM FIX...", "TERM FIX...")
_commands(ListKind.NEVER, "Words that no suggestion may hold.", "WORD...", "WORD...")
