"""languages.toml: every kind of slip, and its near misses, on indices too small to have statistics."""

import tomllib
from functools import cache
from pathlib import Path

import pytest

from sidecar.corpus.build import build_snapshot
from sidecar.correct.corrector import Corrector

INDICES = tomllib.loads(Path(__file__).with_name("languages.toml").read_text(encoding="utf-8"))["index"]
CASES = [(tuple(index["documents"]), *case) for index in INDICES for case in index["queries"].items()]


@cache
def corrector(documents):
    return Corrector(build_snapshot([document] for document in documents))


@pytest.mark.parametrize(("documents", "query", "first"), CASES, ids=[str(i) for i in range(len(CASES))])
def test_first_suggestion(documents, query, first):
    found = [each.text for each in corrector(documents).correct(query)] or [""]
    assert found[0].encode().lower() == first.encode().lower(), query
