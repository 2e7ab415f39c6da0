"""`didyoumean whitelist`, `pinned`, `blocked` and `never-suggest`: the same commands for each list."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sidecar.cli.editing import Data, ListScope, editor_for, named, print_json, print_lines, report, whoami
from sidecar.cli.editing import Redis as Redis
from sidecar.cli.harvest import harvest_code, harvest_logs
from sidecar.cli.options import AsJson, EncodingNames, option

if TYPE_CHECKING:
    from sidecar.lists.entries import Entry

app = typer.Typer()

Expires = Annotated[str | None, option("expires", "When it lapses: 12h, 30d, 8w or a date.", "WHEN")]
All = Annotated[bool, option("all", "Also the proposed, removed and expired entries.")]
Note = Annotated[str, option("note", "Why it is listed.", "TEXT")]


def _commands(name: str, help: str, adding: str, removing: str) -> typer.Typer:
    commands = typer.Typer(name=name, no_args_is_help=True, rich_markup_mode=None, help=help)

    @commands.command()
    def add(
        terms: Annotated[list[str], typer.Argument(metavar=adding, show_default=False)],
        redis: Redis = None,
        data: Data = None,
        index: ListScope = None,
        expires: Expires = None,
        note: Note = "",
        json: AsJson = False,
    ) -> None:
        """Add entries, or change them."""
        entries = named(name, terms, index, "FIX" in adding, expires=_expiry(expires), note=note)
        report(editor_for(redis, data).add(entries, whoami()), json)

    @commands.command()
    def remove(
        terms: Annotated[list[str], typer.Argument(metavar=removing, show_default=False)],
        redis: Redis = None,
        data: Data = None,
        index: ListScope = None,
        json: AsJson = False,
    ) -> None:
        """Remove entries. No harvest brings them back."""
        editor, entries = editor_for(redis, data), named(name, terms, index, "FIX" in removing)
        before = editor.store.get([entry.id for entry in entries])
        change = editor.remove(entries, whoami())
        for entry, old in zip(entries, before, strict=True):
            if not old or old.state == "removed":
                typer.echo(f"{entry} was not on the {name} list of {index or 'all indices'}", err=True)
        report(change, json)

    @commands.command("list")
    def show(redis: Redis = None, data: Data = None, index: ListScope = None, json: AsJson = False) -> None:
        """Print what is in force: the global entries, and with --index that index's too."""
        from sidecar.lists.entries import EVERY_INDEX, ListKind

        editor, kind = editor_for(redis, data), ListKind(name)
        scopes = dict.fromkeys([EVERY_INDEX, index or EVERY_INDEX])
        found = _in_force(entry for scope in scopes for entry in editor.entries(kind, scope))
        if json:
            print_json([{"term": each.term, "to": each.to} if each.to else each.term for each in found])
        else:
            print_lines(f"{each.term}\t{each.to}" if each.to else each.term for each in found)

    @commands.command("import")
    def load(
        file: Annotated[Path, typer.Argument(metavar="FILE", show_default=False)],
        redis: Redis = None,
        data: Data = None,
        index: ListScope = None,
        expires: Expires = None,
        encoding: EncodingNames = None,
        json: AsJson = False,
    ) -> None:
        """Add the entries in an export, a CSV file or plain lines: all of them, or none."""
        from sidecar.lists.entries import ListKind
        from sidecar.lists.exchange import read_entries

        editor = editor_for(redis, data)
        entries = read_entries(file, ListKind(name), index, _expiry(expires), encoding)
        report(editor.add(entries, whoami(), "import"), json)

    @commands.command()
    def export(
        redis: Redis = None,
        data: Data = None,
        index: ListScope = None,
        all: All = False,
        json: AsJson = False,
    ) -> None:
        """Print the entries of every index, or those of --index alone, as CSV with all their details."""
        from sidecar.lists.entries import ListKind
        from sidecar.lists.exchange import as_row, csv_lines

        entries = editor_for(redis, data).entries(ListKind(name), index, everything=all)
        if json:
            for entry in entries:
                print_json(as_row(entry))
        else:
            sys.stdout.buffer.writelines(line.encode() for line in csv_lines(entries))

    app.add_typer(commands)
    return commands


def _expiry(text: str | None) -> float | None:
    from sidecar.lists.entries import parse_expiry

    return parse_expiry(text) if text else None


def _in_force(entries: Iterable["Entry"]) -> list["Entry"]:
    """An index's entry takes the place of the global one."""
    last = {entry.id.split("\t", 2)[2]: entry for entry in entries}
    return [last[key] for key in sorted(last)]


_whitelist = _commands("whitelist", "Terms that are never corrected.", "TERM...", "TERM...")
_whitelist.command()(harvest_code)
_whitelist.command()(harvest_logs)
_commands("pinned", "Verified fixes for whole queries.", "QUERY FIX...", "QUERY...")
_commands("blocked", "Fixes that are never offered.", "TERM FIX...", "TERM FIX...")
_commands("never-suggest", "Words that no suggestion may hold.", "WORD...", "WORD...")
