"""The weekly sample, its alert, and the remedies."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.errors import UserError
from sidecar.lists.editor import Editor
from sidecar.lists.entries import ListKind, make_entry
from sidecar.quality import audit
from sidecar.quality.events import EmptySearch, ShownOffer


def show(journal, numbers, policy="balanced", index="shop", reason="edit"):
    for number in numbers:
        offers = (ShownOffer(f"red wallet {number}", reason=reason),)
        journal.record(
            EmptySearch(
                index=index, typed=f"red walet {number}", offers=offers, first_hit="Wallet", policy=policy
            )
        )
    journal.record(EmptySearch(index=index, typed="no suggestion"))
    journal.flush()


@pytest.fixture
def editor(where):
    return Editor(*where)


@pytest.fixture
def judge(store, editor):
    return lambda number, verdict, remedy="": audit.judge(store, editor, "", number, verdict, remedy, "test")


def test_the_sample_is_twenty_distinct_corrections_and_stays_put(journal, store):
    show(journal, [1, 2, 3] * 5)
    early = audit.sample(store).items
    show(journal, range(200))
    with ThreadPoolExecutor(3) as pool:
        [full, *others] = [each.items for each in pool.map(audit.sample, [store] * 3)]
    show(journal, range(200, 400))
    assert len(early) == 3 and full[:3] == early
    assert len({each.typed for each in full}) == 20 and {each.first_hit for each in full} == {"Wallet"}
    assert others == [full, full] and audit.sample(store).items == full


@pytest.mark.parametrize(
    "policy, advice",
    [("balanced", "--policy careful"), ("careful", "--policy strict"), ("strict", "already strict")],
)
def test_over_a_tenth_wrong_raises_the_alert(journal, store, judge, policy, advice):
    show(journal, range(30), policy)
    audit.sample(store)
    judge(1, "wrong"), judge(2, "unsure")
    assert not judge(3, "wrong").alert and audit.latest_settled(store) is None
    assert advice in judge(4, "wrong").recommendation and audit.latest_settled(store).alert
    assert not judge(4, "right").alert


def test_the_alert_lasts_until_a_later_sample_is_fully_judged(journal, store, judge, monkeypatch):
    class NextWeek(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(weeks=1)

    show(journal, range(3))
    first = audit.sample(store).week
    judge(1, "wrong"), judge(2, "wrong")
    assert audit.latest_settled(store) is None and not judge(3, "right").alert
    assert judge(3, "wrong").alert
    monkeypatch.setattr(audit, "datetime", NextWeek)
    assert audit.sample(store).judged == 0
    judge(1, "right")
    assert audit.latest_settled(store).week == first == audit.sample(store, first.lower()).week
    for verdicts, stands in [
        ("unsure " * 3, True),
        ("right right wrong", True),
        ("right right unsure", False),
    ]:
        for number, verdict in enumerate(verdicts.split(), 1):
            judge(number, verdict)
        assert audit.latest_settled(store).alert == stands
    assert [(each.right, each.wrong) for each in audit.trend(store)] == [(0, 3), (2, 0)]


def test_the_precision_comes_with_its_uncertainty(journal, store, judge):
    show(journal, range(20))
    assert audit.sample(store).precision is None
    found = [judge(number, "right" if number > 2 else "wrong") for number in range(1, 21)][-1].precision
    assert (found.share, found.low, found.high) == pytest.approx((0.9, 0.699, 0.972), abs=1e-3)


def test_near_misses_are_drawn_by_doubt_and_kept_apart_from_the_sample(journal, store, judge):
    show(journal, range(2))
    for number in range(10, 50):
        for typed in (f"cup {number}", f"Cup  {number}"):
            near_miss = ShownOffer(f"cap {number}", number / 100)
            journal.record(EmptySearch(index="shop", typed=typed, near_miss=near_miss))
    journal.flush()
    drawn = audit.sample(store)
    assert [each.suggested for each in drawn.near_misses] == [f"cap {n}" for n in range(49, 29, -1)]
    for each in drawn.near_misses:
        assert len(audit.sample(store).near_misses) == 20
        judged = judge(each.number, "wrong")
    assert (len(judged.items), judged.judged, judged.alert, judged.precision) == (2, 0, False, None)
    assert len({each.suggested for each in audit.sample(store).near_misses}) == 40


def test_a_remedy_leaves_an_entry_in_force_as_it_is(journal, store, judge, editor):
    show(journal, [7])
    audit.sample(store)
    editor.add([make_entry(ListKind.WHITELIST, "walet", scope="shop", note="a brand")])
    judge(1, "wrong", "whitelist")
    assert [each.note for each in editor.entries(ListKind.WHITELIST)] == ["a brand"]


@pytest.mark.parametrize("index", ["shop", "logs-*"])
def test_a_remedy_goes_on_the_list_of_the_index(journal, store, judge, editor, index):
    show(journal, [7], index=index)
    audit.sample(store)
    judge(1, "wrong", "block")
    assert judge(1, "wrong", "whitelist").items[0].remedy == "whitelist"
    assert [(each.scope, str(each)) for each in editor.entries(ListKind.BLOCKED)] == [
        (index, "red walet 7 → red wallet 7")
    ]
    assert [(each.scope, each.term, each.sources) for each in editor.entries(ListKind.WHITELIST)] == [
        (index, "walet", ("audit",))
    ]


@pytest.mark.parametrize(
    "arguments, message",
    [
        ((1, "bad"), "right, wrong or unsure"),
        ((1, "right", "block"), "goes with the verdict wrong"),
        ((2, "right"), "no item 2"),
        ((1, "wrong", "whitelist"), "pinned"),
    ],
)
def test_a_bad_verdict_changes_nothing(journal, store, judge, arguments, message):
    show(journal, [1], reason="pinned")
    audit.sample(store)
    with pytest.raises(UserError, match=message):
        judge(*arguments)
    assert audit.sample(store).judged == 0


@pytest.mark.parametrize(
    "typed, suggested, term",
    [
        ("Flickr upload guide", "flicker upload guide", "Flickr"),
        ("灵犀平台 申请", "灵溪平台 申请", "灵犀平台"),
        ("kubeflow部署", "kube flow部署", "kubeflow"),
        ('title:"air tabel" -red', 'title:"air table" -red', "tabel"),
        ("my sql sql", "mysql sql", "my sql"),
        ("ＶＰＮ 接続", "VPN 接続", "ＶＰＮ"),
    ],
)
def test_the_term_to_whitelist_is_what_was_changed(typed, suggested, term):
    assert audit.changed_term(typed, suggested) == term


@given(*[st.text("aİ蓝ー\u0301 -", max_size=8)] * 2)
def test_the_term_is_always_part_of_the_query(typed, suggested):
    assert audit.changed_term(typed, suggested) in typed
