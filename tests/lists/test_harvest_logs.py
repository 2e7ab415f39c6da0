import json

import pytest

from sidecar.corpus.build import build_snapshot
from sidecar.corpus.corpus import Analysis
from sidecar.lists.entries import EntryState, ListKind
from sidecar.lists.harvest.logs import entries_from
from sidecar.logs.history import read_history
from sidecar.logs.read import Log
from sidecar.logs.reformulations import reformulations


def searches(query, users, hits, each=1, at=0, **more):
    line = {"query": query, "hits": hits, "time": 1_767_225_600 + at, **more}
    return [line | {"user": f"user{i}"} for i in range(users)] * each


@pytest.fixture
def history(tmp_path):
    def read(*groups):
        (tmp_path / "log.jsonl").write_text("\n".join(json.dumps(line) for group in groups for line in group))
        return read_history([Log(tmp_path / "log.jsonl")])

    return read


def found(history, kind=ListKind.WHITELIST, snapshots=()):
    entries = entries_from(history, reformulations(history), "", "logs:test", 3, 5, snapshots)
    return {str(entry): entry.state for entry in entries if entry.kind is kind}


def test_a_term_that_several_users_found_something_with_is_whitelisted(history):
    log = history(searches("Zephyrix", 3, 4), searches("wallet", 50, 9))
    assert found(log) == {"zephyrix": EntryState.ACTIVE}


@pytest.mark.parametrize(
    "typo, groups",
    [
        pytest.param("wireles", [searches("wireles", 200, 0)], id="no hits"),
        pytest.param("wireles", [searches("wireles mouse", 200, 9, clicks=1)], id="hits under OR"),
        pytest.param("wireles", [searches("wireles", 200, 9, clicks=1, corrected=True)], id="corrected"),
        pytest.param("wireles", [searches("wireles", 1, 9, each=200, clicks=1)], id="one user"),
        pytest.param("wireles", [searches("wireles", 200, 0), searches("wireles", 3, 1)], id="seldom hits"),
        pytest.param("wireles", [searches("wireles", 9, 5), searches("wireless", 200, 5)], id="fuzzy hits"),
        pytest.param("wireles", [[{"query": "wireles"}] * 200], id="frequency alone"),
        pytest.param("篮芽", [searches("篮芽", 200, 9)], id="hits on one character"),
    ],
)
def test_a_frequent_typo_is_only_put_up_for_review(history, typo, groups):
    assert found(history(*groups)) == {typo: EntryState.PROPOSED}


def test_a_report_counts_its_own_users(history):
    users = {"zephyrix": 40, "quorvex": 1}
    rows = [{"query": query, "searches": 90, "users": users[query], "hits": 3} for query in users]
    assert found(history(rows)) == {"zephyrix": EntryState.ACTIVE, "quorvex": EntryState.PROPOSED}


def test_what_users_retyped_and_clicked_is_proposed_as_a_pin(history):
    log = history(searches("lether bag", 3, 0), searches("leather bag", 3, 5, at=9, clicks=1))
    assert reformulations(log) == [("lether bag", "leather bag", 3)]
    assert found(log, ListKind.PINNED) == {"lether bag → leather bag": EntryState.PROPOSED}


def test_one_users_reformulation_is_a_pair_but_no_pin(history):
    log = history(searches("篮牙耳机", 1, 0), searches("蓝牙耳机", 1, 5, at=9, clicks=1))
    assert reformulations(log) == [("篮牙耳机", "蓝牙耳机", 1)] and not found(log, ListKind.PINNED)


@pytest.mark.parametrize(
    "first, second",
    [
        pytest.param(searches("walet", 3, 0), searches("wallet", 3, 5, at=9), id="no click"),
        pytest.param(searches("walet", 3, 2), searches("wallet", 3, 5, at=9, clicks=1), id="it had hits"),
        pytest.param(searches("walet", 3, 0), searches("wallet", 3, 5, at=900, clicks=1), id="much later"),
        pytest.param(searches("walet", 3, 0, at=9), searches("wallet", 3, 5, clicks=1), id="earlier"),
        pytest.param(searches("walet", 3, 0), searches("purse", 3, 5, at=9, clicks=1), id="other words"),
        pytest.param(searches("pixel 8", 3, 0), searches("pixel 9", 3, 5, at=9, clicks=1), id="a number"),
        pytest.param(
            searches("walet", 1, 0), [searches("wallet", 2, 5, at=9, clicks=1)[1]], id="another user"
        ),
    ],
)
def test_other_second_tries_are_no_corrections(history, first, second):
    assert reformulations(history(first, second)) == []


@pytest.mark.parametrize(
    "typo",
    ["earings", "knifes", "collander", "samsnug", "acessorie", "iphnoe15", "篮芽", "篮牙耳机"],
)
def test_hits_and_clicks_by_a_stemmer_fuzziness_or_or_whitelist_no_misspelling(history, typo):
    assert found(history(searches(typo, 50, 9, clicks=1))) == {typo: EntryState.PROPOSED}


def test_of_two_spellings_of_a_name_only_a_clearly_busier_one_is_whitelisted(history):
    log = history(searches("zephyrix", 30, 9), searches("zefyrix", 10, 9))
    assert found(log) == {"zephyrix": EntryState.ACTIVE, "zefyrix": EntryState.PROPOSED}
    assert set(found(history(searches("zephyrix", 12, 9), searches("zefyrix", 10, 9))).values()) == {
        EntryState.PROPOSED
    }


def test_a_snapshot_tells_whose_hits_they_are(history):
    titles = [["Fixtur earrings"], ["Quorvex 篮芽 耳机"], ["篮球 牙刷"]]
    snapshot = build_snapshot(titles, ["earings", "quorvexes"] * 9, Analysis(stems=True))
    held, absent = ["fixtur", "篮芽"], ["earings", "quorvexes", "zephyrix", "篮牙"]
    log = history(*(searches(term, 9, 9, clicks=1) for term in held + absent))
    assert found(log, snapshots=[snapshot]) == dict.fromkeys(held, EntryState.ACTIVE) | dict.fromkeys(
        absent, EntryState.PROPOSED
    )
