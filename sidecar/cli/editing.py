"""What the lists' commands share."""

import getpass
import socket
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sidecar.cli.options import DATA, option
from sidecar.errors import UserError

if TYPE_CHECKING:
    from sidecar.lists.editor import Editor
    from sidecar.lists.entries import Entry, ListChange

Redis = Annotated[str | None, option("redis", "The Redis that holds the lists.", "URL")]
Data = Annotated[Path | None, DATA]
ListScope = Annotated[str | None, option("index", "The index or alias that it is for. Default: all.", "NAME")]


def editor_for(redis: str | None, data: Path | None) -> "Editor":
    from sidecar.lists.editor import Editor

    return Editor(redis, data)


def named(
    name: str, terms: list[str], scope: str | None, paired: bool = False, **details: Any
) -> list["Entry"]:
    from sidecar.lists.entries import EVERY_INDEX, ListKind, make_entry

    if paired and len(terms) % 2:
        raise UserError(
            'give each term with its fix, in quotes if they have spaces: "lether bag" "leather bag"'
        )
    pairs = zip(terms[::2], terms[1::2], strict=True) if paired else ((term, "") for term in terms)
    return [make_entry(ListKind(name), *pair, scope=scope or EVERY_INDEX, **details) for pair in pairs]


def whoami() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return f"{getpass.getuser()}@{socket.gethostname()}"
    return socket.gethostname()


def report(change: "ListChange", json: bool) -> None:
    if json:
        print_json(change)
    else:
        typer.echo(counts_of(change).capitalize() + ".")


def print_json(value: object) -> None:
    import msgspec

    typer.echo(msgspec.json.encode(value))


def print_lines(lines: Iterable[str]) -> None:
    typer.echo("".join(f"{line}\n" for line in lines), nl=False)


def counts_of(change: "ListChange") -> str:
    counts = {"added": change.added, "removed": change.removed, "proposed": change.proposed}
    return ", ".join(f"{verb} {count:,}" for verb, count in counts.items() if count) or "no change"
