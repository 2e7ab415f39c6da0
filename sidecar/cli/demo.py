"""`didyoumean demo`"""

import json
import signal
import sys
import tempfile
import webbrowser
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.commands import Commands
from sidecar.cli.local import Local, typed_lines
from sidecar.cli.options import ClusterUrl, DataFolder, option
from sidecar.cli.suggest import as_text, suggestions_for
from sidecar.errors import UserError

_EXAMPLES_BY_KIND = {
    "Chinese": ["篮牙耳机", "kongtiao", "不锈刚保温悲", "xyj", "機械鍵盤"],
    "Japanese": ["バッグアップ", "でんしれんじ", "keshigomu", "移動届", "どｃけｒ 入門"],
    "English": ["wireles mouse", "leahter walet", "coffeegrinder", "QF-7310 gaskett"],
    "Left alone": ["wireless mouse", "mallet", "QF-7318"],
}
EXAMPLES = [*chain(*_EXAMPLES_BY_KIND.values())]
_CATALOG = Path(__file__).with_name("catalog.txt")

app = Commands()


@app.command()
def demo(
    stack: Annotated[bool, option("stack", "Run OpenSearch with the plugin, Redis and the sidecar.")] = False,
    web: Annotated[bool, option("web", "Run a sidecar, and open a search box in its admin page.")] = False,
    seed: Annotated[bool, option("seed", "Only set the catalog up, in --cluster and --data.")] = False,
    cluster: ClusterUrl = None,
    data: DataFolder = None,
    train_minutes: Annotated[
        float, option("train-minutes", "For the stack's models. 0 for none.", "N")
    ] = 0.5,
) -> None:
    """Correct a few queries against a small catalog, then your own. Needs no server."""
    catalog = _CATALOG.read_text(encoding="utf-8").splitlines()
    if not 0 <= train_minutes <= 10_000:
        raise UserError("--train-minutes must be from 0 to 10000")
    if seed:
        from sidecar.deploy.stack import seed as set_up

        if not (cluster and data):
            raise UserError("--seed needs --cluster URL and --data DIR")
        set_up(cluster, data, catalog, train_minutes, typer.echo)
    elif stack or web:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        with suppress(KeyboardInterrupt), tempfile.TemporaryDirectory(prefix="didyoumean-demo-") as folder:
            if web:
                _save_the_sample(Path(folder), catalog)
            if stack:
                _on_the_stack(Path(folder), catalog, train_minutes, browse=web)
            else:
                _on_a_sidecar(Path(folder))
    else:
        _in_the_terminal(catalog)


def _save_the_sample(data: Path, catalog: list[str]) -> None:
    """It makes the admin page open on a search box."""
    from sidecar.deploy.stack import INDEX
    from sidecar.serve.admin.sample import Examples, Sample

    Sample(INDEX, catalog, [Examples(*each) for each in _EXAMPLES_BY_KIND.items()]).save(data)


def _on_the_stack(data: Path, catalog: list[str], minutes: float, *, browse: bool) -> None:
    import urllib3

    from sidecar.deploy import stack
    from sidecar.deploy.servers import wait_for

    def body(text: str) -> str:
        return json.dumps({"query": {"match": {"title": {"query": text, "operator": "and"}}}})

    def searched(text: str) -> str:
        headers = {"Content-Type": "application/json"}
        reply = urllib3.request("POST", url, body=body(text), headers=headers, timeout=60).json()
        entries = reply.get("suggest", {}).get("did_you_mean", [])
        options = [
            f"→ {each['text']} ({each['score']:.2f})" for entry in entries for each in entry["options"]
        ]
        return "\t".join(options) or ("(has hits)" if reply["hits"]["hits"] else "(no suggestion)")

    with stack.whole(data, catalog, minutes, typer.echo) as running:
        url, typo = f"{running.cluster}/{stack.INDEX}/_search", "wireles mouse"
        wait_for(lambda: searched(typo).startswith("→"), 600)
        typer.echo("\nSearches through the plugin:")
        for text in EXAMPLES:
            typer.echo(f"{text}\t{searched(text)}")
        typer.echo(
            f"\nYour turn:\n  curl '{url}?pretty' -H 'Content-Type: application/json' -d '{body(typo)}'"
        )
        typer.echo(f"\nOpenSearch: {running.cluster}\nProxy: {running.proxy}\ngRPC: {running.grpc}")
        _until_stopped(running.page, browse=browse)


def _on_a_sidecar(data: Path) -> None:
    from sidecar.cli.sources import publish_from_file
    from sidecar.deploy import stack

    publish_from_file(data, stack.INDEX, _CATALOG)
    typer.echo("Starting a sidecar")
    with stack.sidecar(data, "--index", stack.INDEX) as running:
        running.wait_until_ready()
        typer.echo(f"gRPC: {running.grpc}")
        _until_stopped(running.page, browse=True)


def _until_stopped(page: str, *, browse: bool) -> None:
    typer.echo(f"Admin page: {page}\nCtrl-C stops it all, and nothing is kept.")
    if browse:
        webbrowser.open(page)
    signal.pause()


def _in_the_terminal(catalog: list[str]) -> None:
    typer.echo(f"A catalog of {len(catalog)} titles in Chinese, Japanese and English.\n")
    results = suggestions_for(Local(docs=_CATALOG), chain(EXAMPLES, filter(str.strip, typed_lines())))
    for number, result in enumerate(results, 1):
        typer.echo(as_text(*result))
        if number == len(EXAMPLES):
            typer.echo("\nYour turn: one query a line, Ctrl-D to end.")
