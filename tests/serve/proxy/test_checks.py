"""Checks on the real engine. The candidate is forced, so that only the check can be what keeps it back."""

import asyncio
import json
from types import SimpleNamespace

import pytest
from support import match

from sidecar.cluster.schema import Schema
from sidecar.correct.rules import NO_RULES
from sidecar.correct.suggestion import Edit, Suggestion
from sidecar.correct.visibility import Answer, Offer, Premise
from sidecar.query import msearch
from sidecar.serve.corrector import answers
from sidecar.serve.hook.checking import Checks
from sidecar.serve.scope import Scope
from sidecar.serve.v1 import didyoumean_pb2 as pb

TEXT, KEYWORD = {"type": "text"}, {"type": "keyword"}
ENGLISH = {**TEXT, "analyzer": "english"}
TYPO = "zzz"


def passes(engine, index, query, word, *, words=None, rounds=None, **more):
    """Whether `word` would be shown in place of TYPO."""

    def offer(text, *_):
        start = text.index(TYPO)
        edits = (Edit(start, start + len(TYPO), word),)
        suggestion = Suggestion(text.replace(TYPO, word), 1, "", edits, words or (word,))
        return Answer([Offer(suggestion, [Premise("", each) for each in suggestion.words])], [])

    async def run(bodies):
        if rounds is not None:
            rounds.append(bodies)
        return msearch.split_reply(
            engine.send("POST", f"/{index}/_msearch", msearch.join_request({}, bodies)).data
        )

    body = {"query": query, **more}
    assert not engine.ok("POST", f"/{index}/_search", body)["hits"]["hits"]
    schema = Schema.of(engine.ok("GET", f"/{index}?flat_settings").values())
    scope = Scope([SimpleNamespace(answer=offer)], NO_RULES, schema)
    answer = answers.rescue(pb.RescueRequest(body=json.dumps(body).encode()), scope)
    assert len(answer.candidates) == 1
    return bool(asyncio.run(Checks(run).findings(answer)).passed)


@pytest.fixture(scope="module")
def tenants(engine):
    visible = ["university guide", "裁剪 员工 名片 订单", "copper kettle", "merge request"]
    hidden = ["universe guide", "裁员名单", "merger plan"]
    docs = [
        {"title": title, "tenant": name} for name, each in [("a", visible), ("b", hidden)] for title in each
    ]
    return engine.index(docs, {"title": ENGLISH, "tenant": KEYWORD})


@pytest.mark.parametrize("by_alias", [True, False])
@pytest.mark.parametrize(
    ("query", "word"),
    [
        (match(TYPO), "plan"),
        (match(TYPO), "universe"),
        (match(TYPO), "裁员名单"),
        (match(TYPO, fuzziness=1), "merger"),
        ({"match": {"title": TYPO}}, "kettle plan"),
        ({"query_string": {"query": TYPO}}, "universe"),
    ],
)
def test_a_hidden_word_never_passes(engine, tenants, by_alias, query, word):
    def sees(tenant):
        only, words = {"term": {"tenant": tenant}}, (word.split()[-1],)
        if by_alias:
            return passes(engine, engine.alias(tenants, tenant, filter=only), query, word, words=words)
        return passes(engine, tenants, {"bool": {"must": query, "filter": only}}, word, words=words)

    assert (sees("b"), sees("a")) == (True, False)


def test_post_filter_and_min_score_are_kept(engine, tenants):
    assert not passes(engine, tenants, match(TYPO), "plan", post_filter={"term": {"tenant": "a"}})
    assert passes(engine, tenants, match(TYPO), "plan", min_score=0.1)
    assert not passes(engine, tenants, match(TYPO), "plan", min_score=20)


def test_the_usual_check_is_one_small_search(engine, tenants):
    rounds = []
    assert passes(engine, tenants, match(TYPO), "kettle", rounds=rounds, _source=False, size=500)
    [[body]] = rounds
    assert json.loads(body)["size"] == 3


@pytest.mark.parametrize(("others", "unstemmed"), [(20, False), (600, False), (1500, True)])
def test_a_rare_form_is_found_among_its_stem(engine, others, unstemmed):
    title = {**ENGLISH, "fields": {"plain": TEXT}} if unstemmed else ENGLISH
    index = engine.index(["sheet"] * others + ["a long title about linen sheets"], {"title": title})
    assert passes(engine, index, match(TYPO), "sheets")
    assert not passes(engine, index, match(TYPO), "sheeting")


def test_adjacent_characters_are_found_among_scattered_ones(engine):
    assert passes(engine, engine.index(["调 空"] * 1500 + ["新款家用变频空调"]), match(TYPO), "空调")


