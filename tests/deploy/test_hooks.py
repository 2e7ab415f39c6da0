"""The plugin in a real node, and the proxy in front of that node. One sidecar serves both, and they agree."""

import json
from types import SimpleNamespace

import pytest
from servers import wait_for
from shop import (
    FIXED,
    HIDDEN_WORDS,
    LEFT_ALONE,
    ONLY_BY_THE_PLUGIN,
    PINNED,
    RESCUED,
    RIGHT,
    TITLES,
    TYPO,
    open_shop,
    pin,
    short,
)
from support import Sidecar, match, ndjson, offered, run

from sidecar.cli.build import build
from sidecar.cli.install import install, uninstall
from sidecar.deploy.plugin import SOURCES

MODE = "X-Didyoumean-Mode"
DEFAULT = "index.search.default_pipeline"
OPTIONS = {
    "shop": "--mode={}=suggest",
    "counted": "--mode={}=suggest",
    "replace": "--mode={}=replace",
    "shadow": "--mode={}=shadow",
    "off": "--mode={}=off",
    "loose": "--trigger={}=all-words",
    "named": "--suggester={}=ep_suggestion",
}


@pytest.fixture(scope="module")
def index(engine):
    """Copies of the shop, by how they are served."""
    return SimpleNamespace(**{name: open_shop(engine) for name in OPTIONS})


@pytest.fixture(scope="module")
def sidecar(node, engine, index, tmp_path_factory):
    data, names = tmp_path_factory.mktemp("data"), vars(index)
    for name in names.values():
        build(data, name, engine.url)
    pin(data)
    options = [option.format(names[name]) for name, option in OPTIONS.items()]
    with Sidecar(data, "--cluster", engine.url, "--workers=2", *options, grpc=node.sidecars[0]) as sidecar:
        assert run("install", "--cluster", engine.url, "--index", ",".join(names.values())).returncode == 0
        sidecar.wait_until_ready()
        wait_for(lambda: sidecar.log.count("INFO ready") == 2)
        for hook in (engine, sidecar):
            wait_for(lambda hook=hook: hook.suggestions(index.shop, TYPO["query"]))
        yield sidecar


@pytest.fixture(params=["plugin", "proxy"])
def hook(request, engine, sidecar):
    return engine if request.param == "plugin" else sidecar


def comparable(reply):
    """Without what differs between two runs of one search. The engine writes scores as 32-bit floats."""
    read = json.loads(reply.data, parse_float=lambda number: round(float(number), 4))
    return reply.status, {key: value for key, value in read.items() if key not in ("took", "_scroll_id")}


@pytest.mark.parametrize(("path", "body"), RESCUED, ids=short)
def test_both_rescue_these_alike(engine, sidecar, index, path, body):
    plugin, proxy = (each.send("POST", f"/{index.shop}/{path}", body) for each in (engine, sidecar))
    assert offered(plugin.json()) == FIXED
    assert comparable(plugin) == comparable(proxy)


@pytest.mark.parametrize(("path", "body"), [*LEFT_ALONE, ("_search", RIGHT)], ids=short)
def test_both_leave_these_as_the_engine_answers(engine, hook, index, path, body):
    untouched = engine.send("POST", f"/{index.shop}/{path}", body, {MODE: "off"})
    assert comparable(hook.send("POST", f"/{index.shop}/{path}", body)) == comparable(untouched)


@pytest.mark.parametrize(("path", "body"), ONLY_BY_THE_PLUGIN, ids=short)
def test_the_plugin_takes_what_the_engine_can_read_and_write(engine, sidecar, index, path, body):
    path = path.replace("filter_path=", "filter_path=suggest,")
    assert b"leather wallet" in engine.send("POST", f"/{index.shop}/{path}", body).data


def test_hits_are_untouched_and_never_reach_the_corrector(engine, sidecar, hook, index):
    body = {"query": {"match": {"title": "leather walet"}}, "aggs": {"t": {"terms": {"field": "tenant"}}}}
    bare = engine.send("POST", f"/{index.shop}/_search", body, {MODE: "off"})
    calls = sidecar.calls()
    assert comparable(hook.send("POST", f"/{index.shop}/_search", body)) == comparable(bare)
    assert (len(bare.json()["hits"]["hits"]), sidecar.calls()) == (1, calls)


