"""What holds for every correction, and the policies."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidecar.corpus.build import build_snapshot
from sidecar.corpus.corpus import Analysis
from sidecar.correct.corrector import Corrector
from sidecar.correct.explain import verdicts_of
from sidecar.correct.rules import Rules
from sidecar.correct.rules.terms import Whitelist
from sidecar.correct.suggestion import MAX_QUERY_LENGTH, Matching, Policy, apply_edits
from sidecar.languages.japanese.kana import title_key

TITLES = (
    "Leather wallet", "Copper kettle", "Gasket QF-7310", "Rechargeable battery", "无线蓝牙耳机",
    "差旅费用报销流程", "保温杯子需要泡多长时间才能洗干净", "電子レンジ", "バックアップ 手順",
    "ネコまたぎの冒険", "Shit happens mug",
)  # fmt: skip
PIECES = [
    *[
        "leahter",
        "walet",
        "ketle",
        "QF-7318",
        "篮牙",
        "耳机",
        "报消",
        "lanya",
        "でんし",
        "レンシ",
        "ﾊﾞｯｸｱｯﾌﾟ",
        "ＶＰＮ",
    ],
    *[
        " ",
        "  ",
        "-",
        "!",
        "😀",
        "👩‍👩‍👧",
        "e\u0301",
        "\u3099",
        "İ",
        "ß",
        "㍿",
        "𠮷",
        "\ud800",
        "\0",
        "\n",
        "'",
        "ー",
    ],
]


@cache
def corrector(titles=TITLES, analysis=None):
    return Corrector(build_snapshot(([title] for title in titles), analysis=analysis))


def texts(query, titles=TITLES, **options):
    return [each.text for each in corrector(titles).correct(query, **options)]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=5), st.sampled_from(Matching))
def test_edits_lead_from_the_query_to_every_candidate(pieces, matching):
    query = "".join(pieces)
    for candidate, _ in corrector().correction(query, matching).candidates:
        assert apply_edits(query, candidate.edits) == candidate.text != query
        assert all(0 <= edit.start <= edit.end <= len(query) for edit in candidate.edits)
        assert all(first.end <= second.start for first, second in pairwise(candidate.edits))
    found = corrector().correct(query, matching=matching)
    assert len(found) <= 3
    assert all(0 < each.score <= 1 for each in found)


@pytest.mark.parametrize("before", ["😀 ", "👩‍👩‍👧", "\ud800 ", "  (", "\u3000"])
def test_offsets_count_code_points(before):
    [found] = corrector().correct(f"{before}leather walet")
    assert [(edit.start, edit.end) for edit in found.edits] == [(len(before) + 8, len(before) + 13)]


@pytest.mark.parametrize("unit", ["walet ", "篮牙", "a", "あ", "ア", "zh", "ｙ", "- "])
def test_the_longest_query_is_answered_and_a_longer_one_is_left(unit):
    longest = (unit * MAX_QUERY_LENGTH)[:MAX_QUERY_LENGTH]
    assert len(corrector().correct(longest)) <= 3
    assert corrector().correction(longest + "x").candidates == []


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("保温子需要泡多长时间才能洗干静", "保温杯子需要泡多长时间才能洗干净"),
        ("ネまコたぎの冒険", "ネコまたぎの冒険"),
    ],
)
def test_a_title_with_slips_that_no_single_token_explains(query, first):
    assert texts(query)[:1] == [first]


def test_a_plural_that_the_documents_lack_is_found_where_the_index_stems():
    stemming = corrector(analysis=Analysis(stems=True))
    assert [each.text for each in stemming.correct("rechargeable baterries")] == ["rechargeable battery"]
    assert stemming.correct("leather wallets") == []


def test_a_whitelisted_term_stays_while_its_neighbour_is_fixed():
    titles, rules = ("Flicker lamp", "Flickr lamp kit"), Rules(whitelist=Whitelist(["FLICKRR"]))
    assert texts("flickrr", titles)
    assert texts("flickrr", titles, rules=rules) == []
    assert texts("flickrr lammp", titles, rules=rules, matching=Matching.ANY_WORD) == ["flickrr lamp"]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("leahter walet", "leather wallet"),
        ("coper walet", "copper wallet"),
        ("walet  lawsuit, Ketle!", "wallet  lawsuit, Kettle!"),
        ("篮牙耳机 walet", "蓝牙耳机 wallet"),
    ],
)
def test_under_or_every_typo_is_mended(query, first):
    assert texts(query, matching=Matching.ANY_WORD)[:1] == [first]


@pytest.mark.parametrize(
    ("query", "first"),
    [("securty gate lock", "security gate lock"), ("paper suply box", "paper supply box")],
)
def test_where_the_index_stems_the_nearest_form_is_offered(query, first):
    """Also when the document that matches has another."""
    titles = ("Secure gate lock", "Secure safe", "Security camera", "Paper supplies box", "Power supply")
    assert corrector(titles, Analysis(stems=True)).correct(query)[0].text == first


def test_a_query_that_a_filter_emptied_gets_no_suggestion():
    assert (
        corrector(("Carton tape", "Cartoon tape", "Cartoon tape roll")).correction("carton tape").candidates
        == []
    )


def test_with_no_hit_check_no_document_need_match():
    assert texts("篮牙耳机多少钱") == []
    unchecked = Corrector(corrector().corpus, hit_check=False)
    assert unchecked.correct("篮牙耳机多少钱")[0].text == "蓝牙耳机多少钱"


@pytest.mark.parametrize(
    ("titles", "query", "strict"),
    [
        (TITLES, "篮牙耳机", ["蓝牙耳机"]),
        (TITLES, "报消", []),  # two characters
        (TITLES, "leather wallett", []),  # in one document only
        ((*TITLES, "Red leather wallet"), "leather wallett", ["leather wallet"]),
        ((*TITLES, "Red leather wallet"), "leahter wallett", []),  # two edits
        (
            tuple(f"{size} garden {word}" for word in ("hose", "host", "hosta") for size in "ab"),
            "garden hosa",
            [],
        ),
    ],
)
def test_the_strict_policy(titles, query, strict):
    assert corrector(titles).correction(query).candidates
    assert texts(query, titles, policy=Policy.STRICT) == strict


def test_only_a_sure_fix_to_common_words_is_low_risk():
    titles = ("Leather wallet", "Leather zorblatt")
    risks = [
        each.low_risk
        for query in ("leather walet", "leather zorblat")
        for each in corrector(titles).correct(query)
    ]
    assert risks == [True, False]


def test_an_explanation_agrees_with_the_correction_and_names_what_the_lists_ruled_out():
    verdicts = verdicts_of(corrector(), "篮牙耳机")
    assert [each.text for each in verdicts if each.shown] == texts("篮牙耳机")
    assert all(each.why and each.factors for each in verdicts)
    [verdict] = verdicts_of(corrector(), "walet", rules=Rules(whitelist=Whitelist(["walet"])))
    assert (verdict.text, verdict.shown, verdict.why) == ("wallet", False, "it changes a whitelisted term")


def test_threads_get_the_answers_that_one_gets():
    queries = [f"{word} {n}" for n in range(40) for word in ("バッグアップ 手順", "でんしれんじ", "篮牙")]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda query: texts(query, matching=Matching.ANY_WORD), queries))
    assert together == [texts(query, matching=Matching.ANY_WORD) for query in queries]
    assert any(together)


@pytest.mark.parametrize(
    "query",
    [
        "【新作】こどものゔた「かわべのかえる」",
        "新作 こどものゔた かわべのかえる",
        "【新作】こどめのうた「かわべのかえる",
    ],
)
def test_a_whole_title_has_its_brackets_once_and_needs_one_check(query):
    title = "【新作】こどものうた「かわべのかえる」"
    first = corrector((title,)).correct(query)[0]
    assert title_key(first.text) == title_key(title)
    assert all(first.text.count(bracket) <= 1 for bracket in "【】「」")
    assert len(first.words) == 1
