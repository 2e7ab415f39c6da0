"""The entry point: the commands, the TOML file, and errors as one line."""

import sys
import tomllib
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from sidecar.cli.options import option
from sidecar.errors import UserError

_MODULES = (
    "demo suggest build tune train serve plugin install whitelist review journal forget replay evaluate"
)
"""Those with commands, in the order of `--help`."""

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for module in _MODULES.split():
    app.add_typer(import_module(f"sidecar.cli.{module}").app)


@app.callback()
def configure(
    context: typer.Context,
    config: Annotated[Path | None, option("config", "A TOML file of option values.", "FILE")] = None,
) -> None:
    """Checked "did you mean" suggestions for searches that found nothing."""
    if config is None:
        return
    try:
        values = tomllib.loads(config.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UserError(f"cannot read {config}: {error}") from error
    values = {key.replace("_", "-"): value for key, value in values.items()}
    known: set[str] = set()
    context.default_map = _defaults(context.command, values, known)
    if unknown := sorted(values.keys() - known):
        raise UserError(f"{config}: no command has an option named {unknown[0]}")


def _defaults(command: Any, values: dict[str, Any], known: set[str]) -> dict[str, Any]:
    """`values` by the parameter names of a command and its subcommands. Adds their options to `known`."""
    commands = getattr(command, "commands", {})
    defaults: dict[str, Any] = {name: _defaults(sub, values, known) for name, sub in commands.items()}
    for parameter in command.params:
        key = parameter.opts[0].removeprefix("--")
        if key != parameter.opts[0] and key in values:
            known.add(key)
            value = values[key]
            defaults[parameter.name] = (
                [value] if parameter.multiple and not isinstance(value, list) else value
            )
    return defaults


def main() -> None:
    try:
        app(prog_name="didyoumean")
    except UserError as error:
        sys.exit(f"didyoumean: {error}")
