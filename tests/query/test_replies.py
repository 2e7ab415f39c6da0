"""Zero hits as the real engine reports them, and the suggest section."""

import json

import pytest
from support import match

from sidecar.correct.suggestion import Edit
from sidecar.query.replies import Emptiness, emptiness
from sidecar.query.suggest import SuggestEntry, has_options, highlighted, utf16_length, with_suggestions

NONE, SOME = {"query": match("walet")}, {"query": match("wallet")}


@pytest.fixture(scope="module")
def index(engine):
    return engine.index(["wallet"])


@pytest.mark.parametrize(
    ("params", "body", "expected"),
    [
        ("", NONE, Emptiness.CERTAIN),
        ("pretty", NONE, Emptiness.CERTAIN),
        ("rest_total_hits_as_int", NONE, Emptiness.CERTAIN),
        ("track_total_hits=false", NONE, Emptiness.UNCOUNTED),
        ("track_total_hits=false&rest_total_hits_as_int", NONE, Emptiness.UNCOUNTED),
        ("", SOME, None),
        ("pretty", SOME, None),
        ("track_total_hits=0", SOME, None),
        ("track_total_hits=0&from=5", SOME, None),
        ("from=5", SOME, None),
        ("sort=_doc", {**SOME, "search_after": [9]}, None),
        ("filter_path=hits.hits", NONE, None),
        ("format=yaml", NONE, None),
    ],
)
def test_zero_hits(engine, index, params, body, expected):
    reply = engine.send("POST", f"/{index}/_search?{params}", body)
    assert reply.status == 200
    assert emptiness(reply.data) is expected


def test_no_shard_or_a_failed_one_is_not_zero(engine, index):
    assert emptiness(engine.send("POST", "/absent*/_search", NONE).data) is None
    numbers = engine.index([{"title": 1}], {"title": {"type": "long"}})
    reply = engine.send("POST", f"/{index},{numbers}/_search", NONE)
    assert reply.json()["_shards"]["failed"] == 1
    assert emptiness(reply.data) is None


def test_a_timeout_is_not_zero(engine, index):
    reply = engine.send("POST", f"/{index}/_search", NONE).data
    assert emptiness(reply.replace(b'"timed_out":false', b'"timed_out":true')) is None


def test_the_suggest_section():
    assert utf16_length("😀蓝a") == 4
    edits = [Edit(4, 9, "R&D"), Edit(9, 10, "")]
    assert highlighted("<b> walet!'", edits) == "&lt;b&gt; <em>R&amp;D</em>&#x27;"
    entry = SuggestEntry("a", 0, 1, [])
    added = with_suggestions(b'{"n":1.10,"suggest":{"own":[]}}', ["did_you_mean"], entry, typed_keys=True)
    assert added.startswith(b'{"n":1.10,')
    assert list(json.loads(added)["suggest"]) == ["own", "phrase#did_you_mean"]
    assert has_options(b'{"suggest":{"phrase#own":[{"options":[{}]}]}}', "own")
    assert not has_options(b'{"suggest":{"own":[{"options":[]}]}}', "own")
