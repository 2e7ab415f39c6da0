"""The main job through both hooks, on two nodes with the security plugin, under the documented roles."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from servers import wait_for
from shop import FIXED, HIDDEN_WORDS, PINNED, RIGHT, TITLES, TYPO, pin, short
from support import Sidecar, match, ndjson, offered, run

from sidecar.lists.editor import Editor
from sidecar.lists.entries import ListKind, make_entry

RIGHTS = (Path(__file__).parents[2] / "docs/configuration.md").read_text().partition("### Least rights")[2]
TEXT = {"type": "text", "analyzer": "english"}


def role(account, *indices, **restrictions):
    """From the row of the table in the docs that starts with `account`."""
    _, _, cluster, index, _ = re.search(rf"^\| {re.escape(account)}.*", RIGHTS, re.MULTILINE)[0].split("|")
    on_indices = {"index_patterns": indices, "allowed_actions": re.findall("`(.*?)`", index), **restrictions}
    return {"cluster_permissions": re.findall("`(.*?)`", cluster), "index_permissions": [on_indices]}


@pytest.fixture(scope="module")
def site(secured, tmp_path_factory):
    """The shop, with a shard on each node, once to suggest and once to replace."""
    docs = [
        {"title": title, "tenant": tenant, "owner": "smith" if tenant == "acme" else "johnson"}
        for tenant, titles in TITLES.items()
        for title in titles
    ]
    docs[0]["margin"] = "confidential discount"
    fields = {"title": TEXT, "margin": TEXT, "owner": TEXT, "tenant": {"type": "keyword"}}
    data = tmp_path_factory.mktemp("data")
    with secured.client() as admin:
        shop, replace = names = [admin.index(docs, fields, {"number_of_shards": 2}) for _ in range(2)]
        members = admin.index([{"tenants": ["acme"]}], {"tenants": {"type": "keyword"}})
        account = secured.options(secured.user(role("`serve`", *names)))
        operator = secured.options(secured.user(role("`install`", *names)))
        for name in names:
            built = run("build", "--data", data, "--index", name, *account)
            assert (built.returncode, built.stderr) == (0, "")
        assert run("install", "--index", ",".join(names), *operator).stderr == ""
        pin(data)
        fixes = {"jonhson": "johnson", "schedule": "timetable"}
        Editor(None, data).add([make_entry(ListKind.PINNED, *each) for each in fixes.items()], by="a test")
        options = [*account, "--index", shop, "--index", replace, f"--mode={replace}=replace"]
        with Sidecar(data, *options, grpc=secured.sidecar) as sidecar:
            sidecar.wait_until_ready()
            for url in (*secured.urls, sidecar.url):
                wait_for(lambda url=url: secured.client(url=url).suggestions(shop, TYPO["query"]))
            lookup = {"terms": {"tenant": {"index": members, "id": "0", "path": "tenants"}}}
            yield SimpleNamespace(
                shop=shop, replace=replace, sidecar=sidecar, operator=operator, lookup=lookup
            )
            assert "WARN" not in sidecar.log


@pytest.fixture(scope="module", params=["lucene level", "filter level"])
def acme_only(request, site):
    """A role's query. The security plugin goes to filter level for one that has a terms lookup."""
    return {"term": {"tenant": "acme"}} if request.param == "lucene level" else site.lookup


def restricted(secured, site, query, account="A caller"):
    return secured.user(role(account, site.shop, site.replace, dls=json.dumps(query), fls=["~margin"]))


@pytest.fixture(scope="module")
def user(secured, site, acme_only):
    return restricted(secured, site, acme_only)


@pytest.fixture(params=["node one", "node two", "proxy"])
def url(request, secured, site):
    return dict(zip(["node one", "node two", "proxy"], [*secured.urls, site.sidecar.url], strict=True))[
        request.param
    ]


def test_a_typo_is_corrected_once(secured, site, user, url):
    calls = site.sidecar.calls()
    assert secured.client(user, url).suggestions(site.shop, TYPO["query"]) == FIXED
    assert secured.client(user, url).suggestions(site.shop, RIGHT["query"]) == []
    assert site.sidecar.calls() == calls + 1


