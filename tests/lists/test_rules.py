import math

import pytest

from sidecar.correct.rules import Rulebook, Rules
from sidecar.correct.rules.terms import Terms
from sidecar.languages import languages_of
from sidecar.text.tokens import tokenize


def matched(terms, text):
    return [text[start:end] for start, end in terms.spans(tokenize(text))]


@pytest.mark.parametrize(
    "term, text, expected",
    [
        ("flickr", "ＦＬＩＣＫＲ flickrs", ["ＦＬＩＣＫＲ"]),
        ("Big Co", "big  co bag, big bag", ["big  co"]),
        ("my-servise", "my servise", ["my servise"]),
        ("篮牙", "无线篮牙耳机", ["篮牙"]),
        ("パソ", "ﾉｰﾄﾊﾟｿｺﾝ", ["ﾊﾟｿ"]),
        ("flickr", "用flickr上传", ["flickr"]),
    ],
)
def test_a_term_matches_whole_words_with_case_width_and_punctuation_aside(term, text, expected):
    assert matched(Terms([term]), text) == expected


def test_removing_a_term_leaves_one_that_differs_in_punctuation():
    terms = Terms(["zed#", "zed++"])
    terms.put("zed#", 0)
    assert matched(terms, "zed++") == ["zed"]
    terms.put("zed++", 0)
    assert matched(terms, "zed++") == []


def test_a_pin_is_for_the_whole_query_and_edits_only_what_differs():
    book = Rulebook()
    book.pin("red lether bag", "red leather bag", math.inf)
    pinned = Rules.of([book]).pinned("RED  lether bag", languages_of())
    assert (pinned.text, pinned.words, len(pinned.edits)) == ("RED  leather bag", ("leather",), 1)
    assert Rules.of([book]).pinned("big red lether bag", languages_of()) is None


def test_a_blocked_pair_holds_inside_a_query_but_not_for_words_that_merely_stand_there():
    book = Rulebook()
    book.block("lamb", "lamp", math.inf)
    assert book.forbids("desk lamb", "desk lamp")
    assert not book.forbids("desk lmap", "desk lamp")
    assert not book.forbids("lamb lamp shde", "lamb lamp shade")


def test_a_change_of_width_can_be_blocked_and_other_fixes_beside_the_word_go_on():
    book = Rulebook()
    book.block("ｖｐｎ", "vpn", math.inf)
    book.block("wi-fi", "wi fi", math.inf)
    assert book.forbids("ＶＰＮ setup", "VPN setup") and book.forbids("wi-fi setup", "wi fi setup")
    assert not book.forbids("vpn setpu", "vpn setup") and not book.forbids("wi-fi setpu", "wi-fi setup")


@pytest.mark.parametrize("listed, is_kept", [("ｖｐｎ", True), ("vpn", False)])
def test_a_whitelisted_term_keeps_the_width_that_it_is_listed_in(listed, is_kept):
    book = Rulebook()
    book.whitelist.put(listed, math.inf)
    assert book.forbids("ＶＰＮ setup", "VPN setup") == is_kept
    assert not book.forbids("ＶＰＮ setpu", "ＶＰＮ setup")
