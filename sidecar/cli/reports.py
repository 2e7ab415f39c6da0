"""How the commands that report print: as JSON, or as lines that are safe on a terminal."""

from collections.abc import Iterable
from typing import Annotated

import typer

from sidecar.cli.editing import print_json
from sidecar.cli.options import option
from sidecar.quality.text import printable

_TOP = option("top", "How many queries to print of each kind. --json has them all.", "N")
_TOP.min = 0
Top = Annotated[int, _TOP]


def show(value: object, lines: Iterable[str], json: bool) -> None:
    if json:
        print_json(value)
    else:
        typer.echo("\n".join(map(printable, lines)))