def test_under_or_each_word_may_be_in_another_hit(engine):
    index = engine.index(["kettle"] * 1500 + ["a long title that mentions copper once"])
    query = {"match": {"title": TYPO}}
    assert passes(engine, index, query, "copper kettle", words=("copper", "kettle"))


def test_long_documents_are_read_to_the_end_but_not_fetched_by_the_hundred(engine):
    index = engine.index(["filler " * 160_000 + "sheets"] * 4, {"title": ENGLISH})
    rounds = []
    assert passes(engine, index, match(TYPO), "sheets")
    assert not passes(engine, index, match(TYPO), "sheet", rounds=rounds)
    assert len(rounds) == 1


def test_only_searched_fields_count(engine):
    docs = [{"title": "university", "notes": "universe", "raw": "universal"}]
    properties = {"title": ENGLISH, "notes": TEXT, "raw": {**TEXT, "index": False}}
    index = engine.index(docs, properties, {"query.default_field": "title"})
    assert not passes(engine, index, match(TYPO), "universe")
    assert not passes(engine, index, {"query_string": {"query": TYPO}}, "universe")
    assert passes(engine, index, {"query_string": {"query": f"notes:{TYPO}"}}, "universe")
    assert not passes(engine, index, {"multi_match": {"query": TYPO, "fields": ["*"]}}, "universal")


@pytest.mark.parametrize("field", ["title.en", "all", "name", "t*", "typed._index_prefix", "typed"])
def test_fields_that_are_not_in_the_source(engine, field):
    properties = {
        "title": {**TEXT, "fields": {"en": ENGLISH}, "copy_to": ["all", "typed"]},
        "all": TEXT,
        "typed": {"type": "search_as_you_type"},
        "name": {"type": "alias", "path": "title"},
    }
    fields = ["typed", "typed._2gram", field] if "_" in field else [field]
    index = engine.index(["linen sheets"], properties)
    assert passes(engine, index, {"multi_match": {"query": TYPO, "fields": fields}}, "sheets")


@pytest.mark.parametrize("source", [{"enabled": False}, {"excludes": ["title"]}])
@pytest.mark.parametrize("stored", [True, False])
def test_without_source_only_a_stored_field_is_evidence(engine, source, stored):
    index = engine.index(["linen sheets"], {"title": {**TEXT, "store": stored}}, _source=source)
    assert passes(engine, index, match(TYPO), "sheets") is stored


def test_a_nested_object_that_a_filter_hides(engine):
    notes = [{"text": "university", "open": True}] * 5 + [
        {"text": "universities in many lands", "open": True},
        {"text": "universe", "open": False},
    ]
    inner = {"type": "nested", "properties": {"text": ENGLISH, "open": {"type": "boolean"}}}
    index = engine.index([{"a": [{"b": notes}]}], {"a": {"type": "nested", "properties": {"b": inner}}})
    clause = {"bool": {"must": match(TYPO, "a.b.text"), "filter": {"term": {"a.b.open": True}}}}
    query = {"nested": {"path": "a", "query": {"nested": {"path": "a.b", "query": clause, "inner_hits": {}}}}}
    assert passes(engine, index, query, "universities")
    assert not passes(engine, index, query, "universe")


def test_the_text_is_rewritten_in_every_clause(engine):
    index = engine.index([{"title": "kettle", "body": "kettle"}], {"title": TEXT, "body": TEXT})
    assert passes(engine, index, {"bool": {"must": [match(TYPO), match(TYPO, "body")]}}, "kettle")


@pytest.mark.parametrize("kind", ["query_string", "simple_query_string"])
@pytest.mark.parametrize("word", ["Re:Zero", "salt AND oil", "3/4 (hose)", "C++ -x", 'a 5" nail?'])
def test_the_engine_reads_an_escaped_replacement_as_text(engine, kind, word):
    query = {kind: {"query": TYPO, "default_operator": "and"}}
    assert passes(engine, engine.index([word]), query, word)


def test_a_child_documents_words(engine):
    link = {"type": "join", "relations": {"shop": "item"}}
    index = engine.index([{"title": "universe", "link": "shop"}], {"title": ENGLISH, "link": link})
    child = {"title": "university", "link": {"name": "item", "parent": "0"}}
    engine.ok("POST", f"/{index}/_doc?routing=0&refresh", child)
    query = {"has_child": {"type": "item", "query": match(TYPO)}}
    assert passes(engine, index, query, "university")
    assert not passes(engine, index, query, "universe")
