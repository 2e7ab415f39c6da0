from msgspec.structs import replace

from sidecar.lists.entries import EntryState, ListKind, make_entry
from sidecar.lists.harvest import reconcile


def terms(names, **details):
    return [make_entry(ListKind.WHITELIST, name, **details) for name in names.split()]


def harvest(editor, source, names, scope="", state=EntryState.ACTIVE):
    found = [replace(entry, state=state) for entry in terms(names, scope=scope, source=source)]
    return editor.change(lambda: reconcile(editor.store, scope, source, found), "harvest", "cron")


def listed(editor):
    return " ".join(entry.term for entry in editor.entries(ListKind.WHITELIST))


def test_a_rerun_retires_only_what_its_own_source_lost(editor):
    editor.add(terms("byhand"))
    harvest(editor, "code:a", "byhand gone kept shared")
    harvest(editor, "code:b", "other shared")
    harvest(editor, "code:a", "elsewhere", scope="shop")
    assert harvest(editor, "code:a", "kept").removed == 1
    assert listed(editor) == "byhand kept other shared elsewhere"
    harvest(editor, "code:b", "other")
    assert listed(editor) == "byhand kept other elsewhere"


def test_a_repeat_writes_nothing(editor):
    for source in ("code:b", "code:a"):
        harvest(editor, source, "kept")
    head = editor.store.head()
    for source in ("code:b", "code:a"):
        harvest(editor, source, "kept")
    assert editor.store.head() == head


def test_what_an_admin_removed_stays_removed(editor):
    harvest(editor, "code:a", "kept unwanted")
    editor.remove(terms("UNWANTED"))
    for names in ("kept unwanted", "kept", "kept unwanted"):
        harvest(editor, "code:a", names)
    harvest(editor, "logs:b", "unwanted", scope="shop")
    assert listed(editor) == "kept"


def test_a_review_is_final(editor):
    harvest(editor, "logs:a", "approved rejected waiting", state=EntryState.PROPOSED)
    assert listed(editor) == ""
    editor.approve(terms("approved"))
    editor.reject(terms("rejected"))
    harvest(editor, "logs:a", "rejected waiting")
    assert listed(editor) == "approved waiting"


def test_a_proposal_does_not_take_a_term_out_of_force(editor):
    harvest(editor, "code:a", "zephyrix")
    harvest(editor, "logs:b", "zephyrix", state=EntryState.PROPOSED)
    assert listed(editor) == "zephyrix"


def test_an_edit_made_during_a_harvest_is_respected(editor):
    found = terms("kept unwanted", source="code:a")

    def make():
        plan = reconcile(editor.store, "", "code:a", found)
        editor.remove(terms("unwanted"))
        return plan

    editor.change(make, "harvest", "cron")
    assert listed(editor) == "kept"
