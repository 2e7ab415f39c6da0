"""Feedback is counted by who sent it."""

import pytest
from support import stored_bytes

from sidecar.lists.editor import Editor
from sidecar.lists.entries import ListKind
from sidecar.logs.records import Event
from sidecar.quality.events import EmptySearch, ShownOffer
from sidecar.quality.feedback import feedback, import_ubi
from sidecar.quality.journal import Journal
from sidecar.quality.report import report

PAIR = {"typed": "airtabel", "suggested": "air table"}


@pytest.fixture
def journal(store, where):
    journal = Journal(store, Editor(*where))
    for typed, reason in [("airtabel", "split"), ("wlt", "pinned")]:
        journal.record(EmptySearch(index="shop", typed=typed, offers=(ShownOffer("air table", 1, reason),)))
    return journal


def send(journal, events):
    journal.add_feedback(events)
    journal.flush()


def blocked(where):
    return [(each.scope, str(each), each.held_back) for each in Editor(*where).entries(ListKind.BLOCKED)]


@pytest.mark.parametrize("sender", ["user", "key"])
def test_the_third_to_complain_holds_a_pair_back_unless_it_is_pinned(journal, where, sender):
    for name in ("ann-1042", "bo-2042", "cy-3042"):
        assert blocked(where) == []
        send(
            journal,
            [feedback("complaint", **PAIR | {"typed": typed, sender: name}) for typed in ("airtabel", "wlt")],
        )
    assert blocked(where) == [("shop", "airtabel → air table", True)]
    assert b"ann-1042" not in stored_bytes(*where[::-1])


def test_one_user_neither_holds_a_pair_back_nor_fills_the_report(journal, store, where):
    for action in ("complaint", "accept"):
        send(journal, [feedback(action, **PAIR, user="ann", key=str(i)) for i in range(200)])
    found = report(store)
    assert (found.total.complaints, found.total.accepts, found.complained[0].count) == (1, 30, 1)
    send(journal, [feedback("complaint", **PAIR)] * 50)
    assert blocked(where) == []


@pytest.mark.parametrize("clients, held", [("aaaa", False), ("abcd", True)])
def test_imported_events_are_told_apart_by_their_client(journal, store, where, clients, held):
    journal.flush()
    named = {f"event_attributes.did_you_mean.{name}": [text] for name, text in PAIR.items()}
    events = [
        Event("did_you_mean_complaint", f"query {i}", "", None, None, named | {"client_id": [client]})
        for i, client in enumerate(clients)
    ]
    import_ubi(store, events, Editor(*where))
    assert bool(blocked(where)) == held
