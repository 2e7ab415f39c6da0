"""The admin page in headless Chromium. SCREENSHOTS=DIR also saves a picture of each section."""

import os
import random
import re
import shutil
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace
from playwright.sync_api import Browser, Page, expect, sync_playwright
from redis import Redis
from servers import wait_for

from sidecar.lists.entries import EntryState, ListKind, make_entry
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
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    """The system's Chromium, or else the one from `playwright install chromium`."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, shop) -> Iterator[Page]:
    """Signed in. A script error, a dialog, a breach of the content policy or an outside request fails."""
    page, faults = browser.new_page(viewport={"width": 1200, "height": 800}), []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
    page.on("console", lambda line: re.search("Content Security|Trusted", line.text) and faults.append(line))
    page.on("request", lambda request: request.url.startswith(shop.admin.url) or faults.append(request.url))
    page.goto(f"{shop.admin.url}/#token={shop.token}")
    expect(page.get_by_text("No searches in this period")).to_be_visible()
    yield page
    page.close()
    assert not faults


def go(page: Page, section: str) -> None:
    page.get_by_role("link", name=section, exact=True).click()


def press(within, name: str) -> None:
    within.get_by_role("button", name=name, exact=True).click()


def fill_journal(shop) -> None:
    """A fortnight of made-up traffic."""
    chance, journal = random.Random(1), shop.journal
    for days_ago in range(14):
        when = time.time() - days_ago * DAY
        journal.store.add({(int(when // DAY), shop.index, "searches"): 1000})
        for typed in ["bean grinder", "wireless toaster", "自行车", "zxqvwt lamp"]:
            for _ in range(chance.randint(6, 14)):
                journal.record(EmptySearch(index=shop.index, typed=typed, time=when))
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


def propose(shop, *terms: str) -> None:
    entries = [make_entry(ListKind.WHITELIST, term, source="logs:q.csv", note="frequent") for term in terms]
    shop.editor.add(replace(each, state=EntryState.PROPOSED, count=9 - i) for i, each in enumerate(entries))


def in_force(shop, kind: ListKind) -> list[str]:
    return [str(each) for each in shop.editor.entries(kind)]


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


def test_a_list_is_paged_searched_and_edited(page, shop):
    shop.editor.add(make_entry(ListKind.WHITELIST, f"term{n:02}") for n in range(51))
    go(page, "Lists")
    press(page, "Last")
    expect(page.get_by_text("51–51 of 51")).to_be_visible()
    press(page, "Remove term50")
    expect(page.get_by_text("26–50 of 50")).to_be_visible()
    page.get_by_label("Search").fill("ＴＥＲＭ07")
    expect(page.get_by_text("1–1 of 1")).to_be_visible()
    press(page, "Edit term07")
    page.get_by_label("Expires").fill("2099-01-02")
    press(page, "Save")
    expect(page.get_by_role("row").filter(has_text="2099-01-02")).to_contain_text("term07")

    page.get_by_label("Only for index").fill("other")
    expect(page.get_by_text("No match")).to_be_visible()

    go(page, "Pinned")
    page.get_by_label("Query").fill("rodent")
    page.get_by_label("Correction").fill("RODENT")
    press(page, "Add")
    expect(page.get_by_role("alert")).to_contain_text("are the same")
    page.get_by_label("Correction").fill("mouse")
    press(page, "Add")
    expect(page.get_by_text("1–1 of 1")).to_be_visible()
    assert in_force(shop, ListKind.PINNED) == ["rodent → mouse"]


def test_the_review_queue(page, shop):
    propose(shop, "flickr", "teh")
    go(page, "Review")
    press(page, "Approve flickr")
    expect(page.get_by_text("1–1 of 1")).to_be_visible()
    press(page, "Reject teh")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert in_force(shop, ListKind.WHITELIST) == ["flickr"]


def test_a_wrong_correction_is_stopped_with_one_click(page, shop):
    fill_journal(shop)
    go(page, "Audit")
    press(page.get_by_role("row").filter(has_text="wireles mouse"), "Right")
    expect(page.get_by_text("1 of 4 judged, 0 wrong")).to_be_visible()
    press(page.get_by_role("row").filter(has_text="kettel"), "Wrong")
    expect(page.get_by_role("alert")).to_contain_text("--policy careful")
    press(page, "Whitelist kettel")
    expect(page.get_by_text("Term whitelisted")).to_be_visible()
    assert in_force(shop, ListKind.WHITELIST) == ["kettel"]
    page.get_by_label("Week").select_option(index=1)
    expect(page.get_by_text(f"judge in {datetime.now(UTC) - timedelta(weeks=1):%G-W%V}")).to_be_visible()
    go(page, "Overview")
    expect(page.get_by_role("alert")).to_contain_text("1 of 4 corrections wrong")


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
    expect(page.locator("#toast")).to_have_text(f"Approved {HTML}.")
    go(page, "Lists")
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
    fill_journal(shop)
    propose(shop, "flickr", "teh", "灵犀平台")
    shop.editor.add(
        make_entry(ListKind.WHITELIST, term, note="a name") for term in ("Big Co", "飞书", "w" * 200)
    )
    shop.call("GetAudit")
    shop.call("Judge", number=2, verdict="right")
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    for section in ("explain&text=lether+walet", "lists", "review", "audit", "overview"):
        page.goto(f"{shop.admin.url}/#section={section}")
        expect(page.locator(f"header [aria-current][href$={section.partition('&')[0]}]")).to_be_visible()
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= width
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{section[:5]}-{width}.png", full_page=True)