def test_typed_keys_and_the_highlight(engine, sidecar, index):
    path, body = f"/{index.shop}/_search?typed_keys=true", {"query": {"match_phrase": {"title": "篮牙耳机"}}}
    plugin, proxy = (each.send("POST", path, body) for each in (engine, sidecar))
    [entry] = plugin.json()["suggest"]["phrase#did_you_mean"]
    assert (entry["length"], entry["options"][0]["highlighted"]) == (4, "<em>蓝</em>牙耳机")
    assert comparable(plugin) == comparable(proxy)


@pytest.mark.parametrize("by_alias", [True, False])
@pytest.mark.parametrize(("query", "word"), HIDDEN_WORDS, ids=short)
def test_another_tenants_word_is_not_suggested(engine, hook, index, by_alias, query, word):
    def seen_by(*tenants):
        only = {"terms": {"tenant": tenants}}
        if by_alias:
            found = hook.suggestions(engine.alias(index.shop, "-".join(tenants), filter=only), query)
        else:
            found = hook.suggestions(index.shop, {"bool": {"must": query, "filter": only}})
        return " ".join(found).lower()

    assert word in seen_by("acme", "zenith")
    assert word not in seen_by("acme")


def test_a_deleted_documents_word_is_not_suggested(engine, sidecar, index):
    def suggestions():
        return [each.suggestions(index.shop, match("wool blankte")) for each in (engine, sidecar)]

    assert suggestions() == [["wool blanket"]] * 2
    engine.ok("DELETE", f"/{index.shop}/_doc/{TITLES['acme'].index('Wool blanket')}?refresh")
    assert suggestions() == [[], []]


@pytest.mark.parametrize("how", ["inline", "named", "default"])
@pytest.mark.parametrize("processor", [[], [{"didyoumean": {}}]], ids=["alone", "with the processor"])
def test_a_pipeline_filters_checks_and_replaced_hits(engine, sidecar, hook, index, how, processor):
    def search(tenant, body):
        only = [{"filter_query": {"query": {"term": {"tenant": tenant}}}}]
        pipeline = {"request_processors": only, "response_processors": processor}
        engine.ok("PUT", f"/_search/pipeline/{(name := index.replace)}", pipeline)
        engine.ok("PUT", f"/{name}/_settings", {DEFAULT: name if how == "default" else None})
        query = f"?search_pipeline={name}" * (how == "named")
        body = {**body, "search_pipeline": pipeline} if how == "inline" else body
        reply = hook.ok("POST", f"/{name}/_search{query}", body)
        engine.ok("PUT", f"/{name}/_settings", {DEFAULT: None})
        engine.ok("DELETE", f"/_search/pipeline/{name}")
        return offered(reply), len(reply["hits"]["hits"])

    calls = sidecar.calls()
    assert search("acme", TYPO)[0] == FIXED
    assert search("acme", PINNED) == (["wallet"], 1)
    assert sidecar.calls() == calls + 2
    assert search("zenith", TYPO) == search("zenith", PINNED) == ([], 0)


def test_the_plugins_checks_skip_response_processors_and_replaced_hits_do_not(engine, sidecar, index):
    """This one fails on a hit without the field, as a check's are."""
    pipeline = {"response_processors": [{"rename_field": {"field": "tenant", "target_field": "owner"}}]}
    reply = engine.ok("POST", f"/{index.replace}/_search", {**PINNED, "search_pipeline": pipeline})
    assert [hit["_source"] for hit in reply["hits"]["hits"]] == [{"title": "Leather wallet", "owner": "acme"}]


def test_the_plugin_follows_an_alias_and_the_processor_needs_no_install(engine, sidecar):
    old, new = open_shop(engine), open_shop(engine)
    install(engine.url, alias := engine.alias(old, "live"))

    def reaches_the_sidecar(name, **more):
        calls = sidecar.calls()
        engine.suggestions(name, TYPO["query"], **more)
        return sidecar.calls() > calls

    assert [reaches_the_sidecar(name) for name in (alias, old, new, f"{old},{new}")] == [
        True,
        True,
        False,
        True,
    ]
    engine.ok("PUT", f"/{new}/_alias/{alias}")
    engine.ok("DELETE", f"/{old}/_alias/{alias}")
    assert [reaches_the_sidecar(name) for name in (alias, old, new)] == [True, False, True]
    uninstall(engine.url, alias)
    assert not reaches_the_sidecar(alias)
    assert reaches_the_sidecar(alias, search_pipeline=json.loads((SOURCES / "pipeline.json").read_text()))


