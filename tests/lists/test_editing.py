"""What each action keeps and changes, the log of it, and taking it back."""

import time
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from sidecar.errors import Conflict, UserError
from sidecar.lists.entries import NEVER, EntryState, ListKind, make_entry, parse_expiry
from sidecar.lists.harvest import reconcile

LATER = 4e9


def term(text, **details):
    return make_entry(ListKind.WHITELIST, text, **details)


def stored(editor, entry):
    return editor.store.get([entry.id])[0]


def shown(editor, state, **filters):
    return [each.term for each in editor.page(None, state=state, **filters).entries]


def harvest(editor, *entries):
    return editor.change(lambda: reconcile(editor.store, "", "code:shop", entries), "harvest", "cron")


def test_adding_again_wipes_nothing(editor):
    editor.add([term("Acmeo", note="a brand", expires=LATER)])
    before = stored(editor, term("acmeo"))
    editor.add([term("ACMEO")])
    with pytest.raises(Conflict, match="Acmeo is already listed for all indices"):
        editor.create([term("ACMEO", note="other")])
    assert stored(editor, before) == before
    assert editor.add([term("ACMEO", expires=NEVER)]).changed == 1
    assert (stored(editor, before).note, stored(editor, before).expires) == ("a brand", None)


def test_an_edit_changes_only_the_note_and_outlasts_the_next_harvest(editor):
    found = replace(term("zorblax", source="code:shop", note="in main.py"), added=5)
    harvest(editor, found)
    editor.edit([replace(stored(editor, found), note="our codec", added=9, sources=("manual",))], "ann")
    harvest(editor, found)
    now = stored(editor, found)
    assert (now.note, now.added, now.sources) == ("our codec", 5, ("code:shop",))
    [line], _ = editor.log("ann")
    [field] = line.entries[0].fields
    assert (line.changed, field.field, field.old, field.new) == (1, "note", "in main.py", "our codec")


def test_an_edit_of_what_a_colleague_changed_or_removed_is_a_conflict(editor):
    editor.add([term("flickr")])
    seen = stored(editor, term("flickr"))
    editor.edit([replace(seen, note="theirs")])
    with pytest.raises(Conflict, match="someone else changed flickr"):
        editor.edit([replace(seen, note="mine")])
    editor.remove([seen])
    with pytest.raises(Conflict, match="no longer listed"):
        editor.edit([replace(seen, note="mine")])


def test_removed_rejected_and_expired_entries_are_shown_and_can_be_put_back(editor):
    gone, refused, lapsed = term("gone", expires=LATER), term("refused"), term("lapsed", expires=1e9)
    editor.add([gone, replace(refused, state=EntryState.PROPOSED), lapsed])
    editor.remove([gone])
    editor.reject([refused])
    states = ["active", "proposed", "removed", "rejected", "expired"]
    assert [shown(editor, each) for each in states] == [[], [], ["gone"], ["refused"], ["lapsed"]]
    editor.put_back([gone, refused, lapsed])
    assert [shown(editor, each) for each in states] == [["gone", "lapsed"], ["refused"], [], [], []]
    assert stored(editor, gone).expires == LATER


def test_an_indexs_page_can_have_the_entries_for_all(editor):
    editor.add([term("every"), term("own", scope="shop"), term("other", scope="shop2")])
    assert shown(editor, "active", scope="shop") == ["own"]
    assert shown(editor, "active", scope="shop", shared=True) == ["every", "own"]


def test_a_large_change_is_found_by_any_term_and_undone_whole(editor):
    editor.add([term("term7", note="was here")])
    before = list(editor.entries(None, everything=True))
    change = editor.add([term(f"term{n}", note="pasted") for n in range(1200)], "ann")
    [line], total = editor.log("TERM1100")
    assert (line.id, line.matches, total) == (change.id, ["+ whitelist term1100"], 1)
    undone = editor.undo(change.id, "bob")
    after = list(editor.entries(None, everything=True))
    assert [replace(each, changed=0) for each in after] == [replace(each, changed=0) for each in before]
    assert [(each.action, each.undone) for each in editor.log(limit=2)[0]] == [
        ("undo add", False),
        ("add", True),
    ]
    editor.undo(undone.id)
    assert len(list(editor.entries(None))) == 1200 and editor.log(offset=2)[0][0].undoable


def test_an_undo_leaves_a_later_change_alone(editor):
    first = editor.add([term("a1"), term("a2")])
    second = editor.remove([term("a2")])
    with pytest.raises(Conflict, match="a2 has been changed since"):
        editor.undo(first.id)
    editor.undo(second.id)
    editor.undo(first.id)
    assert list(editor.entries(None, everything=True)) == []
    with pytest.raises(UserError, match="cannot be undone"):
        editor.undo(editor.record("tune", "", "better", "serve").id)


def test_a_date_lasts_through_its_day():
    now = time.time()
    assert parse_expiry(f"{datetime.fromtimestamp(now + 60, UTC):%F}") == ((now + 60) // 86400 + 1) * 86400
    assert parse_expiry("2099-01-01T00:00:00Z") == parse_expiry("2098/12/31")
