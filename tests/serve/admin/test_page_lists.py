"""The lists, the review queue and the change log, in headless Chromium."""

import time
from datetime import UTC, datetime

import pytest
from browsing import double_click, go, in_force, press, propose, row, toast
from msgspec.structs import replace
from playwright.sync_api import expect

from sidecar.lists.editor import Editor
from sidecar.lists.entries import ListKind, make_entry

PASTE = """(input, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
}"""


def term(text, **details):
    return make_entry(ListKind.WHITELIST, text, **details)


def add(page, **fields):
    for label, value in fields.items():
        page.get_by_role("form").get_by_label(label).first.fill(value)
    press(page, "Add")


def test_a_list_is_paged_searched_and_edited_and_a_reload_or_back_loses_nothing(page, shop):
    shop.editor.add(term(f"term{n:02}") for n in range(51))
    go(page, "Lists")
    press(page, "Last")
    expect(page.get_by_text("51–51 of 51")).to_be_visible()
    press(page, "Remove term50")
    expect(page.get_by_text("26–50 of 50")).to_be_visible()
    page.get_by_label("Term", exact=True).fill("half typed")
    page.reload()
    expect(page.get_by_text("26–50 of 50")).to_be_visible()
    expect(page.get_by_label("Term", exact=True)).to_have_value("half typed")

    page.get_by_label("Search").fill("ＴＥＲＭ07")
    page.get_by_label("Holds for").fill(shop.index)
    expect(page.get_by_text("1–1 of 1")).to_be_visible()
    press(page, "Edit term07")
    page.get_by_label("Expires").fill("2099-01-02")
    go(page, "Health")
    page.go_back()
    expect(page.get_by_text("1–1 of 1")).to_be_visible()
    press(page, "Save")
    expect(row(page, "2099-01-02")).to_contain_text("term07")


@pytest.mark.parametrize(
    "section, button", [("Lists", "Remove"), ("Review", "Approve"), ("Review", "Reject")]
)
def test_a_double_click_changes_one_row(page, shop, section, button):
    propose(shop, "aa", "bb", "cc")
    shop.editor.add(map(term, ["aa", "bb", "cc"] * (section == "Lists")))
    go(page, section)
    double_click(page, page.get_by_role("button", name=f"{button} aa"))
    page.reload()
    expect(page.get_by_text("1–2 of 2")).to_be_visible()


def test_a_listed_entry_is_not_added_again_and_an_error_stays_on_its_screen(page, shop):
    shop.editor.add([listed := term("Acmeo", note="a brand", expires=4e9)])
    go(page, "Lists")
    add(page, Term="ACMEO")
    expect(toast(page)).to_contain_text("Nothing was changed: Acmeo is already listed for all indices.")
    assert [replace(each, changed=0) for each in shop.editor.entries(ListKind.WHITELIST)] == [listed]
    go(page, "Pinned")
    expect(toast(page)).to_be_empty()


def test_an_edit_changes_only_the_note_and_never_undoes_a_colleague(page, shop):
    shop.editor.add([harvested := replace(term("zorblax", source="code:shop"), added=1e9)])
    go(page, "Lists")
    press(page, "Edit zorblax")
    page.get_by_label("Note").fill("mine")
    press(page, "Save")
    expect(row(page, "mine")).to_contain_text("code:shop2001-09-09")
    press(page, "Edit zorblax")
    shop.editor.edit([replace(harvested, note="theirs")])
    press(page, "Save")
    expect(toast(page)).to_contain_text("someone else changed zorblax")
    expect(row(page, "theirs")).to_be_visible()


def test_an_entry_that_users_will_not_see_gets_a_warning(page, shop):
    shop.editor.add([make_entry(ListKind.BLOCKED, "rodent", "mouse")])
    go(page, "Lists")
    page.get_by_role("form").get_by_role("combobox").select_option(label="Another name…")
    add(page, Term="flickr", Alias="shpo")
    expect(toast(page)).to_contain_text(f"No index named shpo is known here, only {shop.index}.")
    go(page, "Pinned")
    add(page, Query="rodent", Correction="mouse")
    expect(toast(page)).to_contain_text("Users will not see rodent → mouse: the pair is blocked.")


def test_a_pin_for_anywhere_lasts_through_today_and_no_earlier_day_is_taken(page, shop):
    go(page, "Lists")
    go(page, "Pinned")
    page.get_by_label("Also inside longer queries").check()
    add(page, Query="rodent", Correction="mouse", Expires="2020-01-01")
    expect(page.locator("input[name=expires]:out-of-range")).to_be_focused()
    add(page, Expires=(today := f"{datetime.fromtimestamp(time.time() + 120, UTC):%F}"))
    expect(row(page, today)).to_contain_text("anywhere")
    assert shop.search("wireless rodent") == ["wireless mouse"]
    shop.await_figures(searches=1, suggested=1)