def test_searches_that_the_engine_makes_for_itself_never_reach_the_sidecar(engine, sidecar, index):
    name, calls = index.replace, sidecar.calls()
    copy = {"source": {"index": name, **PINNED}, "dest": {"index": engine.index([])}}
    assert engine.ok("POST", "/_reindex", copy)["total"] == 0
    assert engine.ok("POST", f"/{name}/_delete_by_query", PINNED)["total"] == 0
    rated = {"id": "q", "request": PINNED, "ratings": [{"_index": name, "_id": "0", "rating": 1}]}
    assert (
        engine.ok("POST", f"/{name}/_rank_eval", {"requests": [rated], "metric": {"recall": {}}})[
            "metric_score"
        ]
        == 0
    )
    assert engine.suggestions(name, PINNED["query"], stats=["didyoumean-check"]) == []
    assert sidecar.calls() == calls


def test_a_callers_header_reaches_the_plugins_checks(node, engine, sidecar, index):
    """It travels in the thread context, as the caller's identity does."""

    def logged_checks():
        [log] = node.home.glob("logs/*_index_search_slowlog.log")
        return [line for line in log.read_text().splitlines() if "stats[didyoumean-check]" in line]

    threshold = "index.search.slowlog.threshold.query.warn"
    engine.ok("PUT", f"/{index.shop}/_settings", {threshold: "0ms"})
    for caller in ("alice", "bob"):
        assert offered(engine.ok("POST", f"/{index.shop}/_search", TYPO, {"X-Opaque-Id": caller})) == FIXED
    engine.ok("PUT", f"/{index.shop}/_settings", {threshold: None})
    wait_for(lambda: any("id[bob]" in line for line in logged_checks()), 10)
    callers = [line.partition(" id[")[2].partition("]")[0] for line in logged_checks()]
    assert callers == sorted(callers) and set(callers) == {"alice", "bob"}


def test_several_indices_msearch_and_point_in_time(engine, hook, index):
    assert hook.suggestions(f"{index.shop},{index.replace}", TYPO["query"]) == FIXED
    assert hook.suggestions(index.shop[:-1] + "*", TYPO["query"]) == FIXED
    items = hook.ok("POST", f"/{index.shop}/_msearch", ndjson({}, RIGHT, {}, TYPO, {"index": "absent"}, TYPO))
    assert [offered(item) for item in items["responses"]] == [[], FIXED, []]
    templates = ndjson({}, {"source": RIGHT}, {}, {"source": TYPO})
    items = hook.ok("POST", f"/{index.shop}/_msearch/template?max_concurrent_searches=1", templates)
    assert [offered(item) for item in items["responses"]] == [[], FIXED]
    pit = engine.ok("POST", f"/{index.shop}/_search/point_in_time?keep_alive=1m")["pit_id"]
    assert offered(engine.ok("POST", "/_search", {**TYPO, "pit": {"id": pit}})) == FIXED


def test_replace_returns_the_corrections_hits_and_says_so(engine, sidecar, index):
    body = {**PINNED, "aggs": {"t": {"terms": {"field": "tenant"}}}, "highlight": {"fields": {"title": {}}}}
    plugin, proxy = (each.send("POST", f"/{index.replace}/_search", body) for each in (engine, sidecar))
    reply = plugin.json()
    assert [hit["highlight"]["title"] for hit in reply["hits"]["hits"]] == [["Leather <em>wallet</em>"]]
    assert reply["aggregations"]["t"]["buckets"] == [{"key": "acme", "doc_count": 1}]
    [entry] = reply["suggest"]["did_you_mean_replaced"]
    assert (entry["text"], entry["options"][0]["text"]) == ("billfold", "wallet")
    assert comparable(plugin) == comparable(proxy)


def test_replace_gives_way_to_a_header_a_scroll_and_a_stricter_index(hook, index):
    for path, headers in [
        (f"/{index.replace}/_search", {MODE: "suggest"}),
        (f"/{index.replace}/_search?scroll=1s", {}),
        (f"/{index.replace},{index.shop}/_search", {}),
    ]:
        reply = hook.ok("POST", path, PINNED, headers)
        assert (reply["hits"]["hits"], list(reply["suggest"])) == ([], ["did_you_mean"])


