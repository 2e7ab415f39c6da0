"""Commands whose shared options are declared once, as a group."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

import typer


class Commands(typer.Typer):
    """A parameter whose type is a NamedTuple stands for one option for each of the tuple's fields."""

    def group(self, name: str, help: str) -> Commands:
        self.add_typer(commands := Commands(name=name, help=help, no_args_is_help=True))
        return commands

    def command[F: Callable[..., None]](self, name: str | None = None, **settings: Any) -> Callable[[F], F]:
        def register(function: F) -> F:
            typer.Typer.command(self, name, **settings)(_with_flat_options(function))
            return function

        return register


def _with_flat_options(function: Callable[..., None]) -> Callable[..., None]:
    declared = inspect.signature(function).parameters
    groups = {name: p.annotation for name, p in declared.items() if hasattr(p.annotation, "_fields")}
    flat = [
        each.replace(kind=each.KEYWORD_ONLY)
        for name, own in declared.items()
        for each in (inspect.signature(groups[name]).parameters.values() if name in groups else [own])
    ]

    @wraps(function)
    def run(**values: Any) -> None:
        grouped = {name: group._make(map(values.pop, group._fields)) for name, group in groups.items()}
        function(**values, **grouped)

    vars(run)["__signature__"] = inspect.Signature(flat)
    run.__annotations__ = {each.name: each.annotation for each in flat}
    return run
