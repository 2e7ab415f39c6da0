"""`didyoumean whitelist`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.options import DATA, Json, option
from sidecar.errors import UserError
from sidecar.lists.entries import EVERY_INDEX, Store, added_by_hand, whitelist_keys, whitelisted

app = typer.Typer(
    name="whitelist", no_args_is_help=True, rich_markup_mode=None, help="Terms that are never corrected."
)

Redis = Annotated[str | None, option("redis", "The Redis that holds the lists.", "URL")]
Data = Annotated[Path | None, DATA]
Scope = Annotated[str | None, option("index", "The index or alias that it is for. Default: all.", "NAME")]
Terms = Annotated[list[str], typer.Argument(metavar="TERM...", show_default=False)]


@app.command()
def add(terms: Terms, redis: Redis = None, data: Data = None, index: Scope = None) -> None:
    """Keep these terms as they are typed."""
    _store(redis, data).change(added_by_hand(whitelist_keys(terms, index or EVERY_INDEX)), [])


@app.command()
def remove(terms: Terms, redis: Redis = None, data: Data = None, index: Scope = None) -> None:
    """Let these terms be corrected again."""
    store, keys = _store(redis, data), whitelist_keys(terms, index or EVERY_INDEX)
    entries = store.read()
    for key in keys:
        if key not in entries:
            typer.echo(f"{key.term} was not on the whitelist of {index or 'all indices'}", err=True)
    store.change({}, keys)


@app.command("list")
def show(redis: Redis = None, data: Data = None, index: Scope = None, as_json: Json = False) -> None:
    """Print the terms in force: the global ones, and with --index that index's too."""
    terms = whitelisted(_store(redis, data).read(), [index or EVERY_INDEX])
    for line in [json.dumps(terms, ensure_ascii=False)] if as_json else terms:
        typer.echo(line)


def _store(redis: str | None, data: Path | None) -> Store:
    """With both, Redis is the store: the file is then only a sidecar's copy of it."""
    if redis:
        from sidecar.lists.redis import RedisStore

        return RedisStore(redis)
    if data:
        from sidecar.lists.file import FileStore

        return FileStore(data)
    raise UserError("say where the whitelist is kept: --redis URL or --data DIR")
