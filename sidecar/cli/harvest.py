"""`didyoumean whitelist harvest-code` and `harvest-logs`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from sidecar.cli import options
from sidecar.cli.editing import ListScope, Stores, counts_of, snapshots_in, whoami
from sidecar.cli.options import argument, option
from sidecar.cli.output import print_json, print_lines
from sidecar.errors import UserError
from sidecar.lists.edit import ListEdit, describe
from sidecar.lists.editor import Editor
from sidecar.lists.entries import MAX_NOTE_LENGTH, Entry, ListKind, clean, make_entry
from sidecar.lists.harvest import reconcile


class Harvest(NamedTuple):
    """The options of both harvests."""

    index: ListScope = None  # type: ignore[assignment]
    source: Annotated[
        str | None,
        option("source", "The name under which a rerun finds its entries. Default: the path.", "NAME"),
    ] = None
    dry_run: options.DryRun = False
    json: options.AsJson = False


def harvest_code(path: Annotated[Path, argument("PATH")], stores: Stores, harvest: Harvest) -> None:
    """Whitelist the names in a source tree, and retire those that it no longer holds."""
    from sidecar.lists.harvest.code import terms_in_tree

    editor, root = _writable(stores), path.resolve()
    scope, name = _names(harvest.index, f"code:{harvest.source or root}")
    with _progress("files") as progress:
        terms = terms_in_tree(root, progress)
    notes = {place: "in " + "".join(filter(str.isprintable, place))[-200:] for place in set(terms.values())}
    found = [
        make_entry(ListKind.WHITELIST, t, scope=scope, source=name, note=notes[at]) for t, at in terms.items()
    ]
    _apply(editor, scope, name, found, harvest)


def harvest_logs(
    files: Annotated[list[str], argument("FILE...", "Logs, or a cluster's URL for its UBI indices.")],
    stores: Stores,
    harvest: Harvest,
    min_users: Annotated[int, option("min-users", "Distinct users that a term or a pin needs.", "N")] = 3,
    min_count: Annotated[int, option("min-count", "Searches that put a term up for review.", "N")] = 5,
    pairs: Annotated[
        Path | None, option("write-pairs", "Save the users' own corrections here.", "FILE")
    ] = None,
    query_field: options.QueryField = None,
    encoding: options.EncodingNames = None,
    access: options.ClusterAccess = options.URL_ONLY,
) -> None:
    """Whitelist the terms that a query log shows were meant, and propose others and pins for review."""
    from sidecar.lists.harvest.logs import entries_from
    from sidecar.logs.history import read_history
    from sidecar.logs.pairs import write_pairs
    from sidecar.logs.read import Log
    from sidecar.logs.reformulations import reformulations

    if min(min_users, min_count) < 1:
        raise UserError("--min-users and --min-count must be at least 1")
    editor = _writable(stores)
    logs = [Log(each, encoding, query_field, access) for each in files]
    scope, name = _names(harvest.index, f"logs:{harvest.source or min(log.address for log in logs)}")
    with _progress("searches") as progress:
        history = read_history(logs, lambda done: progress(done, None))
    for log in logs:
        log.bad.warn()
    if not (history.user.any() or history.users.any()) or not ((history.hits >= 0) | history.clicked).any():
        typer.echo("Without users and hits or clicks, a log can only propose terms for review.", err=True)
    made = reformulations(history)
    if pairs and not harvest.dry_run:
        write_pairs(pairs, made)
    found = list(
        entries_from(history, made, scope, name, min_users, min_count, snapshots_in(stores.data, scope))
    )
    _apply(editor, scope, name, found, harvest)


def _writable(stores: Stores) -> Editor:
    """A store that is down fails before the long part."""
    editor = stores.editor()
    if problem := editor.problem():
        raise UserError(problem)
    return editor


def _names(index: str | None, source: str) -> tuple[str, str]:
    return clean(index or "", "an index"), clean(source, "a source", MAX_NOTE_LENGTH)


def _apply(editor: Editor, scope: str, source: str, found: list[Entry], harvest: Harvest) -> None:
    edit, dry_run = ListEdit(), harvest.dry_run

    def make() -> ListEdit:
        nonlocal edit
        return (edit := reconcile(editor.store, scope, source, found))

    change = editor.change(make, f"harvest {source}", whoami(), dry_run)
    if harvest.json:
        signs = {"added": "+~", "removed": "-", "proposed": "?"}
        effects = {verb: [str(e) for each, e in edit.effects if each in sign] for verb, sign in signs.items()}
        print_json({"source": source, "dry_run": dry_run, **effects})
        return
    if dry_run:
        print_lines(f"{describe(sign, entry)}\t{entry.note}" for sign, entry in edit.effects)
    review = " See didyoumean review list." if change.proposed and not dry_run else ""
    typer.echo(f"{'Dry run' if dry_run else source}: {counts_of(change)}.{review}")


@contextmanager
def _progress(unit: str) -> Iterator[Callable[[int, int | None], None]]:
    """On a terminal only, so that cron has nothing to mail."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = BarColumn(), "{task.completed:,} " + unit, TimeElapsedColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
