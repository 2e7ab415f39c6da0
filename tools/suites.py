"""Labelled suites: a folder each, with `docs.txt.gz`, `cases.jsonl.gz` and perhaps `log.txt.gz`.

A case is {"query": …, "right": […], "kind": …}. With nothing under "right", the right answer is silence.
"""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

from sidecar.corpus.build import build_snapshot
from sidecar.corpus.corpus import Analysis
from sidecar.correct.corrector import Corrector
from sidecar.correct.suggestion import Matching
from sidecar.kernels import compile_kernels
from sidecar.languages import REGISTERED
from sidecar.text.fold import fold
from sidecar.text.tokens import tokenize


@dataclass(frozen=True)
class Case:
    query: str
    right: tuple[str, ...]
    kind: str
    matching: Matching = Matching.ALL_WORDS


class Suite:
    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, folder.name
        self.documents = _lines(folder / "docs.txt.gz")
        self.log = _lines(folder / "log.txt.gz") if (folder / "log.txt.gz").exists() else []
        rows = map(json.loads, _lines(folder / "cases.jsonl.gz"))
        self.cases = [Case(row["query"], tuple(row["right"]), row["kind"]) for row in rows]
        self._english = self.name.startswith("en")  # indexed with the `english` analyzer

    def corrector(self, documents: list[str] | None = None) -> Corrector:
        """For the whole suite, or for a few of its documents with no log."""
        compile_kernels()
        analysis = Analysis(stems=self._english, drops_stop_words=self._english)
        texts = ([document] for document in documents or self.documents)
        return Corrector(build_snapshot(texts, () if documents else self.log, analysis))


def is_right(case: Case, text: str, stems: bool) -> bool:
    def key(each: str) -> str:
        words = [token.text for token in tokenize(fold(each))]
        if stems:
            english = REGISTERED["en"]
            words = [english.stem(word) for word in words if word not in english.stop_words]
        return "".join(words)

    return key(text) in map(key, case.right)


def _lines(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as file:
        return [line.rstrip("\n") for line in file]
