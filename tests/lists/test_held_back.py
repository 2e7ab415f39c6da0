"""Pairs that complaints hold back, and lines of the log that change no entry."""

import pytest
from msgspec.structs import replace

from sidecar.lists.entries import EntryState, ListKind, make_entry
from sidecar.lists.live import ActiveLists
from sidecar.lists.store import follow

PAIR = make_entry(ListKind.BLOCKED, "lamb", "lamp", scope="shop")


def hold_back(editor):
    return editor.hold_back("lamb", "lamp", "shop", 4, "4 users complained")


def is_blocked(editor):
    follow(editor.store, lists := ActiveLists())
    return lists.rules(["shop"]).forbids("lamb", "lamp")


def queue(editor):
    return [(str(each), each.count) for each in editor.page(None, state=EntryState.PROPOSED).entries]


def test_a_pair_is_blocked_at_once_and_leads_the_queue_until_it_is_approved(editor):
    editor.add([replace(make_entry(ListKind.WHITELIST, "flickr"), state=EntryState.PROPOSED, count=90)])
    assert hold_back(editor) and not hold_back(editor)
    assert is_blocked(editor) and queue(editor) == [("lamb → lamp", 4), ("flickr", 90)]
    editor.approve([PAIR])
    assert is_blocked(editor) and queue(editor) == [("flickr", 90)]


def test_a_rejected_pair_is_never_held_back_again(editor):
    hold_back(editor)
    editor.reject([PAIR])
    assert not hold_back(editor) and not is_blocked(editor) and queue(editor) == []


@pytest.mark.parametrize("scope", ["", "shop"])
@pytest.mark.parametrize("kind", [ListKind.PINNED, ListKind.BLOCKED])
def test_an_admins_ruling_stands(editor, kind, scope):
    editor.add([make_entry(kind, "Lamb", "Lamp", scope=scope)])
    assert not hold_back(editor) and queue(editor) == []


def test_a_recorded_line_is_logged_and_changes_nothing(editor):
    editor.record("tune", "shop", "a third fewer errors", "ann")
    [line] = editor.changes()
    assert (line.by, line.action, line.examples) == ("ann", "tune", ("a third fewer errors (shop)",))
    assert list(editor.entries(None, everything=True)) == []
