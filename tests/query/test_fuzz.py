"""Whatever is sent, nothing raises out of the query path, and what comes back is in bounds."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from sidecar.cluster.schema import Schema
from sidecar.corpus.build import build_snapshot
from sidecar.correct.corrector import Corrector
from sidecar.correct.rules import NO_RULES
from sidecar.serve.behaviour import Behaviour, Mode, Trigger
from sidecar.serve.corrector.answers import rescue
from sidecar.serve.scope import Scope
from sidecar.serve.v1 import didyoumean_pb2 as pb

CORRECTOR = Corrector(build_snapshot([["leather wallet"], ["蓝牙耳机"], ["バックアップ"]]))
KEYS = """
    query bool must should filter must_not match match_phrase match_phrase_prefix match_bool_prefix
    multi_match combined_fields query_string simple_query_string dis_max queries function_score script_score
    boosting positive pinned organic nested path inner_hits has_child type fields default_field operator
    default_operator title minimum_should_match fuzziness slop flags size from suggest ext post_filter
    min_score did_you_mean hybrid common constant_score retriever standard rrf retrievers
""".split()
PIECES = ["walet", "篮牙", "ﾊﾞｯｸﾞｱｯﾌﾟ", "😀", "e\u0301", "\ud800", "title", "and", "OR", *' :"()\\*~^-|/']
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
VALUES = st.recursive(
    st.one_of(
        TEXTS, st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False, allow_infinity=False)
    ),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=6,
)
OPTIONS = st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2)
LEAVES = st.one_of(
    st.builds(
        lambda kind, text, options: {kind: {"title": {**options, "query": text}}},
        st.sampled_from(["match", "match_phrase", "match_phrase_prefix", "match_bool_prefix"]),
        TEXTS,
        OPTIONS,
    ),
    st.builds(
        lambda kind, text, options: {kind: {**options, "query": text}},
        st.sampled_from(["multi_match", "combined_fields", "query_string", "simple_query_string"]),
        TEXTS,
        OPTIONS,
    ),
)
JOINTS = [
    ("bool", "must"),
    ("bool", "should"),
    ("bool", "filter"),
    ("dis_max", "queries"),
    ("function_score", "query"),
    ("nested", "query"),
]
QUERIES = st.recursive(
    LEAVES,
    lambda inner: st.builds(
        lambda joint, held, options: {joint[0]: {**options, joint[1]: held}},
        st.sampled_from(JOINTS),
        inner | st.lists(inner | VALUES, max_size=3),
        OPTIONS,
    ),
    max_leaves=3,
)


@settings(max_examples=500)
@given(QUERIES | VALUES, st.just({}) | OPTIONS, st.booleans())
def test_any_search_is_answered(query, more, has_hits):
    scope = Scope(
        [CORRECTOR],
        NO_RULES,
        Schema.of([]),
        Behaviour(mode=Mode.REPLACE, trigger=Trigger.FEW_HITS, words_in_filter=("title",)),
    )
    body = json.dumps({**more, "query": query}).encode()
    response = rescue(pb.RescueRequest(index="shop", body=body, has_hits=has_hits, asks_left=1), scope)
    assert len(response.candidates) <= 3
    for candidate in response.candidates:
        assert all(0 <= edit.start <= edit.end <= len(response.text) for edit in candidate.suggestion.edits)
        assert all("query" in json.loads(each.body) for check in candidate.checks for each in check.attempts)
