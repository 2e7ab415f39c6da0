"""How often `causes` files a query rightly: a typo under "Misspelling", and the others elsewhere.

PYTHONPATH=tools python benchmarks/causes.py SUITE...

It looks at the queries that get no suggestion, as `causes` does, with the default `--codes keep`.
"""

import json
from pathlib import Path

import typer
from suites import Suite

from sidecar.correct.rules import NO_RULES
from sidecar.quality.causes import diagnose


def main(suites: list[Path], every: int = 1) -> None:
    for suite in map(Suite, suites):
        corrector, filed = suite.corrector(), {True: [], False: []}
        for case in suite.cases[::every]:
            if not corrector.rescue(case.query):
                filed[bool(case.right)].append(
                    diagnose([corrector], NO_RULES, case.query).cause == "misspelling"
                )
        row = {
            "suite": suite.name,
            "typos": len(filed[True]),
            "typos_as_misspelling": sum(filed[True]),
            "others": len(filed[False]),
            "others_as_misspelling": sum(filed[False]),
        }
        print(json.dumps(row), flush=True)


if __name__ == "__main__":
    typer.run(main)
