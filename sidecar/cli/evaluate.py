"""`didyoumean eval`"""

import json as jsonlib
from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.commands import Commands
from sidecar.cli.local import Local, speeding_up
from sidecar.cli.options import DATA, INDEX, AsJson, CodesOption, EncodingNames, PolicyOption, option
from sidecar.correct.suggestion import Codes, Policy

app = Commands()


@app.command("eval")
def evaluate(
    pairs: Annotated[Path, typer.Argument(metavar="PAIRS.tsv", help="Lines of typed<TAB>right.")],
    data: Annotated[Path, DATA],
    index: Annotated[str, INDEX],
    no_hit_check: Annotated[bool, option("no-hit-check", "Do not demand that a document match.")] = False,
    misses: Annotated[int, option("misses", "How many of the worst misses to list.", "N")] = 10,
    policy: PolicyOption = Policy.BALANCED,
    codes: CodesOption = Codes.KEEP,
    encoding: EncodingNames = None,
    json: AsJson = False,
) -> None:
    """Score the corrector on queries whose right spelling is known."""
    from sidecar.correct.corrector import Corrector
    from sidecar.logs.pairs import read_pairs
    from sidecar.quality.evaluation import Outcome, by_script, figures, worst

    rows, outcomes = list(read_pairs(pairs, encoding)), []
    corrector, rules = Local(data=data, index=index, codes=codes).open()
    if no_hit_check:
        corrector = Corrector(corrector.corpus, corrector.models, hit_check=False)
    correct = corrector.correct if no_hit_check else corrector.rescue
    for typed, right, _ in speeding_up(rows):
        found = correct(typed, rules=rules, policy=policy)
        outcomes.append(Outcome(typed, right, *((found[0].text, found[0].score) if found else (typed, 0.0))))
    overall, scripts, missed = figures(outcomes), by_script(outcomes), worst(outcomes, max(misses, 0))
    if json:
        report = {**overall, "by_script": scripts, "worst": [each._asdict() for each in missed]}
        typer.echo(jsonlib.dumps(report, ensure_ascii=False))
        return
    typer.echo(f"{'':8}" + "".join(f"{name:>14}" for name in overall))
    for name, row in {"all": overall, **scripts}.items():
        typer.echo(f"{name:8}" + "".join(f"{round(value, 3):>14}" for value in row.values()))
    if missed:
        typer.echo("\nThe worst misses:")
    for each in missed:
        given = f"{each.given} ({each.score:.2f})" if each.score else "no suggestion"
        typer.echo(f"{each.typed}\twanted {each.right}\tgot {given}")
