"""Use the admin page as a person does."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

from sidecar.lists.entries import EntryState, ListKind, make_entry

expect.set_options(timeout=30_000)


@contextmanager
def chromium() -> Iterator[Browser]:
    """The system's Chromium, or else the one from `playwright install chromium`."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def signed_in(browser: Browser, url: str, token: str) -> Iterator[Page]:
    """A script error, a dialog, a breach of the content policy or an outside request fails the test."""
    page, faults = browser.new_page(viewport={"width": 1200, "height": 800}), []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
    page.on("console", lambda line: re.search("Content Security|Trusted", line.text) and faults.append(line))
    page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
    page.goto(f"{url}/#token={token}")
    try:
        yield page
    finally:
        page.close()
    assert not faults


def go(page: Page, section: str) -> None:
    page.get_by_role("link", name=section, exact=True).click()


def press(within: Page | Locator, name: str) -> None:
    within.get_by_role("button", name=name, exact=True).click()


def double_click(page: Page, button: Locator) -> None:
    """Slowly enough for the first click to have had its whole effect."""
    button.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator("[aria-busy=true]")).to_have_count(0)


def row(page: Page, text: str) -> Locator:
    return page.get_by_role("row").filter(has_text=text)


def toast(page: Page) -> Locator:
    return page.locator("#toast")


def screenshot(page: Page, name: str) -> None:
    """Only if SCREENSHOTS names a folder."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}-{page.viewport_size['width']}.png", full_page=True)


def propose(shop, *terms: str) -> None:
    """The first is the busiest."""
    entries = [make_entry(ListKind.WHITELIST, term, source="logs:q.csv", note="frequent") for term in terms]
    shop.editor.add(
        replace(each, state=EntryState.PROPOSED, count=len(terms) - i) for i, each in enumerate(entries)
    )


def in_force(shop, kind: ListKind = ListKind.WHITELIST) -> list[str]:
    return [str(each) for each in shop.editor.entries(kind)]
