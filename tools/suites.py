"""Labelled suites: a folder each, with `docs.txt.gz`, `cases.jsonl.gz` and perhaps `log.txt.gz`.

A case is {"query": …, "right": […], "kind": …}. With nothing under "right", the right answer is silence.
A suite's name starts with its language.
"""

import gzip
import json
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sidecar.corpus.build import build_snapshot
from sidecar.corpus.corpus import Analysis
from sidecar.correct.corrector import Corrector
from sidecar.correct.suggestion import Codes, Matching
from sidecar.kernels import compile_kernels
from sidecar.languages import REGISTERED
from sidecar.text.fold import fold
from sidecar.text.tokens import tokenize
from sidecar.tuning.examples import answer_key

STEMMED = ("en-shop",)
"""Indexed with the `english` analyzer."""
WITH_CODES = ("zh-codes",)
"""Served with `--codes suggest`."""


class Case(NamedTuple):
    query: str
    right: tuple[str, ...]
    kind: str
    matching: Matching = Matching.ALL_WORDS
    codes: Codes = Codes.KEEP


class Suite:
    def __init__(self, folder: Path) -> None:
        self.folder, self.name, self.language = folder, folder.name, folder.name[:2]
        self.documents = _lines(folder / "docs.txt.gz")
        self.log = _lines(folder / "log.txt.gz") if (folder / "log.txt.gz").exists() else []
        rows = map(json.loads, _lines(folder / "cases.jsonl.gz"))
        codes = Codes.SUGGEST if self.name in WITH_CODES else Codes.KEEP
        self.cases = [Case(row["query"], tuple(row["right"]), row["kind"], codes=codes) for row in rows]

    def corrector(self) -> Corrector:
        return corrector_of(self.documents, self.log, self.name in STEMMED)

    @cached_property
    def _shortest_first(self) -> list[tuple[str, str]]:
        return [(each.lower(), each) for each in sorted(self.documents, key=len)]

    def holding(self, text: str) -> list[str]:
        """The shortest document with all the text's tokens, if there is one."""
        rarest, *others = sorted(_words(text) or [text], key=len, reverse=True)
        found = (
            each
            for lower, each in self._shortest_first
            if rarest in lower and all(map(lower.__contains__, others))
        )
        return list(islice(found, 1))


def corrector_of(documents: Sequence[str], log: Sequence[str], stems: bool) -> Corrector:
    compile_kernels()
    analysis = Analysis(stems=stems, drops_stop_words=stems)
    return Corrector(build_snapshot(([document] for document in documents), log, analysis))


def is_right(case: Case, text: str, stems: bool) -> bool:
    return answer_key(text, REGISTERED["en"], stems) in [
        answer_key(each, REGISTERED["en"], stems) for each in case.right
    ]


def _words(text: str) -> list[str]:
    return [token.text for token in tokenize(fold(text))]


def _lines(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as file:
        return [line.rstrip("\n") for line in file]
