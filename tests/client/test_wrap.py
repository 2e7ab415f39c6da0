"""`Client.wrap` on the real engine, with a gateway in front of it that records what passes."""

import asyncio
import json
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl

import elasticsearch
import pytest
from opensearchpy import AsyncOpenSearch, NotFoundError, OpenSearch, Search, helpers
from servers import free_port, wait_for
from shop import FIXED, PINNED, RESCUED, RIGHT, TYPO, open_shop, pin, short
from support import Sidecar, as_elasticsearch, gateway, offered

from sidecar.client import Client

LIBRARIES = {"opensearch": OpenSearch, "elasticsearch": elasticsearch.Elasticsearch}
ASYNC_LIBRARIES = {"opensearch": AsyncOpenSearch, "elasticsearch": elasticsearch.AsyncElasticsearch}


@pytest.fixture(scope="module")
def shop(engine):
    return open_shop(engine)


@pytest.fixture(scope="module")
def front(engine):
    def intercept(request):
        if (trouble := request.headers["X-Trouble"]) and "_msearch" in request.path:
            if trouble == "hang":
                request.connection.recv(1)  # until the client gives up
                return 200, {}, b""
            return int(trouble), {"Content-Type": "text/plain"}, b"no"
        return as_elasticsearch(engine, request)

    with gateway(engine.url, intercept) as front:
        yield front


@pytest.fixture(scope="module")
def served(engine, shop, tmp_path_factory):
    pin(data := tmp_path_factory.mktemp("data"))
    options = ["--mode", "alias-replace-*=replace", "--trigger", "alias-or-*=all-words"]
    with Sidecar(data, "--cluster", engine.url, "--index", shop, *options) as sidecar:
        sidecar.wait_until_ready()
        yield sidecar


@pytest.fixture
def sidecar(served):
    with Client(served.grpc) as sidecar:
        yield sidecar


@pytest.fixture(params=LIBRARIES)
def library(request):
    return LIBRARIES[request.param]


@pytest.fixture
def client(sidecar, front, library):
    with sidecar.wrap(library(front.url), deadline=30) as client:
        yield client


def test_a_typo_gains_a_suggestion_and_the_original_client_does_not(sidecar, front, library, shop):
    plain = library(front.url)
    twice = sidecar.wrap(sidecar.wrap(plain), deadline=30)
    assert type(twice) is library
    assert offered(twice.search(index=shop, body=TYPO)) == FIXED
    assert "suggest" not in plain.search(index=shop, body=TYPO)


def test_hits_never_reach_the_sidecar(served, front, client, shop):
    calls, _ = served.calls(), front.seen.clear()
    reply = client.search(index=shop, body=RIGHT)
    assert (dict(reply), served.calls()) == (json.loads(front.seen[0].reply), calls)
    assert len(front.seen) == 1


@pytest.mark.parametrize(("path", "body"), RESCUED, ids=short)
def test_what_the_proxy_rescues(sidecar, front, shop, path, body):
    path, _, query = path.partition("?")
    transport = sidecar.wrap(OpenSearch(front.url), deadline=30).transport
    params = dict(parse_qsl(query, keep_blank_values=True))
    assert offered(transport.perform_request("POST", f"/{shop}/{path}", params=params, body=body)) == FIXED


def test_each_librarys_own_ways_to_write_a_search(sidecar, front, shop):
    opensearch = sidecar.wrap(OpenSearch(front.url), deadline=30)
    reply = Search(using=opensearch, index=shop).query(TYPO["query"]).execute()
    assert [option.text for option in reply.suggest.did_you_mean[0].options] == FIXED
    assert (
        offered(opensearch.search(index=[shop], body=json.dumps(TYPO), request_timeout=9, ignore=404))
        == FIXED
    )
    elastic = sidecar.wrap(elasticsearch.Elasticsearch(front.url), deadline=30).options(request_timeout=9)
    reply = elastic.search(index=shop, query=TYPO["query"], source=False, size=3, typed_keys=True)
    assert (list(reply["suggest"]), reply.meta.status) == (["phrase#did_you_mean"], 200)


def test_msearch(client, shop):
    items = client.msearch(index=shop, body=[{}, RIGHT, {}, TYPO, {"index": "absent"}, TYPO])["responses"]
    assert [offered(item) for item in items] == [[], FIXED, []]


def test_a_replaced_search_and_a_callers_mode(engine, sidecar, front, library, client, shop):
    shop = engine.alias(shop, "replace")
    reply = client.search(index=shop, body=PINNED)
    assert [hit["_source"]["title"] for hit in reply["hits"]["hits"]] == ["Leather wallet"]
    for mode, expected in [("suggest", ["wallet"]), ("off", [])]:
        modest = sidecar.wrap(library(front.url, headers={"X-Didyoumean-Mode": mode}), deadline=30)
        reply = modest.search(index=shop, body=PINNED)
        assert (reply["hits"]["hits"], offered(reply)) == ([], expected)


