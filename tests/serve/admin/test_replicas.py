"""Two replicas on one Redis, behind the plugin, with several indices and an alias."""

import shutil
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import servers
from browsing import go, press, screenshot, signed_in, toast
from playwright.sync_api import expect
from servers import wait_for
from support import Engine, gateway, match, run

from sidecar.cli.build import build

from .conftest import Shop

TITLES = {
    "wiki": ["Holiday policy", "Expense policy"],
    "products": ["Leather wallet", "Gold necklace", "Copper kettle"],
    "shadowed": ["Oak desk lamp"],
}


@pytest.fixture(scope="module")
def site(node, tmp_path_factory):
    """The second replica reaches the cluster through a gateway, which fails once `outage` is set."""
    with ExitStack() as stack:
        engine, redis = stack.enter_context(Engine(node.url)), stack.enter_context(servers.redis())
        names = {name: engine.index(titles) for name, titles in TITLES.items()}
        folders, outage = [tmp_path_factory.mktemp("replica") for _ in range(2)], threading.Event()
        for name in names.values():
            build(folders[0], name, engine.url)
        shutil.copytree(folders[0], folders[1], dirs_exist_ok=True)
        front = stack.enter_context(gateway(engine.url, lambda _: outage.is_set() and (503, {}, b"")))
        options = [f"--index={name}" for name in names.values()]
        options += [f"--mode={names['shadowed']}=shadow", "--refresh-seconds=1"]
        replicas = [
            stack.enter_context(Shop(data, url, names["products"], redis, *options, grpc=grpc))
            for data, url, grpc in zip(folders, (engine.url, front.url), node.sidecars, strict=True)
        ]
        alias = engine.alias(names["products"], "live")
        assert run("install", "--cluster", engine.url, "--index", ",".join(names.values())).returncode == 0
        for each in replicas:
            each.wait_until_ready()
        wait_for(lambda: engine.suggestions(alias, match("copper kettel")))
        yield SimpleNamespace(engine=engine, replicas=replicas, alias=alias, outage=outage, **names)


def await_everywhere(site, index, text, expected):
    """Through the plugin, and through each replica's proxy."""
    for hook in (site.engine, *site.replicas):
        wait_for(lambda hook=hook: hook.suggestions(index, match(text)) == expected, 30)


@pytest.mark.parametrize("scope", ["alias", "products"])
def test_a_change_on_one_replica_and_its_undo_on_the_other_reach_every_search(site, scope):
    first, second = site.replicas
    pin = {"kind": "pinned", "term": "choker", "to": "necklace", "anywhere": True}
    made = first.call("ChangeEntries", action="create", entries=[{**pin, "scope": getattr(site, scope)}])
    assert made["warnings"] == []
    await_everywhere(site, site.alias, "gold choker", ["gold necklace"])
    second.call("UndoChange", id=made["change"]["id"])
    await_everywhere(site, site.alias, "gold choker", [])


def test_a_search_of_two_indices_is_booked_and_blocked_where_its_fix_was_found(site):
    (first, second), both = site.replicas, f"{site.wiki},{site.products}"
    fixes = {"lether wallet": "leather wallet", "holiday polciy": "holiday policy"}
    assert [site.engine.suggestions(both, match(typed)) for typed in fixes] == [
        [fix] for fix in fixes.values()
    ]

    def sample():
        return {item["typed"]: item for item in second.call("GetAudit")["audit"]["items"]}

    wait_for(lambda: fixes.keys() <= sample().keys(), 30)
    assert [sample()[typed]["index"] for typed in fixes] == [site.products, site.wiki]
    first.call("Judge", number=sample()["lether wallet"]["number"], verdict="wrong", remedy="block")
    await_everywhere(site, site.alias, "lether wallet", [])
    await_everywhere(site, both, "holiday polciy", ["holiday policy"])


def test_all_indices_can_be_tried_and_shadow_mode_is_told(site, browser):
    first = site.replicas[0]
    assert first.call("Explain", text="copper kettel")["verdicts"][0]["text"] == "copper kettle"
    with signed_in(browser, first.admin.url, first.token) as page:
        go(page, "Try a query")
        page.get_by_label("Query").fill("oak deks lamp")
        expect(page.locator(".outcome")).to_have_count(3)
        shadowed = page.locator(".card").filter(has_text=f"Changes here are for {site.shadowed}")
        expect(shadowed.get_by_role("alert")).to_contain_text("Users will not see any of this")
        expect(shadowed).to_contain_text("Won, but not shown")
        press(shadowed, "Pin a fix for oak deks lamp")
        page.get_by_label("Correction").fill("desk lamp")
        press(page, "Pin")
        expect(toast(page)).to_contain_text(f"while {site.shadowed} is in shadow mode")


def test_health_has_doctors_findings_on_the_plugin_and_follows_an_uninstall(site, browser):
    first, place = site.replicas[0], ["--cluster", site.engine.url, "--index", site.wiki]

    def states():
        [wiki] = [each for each in first.call("GetStatus")["health"] if each["name"] == site.wiki]
        return {each["check"]: each["state"] for each in wiki["checks"] if each["check"] != "device"}

    assert states() == {"plugin": "ok", "install": "ok"}
    assert run("uninstall", *place).returncode == 0
    try:
        wait_for(lambda: states() == {"plugin": "ok", "install": "warn"}, 60)
        with signed_in(browser, first.admin.url, first.token) as page:
            go(page, "Health")
            card = page.locator(".card").filter(has_text=site.wiki)
            expect(card).to_contain_text(f"It is not installed for {site.wiki}")
            expect(page.locator("#banners")).to_be_empty()  # Its searches may go through the proxy.
            screenshot(page, "not-installed")
    finally:
        run("install", *place).check_returncode()


def test_every_screen_tells_of_a_cluster_that_is_down_and_of_failing_refreshes(site, browser):
    second = site.replicas[1]

    def products():
        return second.call("GetStatus")["health"][0]

    wait_for(lambda: products()["searches_today"], 30)
    assert second.call("GetStatus")["health"][2]["searches_today"] == 0  # The sidecar's own do not count.
    with signed_in(browser, second.admin.url, second.token) as page:
        go(page, "Health")
        card = page.locator(".card").filter(has_text=site.products)
        expect(card).to_contain_text(f"{site.products} WorkingSnapshot3 documents")
        expect(page.locator("#banners")).to_be_empty()
        site.outage.set()
        wait_for(lambda: products()["troubles"] and not second.call("GetStatus")["nodes"][0]["up"], 60)
        go(page, "Lists")
        expect(page.locator("#banners")).to_contain_text("The cluster cannot be reached")
        go(page, "See each index")
        expect(card).to_contain_text("Its snapshot cannot be refreshed")
        screenshot(page, "trouble")