def test_replace_never_makes_a_write_hit_other_documents(hook, index):
    assert hook.ok("POST", f"/{index.replace}/_delete_by_query?refresh", PINNED)["deleted"] == 0
    assert hook.ok("POST", f"/{index.replace}/_update_by_query", PINNED)["updated"] == 0
    assert hook.ok("POST", f"/{index.replace}/_count", PINNED)["count"] == 0


def test_off_and_shadow_change_nothing_and_shadow_is_recorded(sidecar, hook, index):
    before = sidecar.metric('didyoumean_corrections_total{outcome="shadowed"}')
    for name in (index.off, index.shadow):
        assert "suggest" not in hook.ok("POST", f"/{name}/_search", TYPO)
    wait_for(lambda: sidecar.metric('didyoumean_corrections_total{outcome="shadowed"}') == before + 1)


def test_the_all_words_trigger_only_adds_a_suggestion(hook, index):
    typo, right = ({"match": {"title": text}} for text in ("leather walet", "leather wallet"))
    wait_for(lambda: hook.suggestions(index.loose, typo) == FIXED, 20)
    reply = hook.ok("POST", f"/{index.loose}/_search", {"query": typo})
    assert [hit["_source"]["title"] for hit in reply["hits"]["hits"]] == ["Leather wallet"]
    assert hook.suggestions(index.loose, right) == hook.suggestions(index.shop, typo) == []


def test_a_callers_own_empty_phrase_suggester_is_filled(hook, index):
    def options(text):
        own = {"ep_suggestion": {"text": text, "phrase": {"field": "title"}}} if text else {}
        section = hook.ok("POST", f"/{index.named}/_search", {**TYPO, "suggest": own})["suggest"]
        assert list(section) == ["ep_suggestion"]
        return [option["text"] for option in section["ep_suggestion"][0]["options"]]

    assert options("") == options("zzz") == FIXED
    assert options("coppar") == ["copper"]


def test_both_report_all_searches_and_what_was_shown(engine, sidecar, index):
    def figures():
        headers = {"Authorization": f"Bearer {sidecar.token}"}
        totals = sidecar.admin.ok("POST", "/v1/GetReport", {"index": index.counted}, headers)["total"]
        return [totals.get(name) for name in ("searches", "empty", "suggested")]

    for hook in (engine, sidecar):
        for body in (RIGHT, RIGHT, TYPO, {"query": match("submarine")}):
            hook.ok("POST", f"/{index.counted}/_search", body)
    wait_for(lambda: figures() == [8, 4, 2], 20)


def test_doctor_sends_a_typo_through_each_and_judges_the_query(engine, sidecar, index):
    def doctor(name, query):
        place = ["--cluster", engine.url, "--index", name, "--grpc", sidecar.grpc, "--proxy", sidecar.url]
        result = run("doctor", *place, "--json", "--query", json.dumps(query))
        found = json.loads(result.stdout)["findings"]
        return result.returncode, [(each["check"], each["state"]) for each in found], found[-1]["detail"]

    checks = [
        "cluster",
        "plugin",
        "install",
        "sidecar",
        "redis",
        "snapshot",
        "device",
        "typo",
        "typo",
        "query",
    ]
    assert doctor(index.shop, TYPO)[:2] == (0, [(check, "ok") for check in checks])
    status, found, advice = doctor(index.shop, {"match": {"title": "leather walet"}})
    assert (status, found[-1]) == (0, ("query", "warn")) and f"--trigger {index.shop}=all-words" in advice
    assert "100% under all-words" in advice and "100% return zero hits" not in advice
    never = {"bool": {"should": TYPO["query"], "filter": {"term": {"tenant": "acme"}}}}
    status, found, advice = doctor(index.shop, never)
    assert (status, found[-1]) == (1, ("query", "fail")) and "minimum_should_match" in advice
    status, found, advice = doctor(index.shop, {"bool": {"must": TYPO["query"], "filter": TYPO["query"]}})
    assert (status, found[-1]) == (1, ("query", "fail")) and f"--words-in-filter {index.shop}=title" in advice
