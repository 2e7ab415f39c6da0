"""The admin page in headless Chromium. SCREENSHOTS=DIR also saves a picture of each section."""

import json
import random
import re
import time
from datetime import UTC, datetime, timedelta

import pytest
from browsing import double_click, go, in_force, press, propose, row, screenshot, toast
from msgspec.structs import replace
from playwright.sync_api import expect
from redis import Redis
from servers import wait_for
from support import match

from sidecar.lists.entries import ListKind, make_entry
from sidecar.quality.events import EmptySearch, ShownOffer
from sidecar.quality.feedback import feedback
from sidecar.quality.store import DAY

HTML = "<img src=x onerror=alert(1)> <b>bold</b> teapott"
FIXES = {
    "wireles mouse": ("wireless mouse", "Wireless mouse with USB receiver"),
    "篮牙耳机": ("蓝牙耳机", "头戴式蓝牙耳机"),
    "バッグアップ": ("バックアップ", "データ バックアップ 手順"),
    "copper kettel": ("copper kettle", "Copper kettle"),
}


def fill_journal(shop) -> None:
    """A fortnight of made-up traffic."""
    chance, journal = random.Random(1), shop.journal
    for days_ago in range(14):
        when = time.time() - days_ago * DAY
        journal.store.add({(int(when // DAY), shop.index, "searches"): 1000})
        for typed in ["bean grinder", "wireless toaster", "自行车", "zxqvwt lamp"]:
            for _ in range(chance.randint(6, 14)):
                near = ShownOffer("desk lamp", 0.6) if "lamp" in typed else None
                journal.record(EmptySearch(index=shop.index, typed=typed, near_miss=near, time=when))
        for typed, (fix, hit) in FIXES.items():
            shown = chance.randint(12, 22)
            for _ in range(shown):
                journal.record(
                    EmptySearch(
                        index=shop.index, typed=typed, offers=(ShownOffer(fix),), first_hit=hit, time=when
                    )
                )
            taken = int(shown * chance.uniform(0.6, 0.85))
            counts = {"accept": taken, "click": int(taken * chance.uniform(0.5, 0.75))}
            for action, count in {**counts, "complaint": chance.random() < 0.2}.items():
                journal.add_feedback(
                    [replace(feedback(action, typed=typed, suggested=fix, position=1), time=when)] * count
                )
    journal.flush()


def test_the_token_leaves_the_address_and_a_wrong_one_is_refused(page, shop):
    assert shop.token not in page.url
    press(page, "Sign out")
    page.get_by_label("Token").fill("wrong")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("did not accept")
    page.get_by_label("Token").fill(shop.token)
    press(page, "Sign in")
    expect(page.get_by_role("heading", name="Is it helping?")).to_be_visible()


def test_the_overview_charts_the_report_and_leads_to_the_reasons(page, shop):
    fill_journal(shop)
    page.reload()
    total = shop.call("GetReport")["total"]
    expect(page.locator(".tile .value")).to_have_text(
        [
            f"{total['zero_rate_before']:.1%} → {total['zero_rate_after']:.1%}",
            f"{total['acceptance']:.1%}",
            f"{total['first_click_rate']:.1%}",
            str(total["complaints"]),
        ]
    )
    expect(page.locator(".chart circle")).to_have_count(4 * 7)
    page.get_by_label("Period").select_option("30")
    expect(page.locator(".chart circle")).to_have_count(4 * 14)
    page.reload()
    expect(page.locator(".chart circle")).to_have_count(4 * 14)
    page.get_by_text("Other wording").click()
    go(page, "bean grinder")
    expect(page.locator(".outcome")).to_contain_text("needs a synonym")


def test_the_search_box_says_why_and_blocks_a_pair(page, shop):
    go(page, "Try a query")
    page.get_by_label("Query").fill("篮牙耳机")
    expect(page.locator(".outcome")).to_have_text("Did you mean 蓝牙耳机?")
    expect(page.locator("tbody tr").first).to_contain_text("Won")
    press(page, "Block 蓝牙耳机")
    expect(page.get_by_role("row").filter(has_text="the pair is blocked")).to_contain_text("Lost")
    assert in_force(shop, ListKind.BLOCKED) == ["篮牙耳机 → 蓝牙耳机"]
    press(page, f"Unblock for {shop.index}")
    expect(page.locator(".outcome")).to_have_text("Did you mean 蓝牙耳机?")
    expect(row(page, "Won")).to_contain_text("a character with the same sound")


def test_a_query_with_no_candidate_is_pinned_and_unpinned_where_it_is_seen(page, shop):
    for typed in ("wlt", "wlt", " WLT"):
        shop.journal.record(EmptySearch(index=shop.index, typed=typed))
    shop.journal.flush()
    page.reload()
    page.locator(".cause summary").click()
    press(page, "Pin a fix for wlt")
    expect(page.get_by_role("dialog").get_by_label("Index")).to_have_value(shop.index)
    page.get_by_label("Correction").fill("wallet")
    press(page, "Pin")
    expect(row(page, "Done")).to_contain_text("pinned to wallet3")
    go(page, "wlt")
    expect(page.locator(".outcome")).to_have_text("Did you mean wallet?")
    press(page, f"Unpin for {shop.index}")
    expect(page.locator(".outcome")).to_contain_text("No suggestion")
    press(page, "Pin a fix for wlt")
    page.get_by_label("Correction").fill("sofa")
    press(page, "Pin")
    expect(toast(page)).to_contain_text("Users will not see wlt → sofa while no document matches sofa.")
    expect(row(page, "no document matches it")).to_contain_text("Lost")
    page.go_back()
    expect(page.get_by_role("button", name="Pin a fix for wlt")).to_be_visible()


def test_a_search_body_is_run_on_the_cluster_when_asked(page):
    filtered = {"bool": {"must": match("copper kettel"), "filter": {"term": {"tenant": "nobody"}}}}
    go(page, "Try a query")
    page.get_by_label("Query").fill(json.dumps({"query": filtered}))
    expect(page.get_by_text("Press Explain to run this search")).to_be_visible()
    press(page, "Explain")
    expect(row(page, "A check").first).to_contain_text("“copper kettle” is dropped")
    screenshot(page, "body")


@pytest.mark.parametrize("stop", ["Block docker", "Whitelist the query"])
def test_a_change_of_width_can_be_stopped(page, stop):
    go(page, "Try a query")
    page.get_by_label("Query").fill("ｄｏｃｋｅｒ")
    expect(page.locator(".outcome")).to_have_text("Did you mean docker?")
    press(page, stop)
    expect(page.locator(".outcome")).not_to_contain_text("Did you mean")


def test_a_wrong_correction_is_stopped_with_one_click_until_that_is_lifted(page, shop):
    fill_journal(shop)
    go(page, "Audit")
    double_click(page, row(page, "kettel").get_by_role("button", name="Wrong"))
    expect(page.get_by_text("1 of 4 judged, 1 wrong")).to_be_visible()
    press(page, "Whitelist kettel")
    expect(page.get_by_text("Term whitelisted")).to_be_visible()
    assert in_force(shop, ListKind.WHITELIST) == ["kettel"] and not page.get_by_role("alert").count()
    go(page, "Lists")
    press(page, "Remove kettel")
    expect(page.get_by_text("This list is empty")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("button", name="Whitelist kettel")).to_be_visible()
    page.get_by_label("Week").select_option(index=1)
    expect(page.get_by_text(f"judge in {datetime.now(UTC) - timedelta(weeks=1):%G-W%V}")).to_be_visible()


def test_the_keyboard_judges_the_sample_and_the_near_misses(page, shop):
    fill_journal(shop)
    go(page, "Audit")
    expect(page.get_by_text("0 of 4 judged")).to_be_visible()
    page.keyboard.type("rwwb")
    expect(page.get_by_text("4 of 4 judged, 3 wrong")).to_be_visible()
    expect(page.locator(".tile")).to_contain_text(
        "25%1 right and 3 wrongThe true share is between 5% and 70%"
    )
    expect(page.locator(".chart .whisker")).to_have_count(1)
    expect(page.get_by_role("alert")).to_contain_text("--policy careful")
    assert len(in_force(shop, ListKind.BLOCKED)) == 1
    go(page, "Near misses")
    expect(row(page, "zxqvwt lamp")).to_contain_text("desk lamp")
    page.keyboard.press("r")
    expect(page.get_by_text("1 of 1 judged")).to_be_visible()
    go(page, "Overview")
    expect(page.get_by_role("alert")).to_contain_text("3 of 4 corrections wrong")


def test_a_tunings_gain_is_shown_and_it_can_be_taken_back(page, shop):
    shop.store_a_tuning()
    fill_journal(shop)
    page.reload()
    for section in ("Overview", "Health"):
        go(page, section)
        expect(page.get_by_text("Errors on 200 held-out labels: 30 → 20.")).to_be_visible()
    press(page, "Undo tuning…")
    screenshot(page, "tuning")
    press(page, "Take it back")
    expect(page.get_by_text("The ranker is as it ships.")).to_be_visible()
    go(page, "Changes")
    expect(page.locator("tbody tr").first).to_contain_text("admin pageundo tuning")


def test_html_in_a_query_a_hit_or_an_entry_stays_text(page, shop):
    def shows(text: str) -> None:
        expect(page.locator("main")).to_contain_text(text)
        assert page.locator("main :is(img, b, script)").count() == 0

    [fix] = shop.search(HTML)
    assert shop.search("<script>alert(2)</script> bicycle") == []
    shop.call("SendFeedback", events=[{"action": "complaint", "typed": HTML, "suggested": fix}])
    shop.await_figures(searches=2, silent=1, complaints=1)
    propose(shop, HTML)
    page.reload()
    shows("<script>alert(2)</script> bicycle")
    go(page, f"{HTML} → {fix}")
    shows(f"Did you mean {fix}?")
    go(page, "Audit")
    shows("Teapot <img src=x onerror=alert(1)> <b>bold</b>")
    go(page, "Review")
    press(page, f"Approve {HTML}")
    expect(toast(page)).to_contain_text(f"Approved {HTML}.")
    for section in ("Lists", "Changes"):
        go(page, section)
        shows(HTML)


def test_lists_that_redis_has_lost_are_restored_from_the_page(page, shop):
    shop.call("ChangeEntries", action="add", entries=[{"kind": "whitelist", "term": "flickr"}])
    with Redis.from_url(shop.redis) as client:
        client.flushall()
    wait_for(lambda: b"didyoumean_lists_current 0" in shop.admin.send("GET", "/metrics").data, 30)
    go(page, "Lists")
    expect(page.get_by_role("button", name="Edit flickr")).to_be_visible()
    press(page, "Restore from this replica")
    expect(page.locator("#banners")).to_be_empty()
    assert in_force(shop, ListKind.WHITELIST) == ["flickr"]
    wait_for(lambda: b"didyoumean_lists_current 1" in shop.admin.send("GET", "/metrics").data, 30)


@pytest.mark.parametrize("width, scheme", [(1200, "light"), (360, "dark")])
def test_every_section_fits_the_screen(page, shop, width, scheme):
    def look(name: str) -> None:
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= width, name
        screenshot(page, name)

    fill_journal(shop)
    propose(shop, "flickr", "teh", "灵犀平台")
    shop.editor.hold_back("wireles mouse", "wireless mouse", shop.index, 4, "4 users complained")
    terms = [make_entry(ListKind.WHITELIST, each, note="a name") for each in ("Big Co", "飞书", "w" * 200)]
    shop.editor.add([*terms, make_entry(ListKind.PINNED, "neckless", "necklace", anywhere=True)], "ann")
    shop.editor.edit([replace(terms[0], note="our supplier", expires=4e9)], "bob")
    shop.call("GetAudit")
    for number, verdict in enumerate(["right", "wrong", "right"], 1):
        shop.call("Judge", number=number, verdict=verdict)
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    sections = ["explain&text=lether+walet", "audit", "lists&kind=pinned", "review", "audit&part=near"]
    for section in [*sections, "health", "changes", "overview&open=wording", "lists"]:
        page.goto(f"{shop.admin.url}/#section={section}")
        expect(page.locator(f"header [aria-current][href$={section.partition('&')[0]}]")).to_be_visible()
        look("-".join(re.findall("[a-z]+", section)[::2][:2]))
    press(page, "Paste or import…")
    page.get_by_label("Paste a column").fill("Big Co\nzorbix\n语雀")
    expect(page.get_by_text("2 new, 0 changed, 1 already listed")).to_be_visible()
    look("import")
