"""`didyoumean demo`"""

from importlib.resources import files
from itertools import chain

import typer

from sidecar.cli.local import typed_lines
from sidecar.cli.suggest import answers, as_text

EXAMPLES = [
    *["篮牙耳机", "kongtiao", "不锈刚保温悲", "xyj", "機械鍵盤"],
    *["バッグアップ", "でんしれんじ", "keshigomu", "移動届", "どｃけｒ 入門"],
    *["wireles mouse", "leahter walet", "coffeegrinder", "QF-7310 gaskett"],
    *["wireless mouse", "mallet", "QF-7318"],
]

app = typer.Typer()


@app.command()
def demo() -> None:
    """Correct a few queries against a small catalog, then your own. Needs no server."""
    from sidecar.corpus.build import build_snapshot
    from sidecar.correct.corrector import Corrector

    catalog = files("sidecar.cli").joinpath("catalog.txt").read_text(encoding="utf-8").splitlines()
    typer.echo(f"A catalog of {len(catalog)} titles in Chinese, Japanese and English.\n")
    results = answers(
        Corrector(build_snapshot([title] for title in catalog)),
        chain(EXAMPLES, filter(str.strip, typed_lines())),
    )
    for number, result in enumerate(results, 1):
        typer.echo(as_text(*result))
        if number == len(EXAMPLES):
            typer.echo("\nYour turn: one query a line, Ctrl-D to end.")
