"""Zero-hit searches on labelled suites: errors and added time, beside the peers."""

import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import made
import peers
from servers import Node
from suites import STEMMED, Suite, is_right
from support import Engine, Sidecar, match, offered, run

Row = dict[str, object]
WARM_UP = 1500
BARE = {"X-Didyoumean-Mode": "off"}


def in_turns(systems: dict[str, Callable[[str], object]], texts: list[str]) -> tuple[dict, dict]:
    """Each system's answers and milliseconds. They take turns in random order, and so share any noise."""
    answers, times, order, rng = defaultdict(list), defaultdict(list), list(systems), random.Random(0)
    for text in texts:
        rng.shuffle(order)
        for name in order:
            began = time.perf_counter()
            answers[name].append(systems[name](text))
            times[name].append(1000 * (time.perf_counter() - began))
    return answers, times


class Trial:
    def __init__(self, node: Node, suite: Suite, data: Path, *, merged: bool) -> None:
        self._node, self._suite, self._data, self._engine = node, suite, data, Engine(node.url)
        self._stems = suite.name in STEMMED
        analyzer = "english" if self._stems else "standard"
        index = peers.load(self._engine, suite.documents, analyzer, for_phrase=True)
        if merged:  # the phrase suggester's best case, as it looks each word up in every segment
            self._engine.ok("POST", f"/{index}/_forcemerge?max_num_segments=1")
        self._engine.ok("PUT", f"/{index}/_alias/{suite.name}")
        place = ["--cluster", node.url, "--index", suite.name]
        log = ["--log", suite.folder / "log.txt.gz"] if suite.log else []
        for command in (["build", "--data", data, *place, "--field", "title", *log], ["install", *place]):
            run(*command).check_returncode()

    def search(self, body: dict, headers: dict | None = None) -> list[str]:
        return offered(self._engine.ok("POST", f"/{self._suite.name}/_search", body, headers))

    def finds(self, text: str) -> bool:
        return self._engine.ok("POST", f"/{self._suite.name}/_count", {"query": match(text)})["count"] > 0

    def accuracy(self, answers: list[list[str]]) -> Row:
        cases = self._suite.cases
        dead = {text for texts in answers for text in texts if not self.finds(text)}
        firsts = [(case, texts[0]) for case, texts in zip(cases, answers, strict=True) if texts]
        fixed = sum(text not in dead and is_right(case, text, self._stems) for case, text in firsts)
        typos = sum(bool(case.right) for case in cases)
        return {
            "f1": 2 * fixed / (len(firsts) + typos),
            "precision": fixed / max(len(firsts), 1),
            "dead_ends": len(dead),
        }

    def through_the_plugin(self) -> dict[str, Row]:
        """The sidecar sees each query once, so no cache of its own helps it."""
        suite = self._suite
        systems: dict[str, Callable[[str], object]] = {
            "bare": lambda text: self.search({"query": match(text)}, BARE),
            "phrase": lambda text: self.search(
                peers.with_phrase_suggester(text, spaced=suite.language == "en"), BARE
            ),
            "plugin": lambda text: self.search({"query": match(text)}),
            # A term query holds no text to correct, so the sidecar answers nothing.
            "bare term": lambda text: self.search({"query": {"term": {"title": text + "?"}}}, BARE),
            "floor": lambda text: self.search({"query": {"term": {"title": text + "?"}}}),
        }
        options = ["--cluster", self._node.url, "--index", suite.name, "--codes", suite.cases[0].codes.value]
        with Sidecar(self._data, *options, grpc=self._node.sidecars[0]) as sidecar:
            sidecar.wait_until_ready()
            in_turns(systems, made.typos(suite.documents, WARM_UP))
            answers, times = in_turns(systems, [case.query for case in suite.cases])
            proxied = [
                offered(sidecar.ok("POST", f"/{suite.name}/_search", {"query": match(case.query)}))
                for case in suite.cases
            ]

        def marks(name: str) -> list[float]:
            of_typos = [ms for ms, case in zip(times[name], suite.cases, strict=True) if case.right]
            return [median(times[name]), quantiles(times[name], n=100)[98], median(of_typos)]

        def added(name: str, base: str = "bare") -> Row:
            pairs = zip(("p50", "p99", "typo_p50"), marks(name), marks(base), strict=True)
            return {f"added_{mark}": own - bare for mark, own, bare in pairs}

        return {
            "plugin": self.accuracy(answers["plugin"]) | added("plugin"),
            "proxy": self.accuracy(proxied),
            "phrase": self.accuracy(answers["phrase"]) | added("phrase"),
            "floor": added("floor", "bare term"),
        }

    def other_peers(self) -> Iterator[tuple[str, Row]]:
        documents = self._suite.documents
        guesses = {"nearest title": peers.nearest_title(documents)}
        guesses |= {f"SymSpell {distance}": peers.symspell(documents, distance) for distance in (1, 2)}
        for name, guess in guesses.items():
            yield (
                name,
                self.accuracy([[*filter(self.finds, guess(case.query))] for case in self._suite.cases]),
            )

    def close(self) -> None:
        self._engine.__exit__()


def measure(
    node: Node, folder: Path, trained: Path | None, *, with_peers: bool, merged: bool
) -> dict[str, Row]:
    """`trained` is a data folder with models under the suite's name."""
    with TemporaryDirectory() as data:
        trial = Trial(node, Suite(folder), Path(data), merged=merged)
        rows = trial.through_the_plugin()
        if trained:
            (Path(data) / "models").symlink_to(trained.absolute() / "models")
            again = trial.through_the_plugin()
            rows |= {"plugin with models": again["plugin"], "phrase beside models": again["phrase"]}
        if with_peers:
            rows |= dict(trial.other_peers())
        trial.close()
    return rows
