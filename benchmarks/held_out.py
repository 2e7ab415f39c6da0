"""F1 through the proxy, with each query asked of trees that were fitted without it.

    PYTHONPATH=.:tests:tools python benchmarks/held_out.py SUITES CACHE

CACHE is that of `train_ranker.py --folds`, which keeps each fold's trees there. They serve as a tuning would.
"""

import pickle
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import servers
from searches import Trial
from suites import Suite
from support import Sidecar, match
from train_ranker import FOLDS, NEVER_FITTED, query_fold, trees_without

from sidecar.corpus import store
from sidecar.correct.rank import trees
from sidecar.quality.report import Tuned
from sidecar.tuning.store import Tuning, Tunings, TuningStore


def put_in_force(data: Path, index: str, fit: Path) -> None:
    arrays = [(each.dtype.str, each.tobytes()) for each in pickle.loads(fit.read_bytes())]
    tuning = Tuning(Tuned(index, 0, 0, 0, 0), trees.shipped()[0], arrays, {})
    TuningStore(None).change(store.index_folder(data, index), lambda _: Tunings(kept=[tuning]))


def measure(node: servers.Node, suite: Suite, data: Path, cache: Path) -> dict[str, object]:
    trial, answers = Trial(node, suite, data, merged=False), {}
    options = ["--cluster", node.url, "--index", suite.name, "--codes", suite.cases[0].codes.value]
    for fold in range(FOLDS):
        if suite.name != NEVER_FITTED:
            put_in_force(data, suite.name, trees_without(fold, cache))
        with Sidecar(data, *options) as proxy:
            proxy.wait_until_ready()
            asked = (case.query for case in suite.cases if query_fold(case.query) == fold)
            answers |= {text: proxy.suggestions(suite.name, match(text)) for text in asked}
    row = trial.accuracy([answers[case.query] for case in suite.cases])
    trial.close()
    return row


if __name__ == "__main__":
    suites, cache = map(Path, sys.argv[1:])
    with servers.opensearch(sidecars=[f"127.0.0.1:{servers.free_port()}"]) as node:
        for folder in sorted(suites.iterdir()):
            with TemporaryDirectory() as data:
                print(folder.name, measure(node, Suite(folder), Path(data), cache), flush=True)
