"""How commands print."""

from collections.abc import Iterable

import msgspec
import typer

from sidecar.quality.text import printable


def print_json(value: object) -> None:
    typer.echo(msgspec.json.encode(value))


def print_lines(lines: Iterable[str]) -> None:
    typer.echo("".join(f"{line}\n" for line in lines), nl=False)


def show(value: object, lines: Iterable[str], json: bool) -> None:
    """As JSON, or as lines that are safe on a terminal."""
    if json:
        print_json(value)
    else:
        typer.echo("\n".join(map(printable, lines)))
