"""Finding the user's text, and putting a correction back into it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import match

from sidecar.cluster.schema import Schema
from sidecar.correct.suggestion import Edit, Matching, Suggestion, apply_edits
from sidecar.correct.visibility import Prefixes, Premise
from sidecar.query import checks, syntax
from sidecar.query.search import read_search
from sidecar.query.user_text import fields_in_filter, user_texts

MAPPING = {"properties": {"title": {"type": "text"}, "body": {"type": "text"}, "tenant": {"type": "keyword"}}}
SCHEMA = Schema.of([{"mappings": MAPPING, "settings": {}}])
TYPO = match("walet")


def plain(query, schema=SCHEMA):
    return [user_text.words.plain for user_text in user_texts({"query": query}, schema)]


def nest(depth):
    return {"bool": {"must": nest(depth - 1)}} if depth else TYPO


@pytest.mark.parametrize(
    "query",
    [
        {"match": {"title": "walet"}},
        {"match_phrase": {"title": "walet"}},
        {"multi_match": {"query": "walet", "fields": ["title^3", "b*"]}},
        {"combined_fields": {"query": "walet", "fields": ["title", "body"]}},
        {"query_string": {"query": "walet"}},
        {"simple_query_string": {"query": "walet"}},
        {"match_phrase_prefix": {"title": "walet"}},
        {"match_bool_prefix": {"title": {"query": "walet"}}},
        {"common": {"title": {"query": "walet"}}},
        {"query_string": {"query": "((walet))"}},
        {"hybrid": {"queries": [{"neural": {"vector": {"query_text": "walet"}}}, TYPO]}},
        {"bool": {"should": [TYPO, {"match_phrase": {"body": "walet"}}]}},
        {"bool": {"must": TYPO, "filter": match("acme", "body"), "must_not": [match("used")]}},
        {"bool": {"must": [match("acme", "tenant"), {"term": {"body": "red"}}, TYPO]}},
        {"dis_max": {"queries": [TYPO]}},
        {"function_score": {"query": TYPO, "functions": [{"filter": match("new"), "weight": 2}]}},
        {"script_score": {"query": TYPO}},
        {"boosting": {"positive": TYPO, "negative": match("used")}},
        {"nested": {"path": "n", "query": match("walet", "n.text")}},
        nest(30),
    ],
)
def test_the_text_is_found(query):
    assert plain(query) == ["walet"]


@pytest.mark.parametrize(
    "query",
    [
        {"constant_score": {"filter": TYPO}},
        {"term": {"title": "walet"}},
        {"match": {"title": 7}},
        match("walet", "tenant"),
        match("w" * 5000),
        nest(40),
        {"bool": {"should": [TYPO] * 2000}},
    ],
)
def test_nothing_to_correct(query):
    assert plain(query) == []


def test_without_a_mapping_two_texts_are_ambiguous():
    assert plain(TYPO, Schema()) == ["walet"]
    assert plain({"bool": {"must": [TYPO, match("acme", "tenant")]}}, Schema()) == []


def test_prefix_queries():
    def reach(*kinds):
        query = {"bool": {"should": [{kind: {"title": "red walet"}} for kind in kinds]}}
        return user_texts({"query": query}, SCHEMA)[0].reach[:2]

    assert reach("match") == (Prefixes.NONE, False)
    assert reach("match_phrase_prefix") == (Prefixes.LAST, True)
    assert reach("match", "match_bool_prefix") == (Prefixes.LAST, False)


STANDARD, KNN = {"standard": {"query": TYPO, "filter": match("acme", "body")}}, {"knn": {"field": "vector"}}


@pytest.mark.parametrize(
    "retriever",
    [
        STANDARD,
        {"rrf": {"retrievers": [KNN, STANDARD]}},
        {"linear": {"retrievers": [{"retriever": KNN}, {"retriever": STANDARD, "weight": 2}]}},
        {"text_similarity_reranker": {"retriever": {"rrf": {"retrievers": [STANDARD, KNN]}}}},
    ],
)
def test_a_retrievers_text_is_rewritten_and_the_rest_kept(retriever):
    search = read_search(json.dumps({"retriever": retriever}).encode(), {})
    [user_text] = user_texts(search.deciding, SCHEMA)
    fixed = checks.rewritten(search.deciding, user_text, "wallet")
    assert json.dumps(fixed) == json.dumps({"retriever": retriever}).replace("walet", "wallet")
    assert not search.replaceable


@pytest.mark.parametrize(
    ("in_filter", "named", "is_rewritten", "advice"),
    [
        (match("walet", "body"), [], False, ["body"]),
        (match("walet", "body"), ["body"], True, []),
        (match("walet", "body.plain"), ["body"], True, []),
        (match("walet", "tenant"), ["tenant"], False, []),
        ({"multi_match": {"query": "walet", "fields": ["title", "body^2"]}}, ["body"], False, ["title"]),
        ({"bool": {"must_not": match("walet", "body")}}, ["body"], False, []),
        (match("acme", "body"), ["title"], False, []),
    ],
)
def test_a_filter_is_rewritten_only_on_the_named_fields(in_filter, named, is_rewritten, advice):
    search = {"query": {"bool": {"must": TYPO, "filter": in_filter}}}
    fixed = checks.rewritten(search, user_texts(search, SCHEMA, named)[0], "wallet")
    assert (fixed["query"]["bool"]["filter"] != in_filter) is is_rewritten
    assert fields_in_filter(search, SCHEMA, named) == advice


@pytest.mark.parametrize(
    ("fixed", "words"),
    [
        ("red key bored", ["red", "key", "bored"]),
        ("red keyboard", ["red", "keyboard", "keyboard"]),
        ("r ed key board", ["r ed", "key", "board"]),
    ],
)
def test_a_text_split_into_words_is_joined_and_put_back(fixed, words):
    search = {"query": {"bool": {"must": [*map(match, ["red", "key", "board"])]}}}
    [user_text] = user_texts(search, SCHEMA)
    assert user_text.words.typed == "red key board"
    assert checks.rewritten(search, user_text, fixed) == {"query": {"bool": {"must": [*map(match, words)]}}}


@pytest.mark.parametrize(
    ("kind", "text", "words"),
    [
        ("query_string", "a AND b OR (c && d) || +e", ["a b c d e"]),
        ("query_string", 'a NOT b -c !d -(e f) NOT "g h" NOT title:i j', ["a j"]),
        ("query_string", "a b* c?d /e f/ g~1 h^2 n:[1 TO 5] n:>3 _exists_:body", ["a h"]),
        ("query_string", 'tenant:acme title:(a b) title : "c d"~2 e', ["e", "a b c d"]),
        ("query_string", r"C++ wi-fi 3\/4 ANDROID - NOTE", ["C++ wi-fi 3/4 ANDROID NOTE"]),
        ("query_string", '"unfinished', []),
        ("simple_query_string", 'a +b | "c d"~2 -e -(f) g* h~1 AND i:j', ["a b c d AND i:j"]),
        ("simple_query_string", '("unfinished', ["unfinished"]),
    ],
)
def test_only_positive_words_are_taken_from_syntax(kind, text, words):
    assert plain({kind: {"query": text}}) == words


@pytest.mark.parametrize(
    ("query", "matching"),
    [
        (TYPO, Matching.ALL_WORDS),
        ({"match": {"title": "a b"}}, Matching.ANY_WORD),
        ({"match": {"title": {"query": "a b", "minimum_should_match": "100%"}}}, Matching.ALL_WORDS),
        ({"match_phrase": {"title": "a b"}}, Matching.PHRASE),
        ({"query_string": {"query": '"a b"'}}, Matching.PHRASE),
        ({"query_string": {"query": "a AND b"}}, Matching.ALL_WORDS),
    ],
)
def test_matching(query, matching):
    assert user_texts({"query": query}, SCHEMA)[0].matching is matching


def put_back(kind, text, choose_edit):
    words = user_texts({"query": {kind: {"query": text}}}, SCHEMA)[0].words
    edits = (choose_edit(words.plain),)
    return words.put_back(Suggestion(apply_edits(words.plain, edits), 1, "", edits, ()))


@pytest.mark.parametrize(
    ("kind", "text", "old", "new", "result"),
    [
        ("query_string", 'title:"desk lmap"', "lmap", "lamp", 'title:"desk lamp"'),
        ("query_string", r"3\/4 hoze NOT hoze", "hoze", "hose", r"3\/4 hose NOT hoze"),
        ("query_string", "tooth brush AND red", "tooth brush", "toothbrush", "toothbrush AND red"),
        ("query_string", "tooth AND brush", "tooth brush", "toothbrush", None),
        ("query_string", "title:castiron", "castiron", "cast iron", "title:(cast iron)"),
        ("query_string", "rezero", "rezero", "Re:Zero!", r"Re\:Zero\!"),
        ("query_string", "salt adn oil", "adn", "AND", r"salt \AND oil"),
        ("query_string", "salt ANDD oil", "DD", "D", None),
        ("query_string", '"a b"', "b", '5" b', r'"a 5\" b"'),
        ("simple_query_string", "cpp -java", "cpp", "C++", r"C\+\+ -java"),
    ],
)
def test_a_replacement_stays_text(kind, text, old, new, result):
    fixed = put_back(kind, text, lambda words: Edit(words.index(old), words.index(old) + len(old), new))
    assert (fixed and fixed.text) == result


PIECES = st.sampled_from([*'ab蓝😀 ()"+-!:^~*?/\\[]|<', " ", "AND", " OR ", "NOT ", "title:", "lamp"])
TEXTS = st.lists(PIECES, max_size=12).map("".join)


@given(st.sampled_from(["query_string", "simple_query_string"]), TEXTS, TEXTS, st.data())
def test_a_rewrite_changes_only_its_edits_and_adds_no_syntax(kind, text, replacement, data):
    text = "lamp " + text
    if not plain({kind: {"query": text}}):
        assert kind == "query_string"  # the simple syntax has no malformed text
        return

    def edit(words):
        start = data.draw(st.integers(0, len(words)))
        return Edit(start, data.draw(st.integers(start, len(words))), replacement)

    if fixed := put_back(kind, text, edit):
        dialect = syntax.LUCENE if kind == "query_string" else syntax.SIMPLE
        assert apply_edits(text, fixed.edits) == fixed.text
        assert syntax.parse(fixed.text, dialect).rest == syntax.parse(text, dialect).rest


KEYS = [
    "bool",
    "must",
    "should",
    "filter",
    "match",
    "multi_match",
    "query_string",
    "nested",
    "query",
    "fields",
    "title",
    "path",
    "type",
]
JSON = st.recursive(
    st.none() | st.integers(0, 3) | st.just("walet"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=2),
)


@given(JSON, JSON)
def test_a_check_keeps_every_filter_and_leaves_the_search_alone(other, guard):
    search = {"query": {"bool": {"must": [TYPO, other], "filter": guard}}, "post_filter": guard}
    before = json.dumps(search)
    user_text = user_texts(search, SCHEMA)[0]
    check = checks.check(search, user_text, Premise("wallet", "wallet"), "wallet")
    for attempt in [*check.attempts, check.fallback]:
        body = json.loads(attempt.body)
        assert body["query"]["bool"]["filter"] == body["post_filter"] == guard
    assert json.dumps(search) == before


def test_a_check_drops_what_only_shapes_the_reply():
    kept = {"query": TYPO, "post_filter": {}, "min_score": 1, "runtime_mappings": {}, "pit": {"id": "x"}}
    dropped = dict.fromkeys(["aggs", "sort", "highlight", "suggest", "collapse", "rescore", "search_after"])
    body = json.dumps({**kept, **dropped, "from": 20, "ext": {"ubi": {}, "own": 1}}).encode()
    assert read_search(body, {}).deciding == {**kept, "ext": {"own": 1}}


@given(st.binary(max_size=20) | JSON.map(lambda value: json.dumps({"size": value}).encode()))
def test_a_body_with_no_query_is_left_alone(body):
    assert read_search(body, {}) is None