def test_a_slow_save_shows_progress_and_a_lost_reply_is_not_called_a_failure(page, shop):
    held = []
    page.route("**/v1/ChangeEntries", lambda route: held.append(route))
    go(page, "Lists")
    add(page, Term="first")
    expect(toast(page)).to_have_text("Saving…")
    page.keyboard.type("second")
    held.pop().continue_()
    expect(row(page, "first")).to_be_visible()
    expect(page.get_by_label("Term")).to_have_value("second")
    press(page, "Add")
    expect(toast(page)).to_have_text("Saving…")
    held[0].fetch()
    held[0].abort()
    expect(toast(page)).to_contain_text("may not have been saved")
    expect(row(page, "second")).to_be_visible()


def test_a_pasted_column_is_previewed_added_and_undone(page, shop):
    shop.editor.add([term("brand7")])
    go(page, "Lists")
    page.get_by_label("Term").evaluate(PASTE, "".join(f"brand{n}\r\n" for n in range(200)))
    expect(page.get_by_text("199 new, 0 changed, 1 already listed")).to_be_visible()
    assert in_force(shop) == ["brand7"]
    press(page, "Import 199 entries")
    expect(page.get_by_text("1–25 of 200")).to_be_visible()
    press(toast(page), "Undo")
    expect(page.get_by_text("1–1 of 1")).to_be_visible()


def test_a_file_is_imported_in_its_encoding_and_exported(page, shop, tmp_path):
    (file := tmp_path / "pins.csv").write_bytes(
        "错词,正词\r\n篮牙,蓝牙\r\n=rodent,mouse\r\n".encode("gb18030")
    )
    go(page, "Lists")
    go(page, "Pinned")
    expect(page.get_by_label("Correction")).to_be_visible()
    press(page, "Paste or import…")
    page.get_by_label("Or a file").set_input_files(file)
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("pins.csv is not utf-8 text")
    page.get_by_label("Its encoding").select_option("gb18030")
    press(page, "Import 2 entries")
    expect(page.get_by_text("1–2 of 2")).to_be_visible()
    with page.expect_download() as download:
        press(page, "Export")
    exported = download.value.path().read_text(encoding="utf-8")
    assert exported.startswith("\ufefflist,") and ",'=rodent,mouse," in exported and ",篮牙,蓝牙," in exported


def test_a_long_queue_is_decided_by_ticks_or_all_at_once(page, shop):
    propose(shop, *(f"name{n}" for n in range(1100)))
    shop.editor.hold_back("lamb", "lamp", shop.index, 3, "3 users complained")
    go(page, "Review")
    expect(page.locator("tbody tr").first).to_contain_text("Held back")
    for name in ("lamb → lamp", "name1"):
        page.get_by_role("checkbox", name=name, exact=True).check()
    press(page, "Reject selected")
    press(page, "Select all 1,099")
    expect(page.get_by_text("1,099 selected")).to_be_visible()
    press(page, "Approve selected")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert (len(in_force(shop)), in_force(shop, ListKind.BLOCKED)) == (1099, [])
    press(toast(page), "Undo")
    expect(page.get_by_text("1–25 of 1,099")).to_be_visible()


def test_the_log_says_who_changed_what_and_a_removal_can_be_taken_back_in_two_ways(page, shop):
    shop.editor.add([term("kestrel", note="old note", expires=4102444800)])
    page.get_by_label("Your name").fill("Ann Lee")
    go(page, "Lists")
    press(page, "Edit kestrel")
    page.get_by_label("Note").fill("new note")
    press(page, "Save")
    expect(row(page, "new note")).to_be_visible()
    press(page, "Remove kestrel")
    expect(page.get_by_text("This list is empty")).to_be_visible()
    page.get_by_label("Show").select_option("removed")
    expect(row(page, "kestrel")).to_contain_text("2099-12-31")
    press(page, "Put back kestrel")
    expect(page.get_by_text("No entry is removed")).to_be_visible()
    quick = Editor(shop.redis, shop.data)  # It need not wait for the sidecar to copy each change.
    for n in range(60):
        quick.record("tune", shop.index, f"line {n}", "serve")
    go(page, "Changes")
    page.get_by_label("Search").fill("ann lee")
    expect(page.get_by_text("1–3 of 3")).to_be_visible()
    press(row(page, "note: old note → new note"), "Undo")
    expect(row(page, "note: new note → old note")).to_contain_text("undo edit")
    assert [(each.note, each.expires) for each in shop.editor.entries(None)] == [("old note", 4102444800)]
