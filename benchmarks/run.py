"""Every figure of docs/benchmarks.md, as lines of JSON. It starts its own OpenSearch with the plugin.

make bench ARGS="SUITES [--models DATA] [--only PART]... [--chart FILE.svg]"
"""

import json
from pathlib import Path
from statistics import geometric_mean
from typing import Annotated

import chart
import scale
import searches
import servers
import traffic
import typer

PARTS = ["searches", "peers", "traffic", "scale", "commands"]


def show(part: str, name: str, row: dict) -> None:
    figures = {key: round(value, 3) for key, value in row.items()}
    print(json.dumps({"part": part, "name": name, **figures}), flush=True)


def main(
    suites: Annotated[Path, typer.Argument(help="A folder of suites: see tools/suites.py.")],
    models: Annotated[Path | None, typer.Option(help="A data folder with models, by suite name.")] = None,
    only: Annotated[list[str], typer.Option(help=", ".join(PARTS))] = PARTS,
    size: Annotated[int, typer.Option(help="Titles in the largest build.")] = 1_000_000,
    merged: Annotated[bool, typer.Option(help="Force-merge each suite into one segment.")] = False,
    chart_file: Annotated[Path | None, typer.Option("--chart")] = None,
) -> None:
    with servers.opensearch(sidecars=[f"127.0.0.1:{servers.free_port()}"]) as node:
        if "searches" in only:
            found = {}
            for folder in sorted(suites.iterdir()):
                found[folder.name] = searches.measure(
                    node, folder, models, with_peers="peers" in only, merged=merged
                )
                for name, row in found[folder.name].items():
                    show(folder.name, name, row)
            for own, peer in [
                ("plugin", "phrase"),
                *[("plugin with models", "phrase beside models")] * bool(models),
            ]:
                ratios = {
                    mark: geometric_mean(rows[own][mark] / rows[peer][mark] for rows in found.values())
                    for mark in ("added_p50", "added_p99", "added_typo_p50")
                }
                show("geometric mean", f"{own} over phrase", ratios)
            if chart_file:
                chart_file.write_text(chart.svg(found), encoding="utf-8")
        for name, row in traffic.measure(node).items() if "traffic" in only else ():
            show("traffic", name, row)
        for language in ("en", "zh", "ja") if "scale" in only else ():
            for count in (size // 10, size):
                show("scale", f"{language} {count}", scale.measure(node, language, count))
    if "commands" in only:
        show("commands", "seconds", scale.commands())


if __name__ == "__main__":
    typer.run(main)