@pytest.mark.parametrize(
    ("query", "word"), [*HIDDEN_WORDS, (match("confidentail", "margin"), "confidential")], ids=short
)
def test_words_of_hidden_documents_and_fields_are_never_suggested(secured, site, user, url, query, word):
    for index in (site.shop, site.replace):
        assert word in " ".join(secured.client(url=url).suggestions(index, query)).lower()
        reply = secured.client(user, url).ok("POST", f"/{index}/_search", {"query": query})
        assert word not in json.dumps(reply, ensure_ascii=False).lower()


def test_replace_returns_only_what_the_user_may_see(secured, site, user, url):
    def sources(name, body):
        reply = secured.client(name, url).ok("POST", f"/{site.replace}/_search", body)
        return [hit["_source"] for hit in reply["hits"]["hits"]]

    assert sources(user, PINNED) == [{"title": "Leather wallet", "tenant": "acme", "owner": "smith"}]
    assert len(sources("admin", {"query": match("schedule")})) == 1
    assert sources(user, {"query": match("schedule")}) == []


def test_a_roles_own_query_is_never_corrected(secured, site):
    """Anyone may see documents of `jonhson`, and there are none. Those of `johnson` stay hidden."""
    query = {"bool": {"must": {"match": {"owner": "jonhson"}}, "must_not": site.lookup}}
    user = restricted(secured, site, query)
    for url in (*secured.urls, site.sidecar.url):
        for body in ({}, {"query": {"match_all": {}}}, {"query": match("timetable")}):
            reply = secured.client(user, url).ok("POST", f"/{site.replace}/_search", body)
            assert (reply["hits"]["hits"], reply.get("suggest")) == ([], None)


def test_each_item_of_an_msearch_and_a_template_stay_restricted(secured, site, acme_only):
    rights = role("A caller", site.shop, dls=json.dumps(acme_only))
    more = ["indices:data/read/msearch", "indices:data/read/search/template/render"]
    rights["cluster_permissions"] += more
    rights["index_permissions"][0]["allowed_actions"] += ["indices:data/read/search/template"]
    user, hidden = secured.user(rights), {"query": match("timetabel")}
    for url in (*secured.urls, site.sidecar.url):
        client, items = secured.client(user, url), ndjson(*[{}, TYPO, {}, hidden] * 2)
        replies = client.ok("POST", f"/{site.shop}/_msearch?max_concurrent_searches=1", items)["responses"]
        replies += [
            client.ok("POST", f"/{site.shop}/_search/template", {"source": b}) for b in (TYPO, hidden)
        ]
        assert list(map(offered, replies)) == [FIXED, []] * 3


def test_the_mode_header_gets_past_the_security_plugin(secured, site, user, url):
    reply = secured.client(user, url).ok(
        "POST", f"/{site.replace}/_search", PINNED, {"X-Didyoumean-Mode": "suggest"}
    )
    assert (reply["hits"]["hits"], offered(reply)) == ([], ["wallet"])


def test_the_proxy_counts_a_caller_who_may_not_use_msearch(secured, site):
    refused = 'didyoumean_refused_checks_total{api="_msearch"}'
    caller, before = (
        secured.client(secured.user(role("A caller", site.shop)), site.sidecar.url),
        site.sidecar.metric(refused),
    )
    assert caller.send("POST", f"/{site.shop}/_msearch", ndjson({}, RIGHT)).status == 403
    assert caller.suggestions(site.shop, TYPO["query"]) == FIXED
    wait_for(lambda: site.sidecar.metric(refused) > before, 10)


def test_doctor_tries_each_node_and_notices_an_uninstall(secured, site):
    account = secured.options(secured.user(role("`doctor`", site.shop)))
    doctor = (
        "doctor",
        "--index",
        site.shop,
        *account,
        "--grpc",
        site.sidecar.grpc,
        "--proxy",
        site.sidecar.url,
    )
    lines = run(*doctor, "--query", json.dumps(TYPO)).stdout.splitlines()
    assert {line.split()[0] for line in lines} == {"ok"}, lines
    assert sum(line.startswith("ok   typo") for line in lines) == 3
    assert run("uninstall", "--index", site.shop, *site.operator).stderr == ""
    result = run(*doctor)
    assert run("install", "--index", site.shop, *site.operator).stderr == ""
    assert result.returncode == 0 and f"warn install   it is not installed for {site.shop}" in result.stdout
