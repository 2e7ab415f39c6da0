"""Pins that hold inside a longer query."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.corpus.build import build_snapshot
from sidecar.correct.corrector import Corrector
from sidecar.correct.rules import Rulebook, Rules
from sidecar.correct.suggestion import apply_edits
from sidecar.correct.visibility import Visibility
from sidecar.languages import languages_of

PINS = {
    "neckless": "necklace",
    "neckless chain": "necklace cord",
    "篮牙": "蓝牙",
    "耳塞": "睡眠耳塞",
    "ねくれす": "ネックレス",
    "c#": "csharp",
    "mg": "kg",
    "wlt": "wallet",
}
TITLES = ["Golden necklace", "Silver necklace", "Neckless sweater", "Woollen sweater", "Desk lamp"]


def rules(**lists):
    book = Rulebook()
    for term, fix in PINS.items():
        book.pin(term, fix, math.inf, anywhere=True)
    for term in lists.get("whitelist", ()):
        book.whitelist.put(term, math.inf)
    for pair in lists.get("blocked", ()):
        book.block(*pair, math.inf)
    return Rules.of([book])


@pytest.fixture(scope="module")
def corrector():
    return Corrector(build_snapshot([title] for title in TITLES))


@pytest.mark.parametrize(
    "typed, fixed",
    [
        ("Gold  NECKLESS 18k", "Gold  necklace 18k"),
        ("neckless, neckless", "necklace, necklace"),
        ("gold neckless chain", "gold necklace cord"),
        ("无线篮牙耳机 neckless", "无线蓝牙耳机 necklace"),
        ("金のねくれす", "金のネックレス"),
        ("learn c# now", "learn csharp now"),
        ("red WLT", "red wallet"),
        ("necklesses", None),
        ("learn c now", None),
        ("睡眠耳塞盒", None),
        ("50 mg tablets", None),
        ("neckless_v2 WLT-200 http://x.org/neckless", None),
        ("Neckless Co ring", None),
    ],
)
def test_it_changes_the_term_and_keeps_the_promises(typed, fixed):
    pinned = rules(whitelist=["neckless co"]).pinned(typed, languages_of())
    assert (pinned and pinned.text) == fixed


@given(
    st.lists(st.sampled_from([*PINS, " ", "-", "Ｎｅｃｋｌｅｓｓ", "İ", "ﾊﾟ", "7", "gold", "耳"]), max_size=8)
)
def test_its_edits_make_its_text(parts):
    if pinned := rules().pinned(typed := "".join(parts), languages_of()):
        assert apply_edits(typed, pinned.edits) == pinned.text


@pytest.mark.parametrize(
    "typed, fixed",
    [
        ("golden neckless", "golden necklace"),
        ("silvre neckless", "silver necklace"),
        ("neckless swaeter", "neckless sweater"),
    ],
)
def test_another_slip_in_the_query_is_still_mended(corrector, typed, fixed):
    assert [each.text for each in corrector.correct(typed, rules=rules())] == [fixed]


def test_a_block_beats_it(corrector):
    blocked = rules(blocked=[("neckless", "necklace")])
    assert corrector.correct("golden neckless", rules=blocked) == []


def test_every_offer_must_prove_the_pinned_word_to_the_caller(corrector):
    failed, offered = set(), []
    while offers := corrector.answer("silvre neckless", rules=rules(), visibility=Visibility(failed)).offers:
        offered.append(offers[0].suggestion.text)
        failed.add(next(each.key for each in offers[0].premises if each.word == "necklace"))
    assert offered == ["silvre necklace", "silver necklace"]
