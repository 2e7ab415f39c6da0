"""tests/cases.jsonl through the proxy. With no --index, the sidecar serves every snapshot in its folder."""

import json
from pathlib import Path

import pytest
from support import Sidecar, match

from sidecar.cli.build import build

CASES = [json.loads(line) for line in (Path(__file__).parents[2] / "cases.jsonl").read_text().splitlines()]
QUERIES = {
    "match": match,
    "match_phrase": lambda text: {"match_phrase": {"title": text}},
    "query_string": lambda text: {"query_string": {"query": text, "default_operator": "and"}},
}
SETUPS = {
    "plain": {},
    "english": {"analysis.analyzer.default.type": "english"},
    "shards": {"number_of_shards": 3},
}
ALSO = {"stemmed_suggestion": ["english"], "has_hits_no_suggestion": ["shards"]}
RUNS = [(case, setup) for case in CASES for setup in ["plain", *ALSO.get(case["kind"], [])]]


@pytest.fixture(scope="module")
def served(engine, tmp_path_factory):
    data, indices = tmp_path_factory.mktemp("data"), {}
    for docs, setup in dict.fromkeys((tuple(case["docs"]), setup) for case, setup in RUNS):
        indices[docs, setup] = engine.index(list(docs), settings=SETUPS[setup])
        build(data, indices[docs, setup], engine.url)
    with Sidecar(data, "--cluster", engine.url) as sidecar:
        sidecar.wait_until_ready()
        yield sidecar, indices


@pytest.mark.parametrize(("case", "setup"), RUNS, ids=[f"{case['id']}-{setup}" for case, setup in RUNS])
def test_case(served, case, setup):
    sidecar, indices = served
    found = sidecar.suggestions(indices[tuple(case["docs"]), setup], QUERIES[case["search"]](case["query"]))
    assert [text.encode().lower() for text in found[:1]] == (
        [case["first"].encode().lower()] if case["first"] else []
    )
    assert len(found) <= 3