def test_checks_go_as_the_search_went(sidecar, front, shop):
    opensearch = sidecar.wrap(OpenSearch(front.url, opaque_id="app"), deadline=30)
    elastic = sidecar.wrap(elasticsearch.Elasticsearch(front.url), deadline=30)
    for search in [
        lambda **how: opensearch.search(headers={"Authorization": "ApiKey abc"}, **how),
        elastic.options(api_key="abc", opaque_id="app").search,
    ]:
        front.seen.clear()
        search(index=shop, body=TYPO, routing="r")
        assert [(each.headers["Authorization"], each.headers["X-Opaque-Id"]) for each in front.seen[:2]] == [
            ("ApiKey abc", "app"),
            ("ApiKey abc", "didyoumean-check/app"),
        ]
        assert json.loads(front.seen[1].body.splitlines()[0]) == {"routing": "r"}
        assert {each.headers["X-Didyoumean-Mode"] for each in front.seen} == {"off"}


def test_credentials_are_asked_for_on_the_searchs_own_thread(sidecar, front, shop):
    local = threading.local()
    client = sidecar.wrap(OpenSearch(front.url, http_auth=lambda *_: {"x-user": local.user}), deadline=30)

    def search(user):
        local.user = user
        return offered(client.search(index=shop, body=TYPO, opaque_id=user))

    front.seen.clear()
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(search, "abcdefgh")) == [FIXED] * 8
    assert all(each.headers["X-Opaque-Id"][-1] == each.headers["X-User"] for each in front.seen)


@pytest.mark.parametrize(("trouble", "expected"), [("403", FIXED), ("503", []), ("hang", [])])
def test_a_check_that_fails_is_not_retried_and_fails_no_search(
    sidecar, front, library, shop, trouble, expected
):
    headers = {"X-Trouble": trouble, "Authorization": f"Bearer {trouble}"}
    client = sidecar.wrap(
        library(front.url, headers=headers, retry_on_timeout=True), deadline=30 if expected else 2
    )
    front.seen.clear()
    assert offered(client.search(index=shop, body=TYPO)) == expected
    assert sum("_msearch" in each.path for each in front.seen) == 1


def test_other_requests_and_errors_are_the_librarys_own(engine, sidecar, front):
    client, index = sidecar.wrap(OpenSearch(front.url)), engine.index([])
    assert (
        helpers.bulk(client, ({"_index": index, "title": str(i)} for i in range(30)), refresh=True)[0] == 30
    )
    assert len(list(helpers.scan(client, index=index, size=20))) == 30
    assert client.search(index="absent", ignore=404)["status"] == 404
    with pytest.raises(NotFoundError):
        client.search(index="absent")
    with pytest.raises(TypeError, match="opensearch-py"):
        sidecar.wrap(front.url)


@pytest.mark.parametrize("name", ASYNC_LIBRARIES)
def test_async_clients(sidecar, front, shop, name):
    async def scenario():
        async with sidecar.wrap(ASYNC_LIBRARIES[name](front.url), deadline=30) as client:
            assert offered(await client.search(index=shop, body=TYPO)) == FIXED
            items = (await client.msearch(index=shop, body=[{}, TYPO, {}, RIGHT]))["responses"]
            assert [offered(item) for item in items] == [FIXED, []]
        # A blocking client works inside a running loop too, as in a notebook.
        assert (
            offered(sidecar.wrap(LIBRARIES[name](front.url), deadline=30).search(index=shop, body=TYPO))
            == FIXED
        )

    asyncio.run(scenario())


def test_searches_are_reported_and_a_wider_trigger_is_learnt(engine, served, front, shop):
    with Client(served.grpc) as sidecar:
        client, name = sidecar.wrap(OpenSearch(front.url), deadline=30), engine.alias(shop, "or")
        wait_for(
            lambda: offered(client.search(index=name, body={"query": {"match": {"title": "leather walet"}}})),
            60,
        )
    wait_for(lambda: served.metric("didyoumean_searches_total") >= 2, 30)


@pytest.mark.parametrize("hangs", [False, True])
def test_a_search_outlives_the_sidecar(front, library, shop, caplog, hangs):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        with Client(f"127.0.0.1:{silent.getsockname()[1] if hangs else free_port()}") as sidecar:
            client = sidecar.wrap(library(front.url), deadline=0.2)
            assert [client.search(index=shop, body=TYPO)["hits"]["hits"] for _ in range(3)] == [[]] * 3
            silent.close()
        assert "suggest" not in client.search(index=shop, body=TYPO)
    [warning] = [each for each in caplog.records if each.name == "didyoumean"]
    assert "go uncorrected" in warning.message


def test_it_loads_no_corrector_dictionary_or_server(served, front, shop):
    code = f"""
import sys, opensearchpy
before = set(sys.modules)
from sidecar.client import Client
client = Client({served.grpc!r}).wrap(opensearchpy.OpenSearch({front.url!r}), deadline=30)
assert client.search(index={shop!r}, body={TYPO!r})["suggest"]
print(*sys.modules.keys() - before)"""
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    heavy = {"numba", "numpy", "torch", "prometheus_client", "sidecar.languages", "sidecar.corpus"}
    assert not heavy.intersection(loaded.split())
