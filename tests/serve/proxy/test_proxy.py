"""Searches through the proxy, on the real engine, with a gateway between them that records what passes."""

import asyncio
import gzip
import http.client
import json
import re
import socket
import time
from urllib.parse import quote
from uuid import uuid4

import elasticsearch
import elasticsearch.helpers
import pytest
import urllib3
from opensearchpy import AsyncOpenSearch, OpenSearch, helpers
from shop import FIXED, LEFT_ALONE, ONLY_BY_THE_PLUGIN, RESCUED, RIGHT, TYPO, open_shop, short
from support import Sidecar, as_elasticsearch, gateway, match, ndjson, offered, run

JSON = {"Content-Type": "application/json"}
ES_JSON = "application/vnd.elasticsearch+json; compatible-with=8"


@pytest.fixture(scope="module")
def shop(engine):
    return open_shop(engine)


@pytest.fixture(scope="module")
def front(engine):
    def intercept(request):
        if request.path == "/_cut":
            return 200, {"Content-Length": "1000000"}, b"x" * 500_000
        if request.path.startswith("/_test"):
            headers = {"Warning": "299 old", "X-Elastic-Product": "Elasticsearch", "Set-Cookie": "id=1"}
            return 302, {**headers, "Location": "/"}, b"moved"
        if request.headers["X-Refuse"] and re.search(request.headers["X-Refuse"], request.path):
            return 403, JSON, b"{}"
        if b'"ubi"' in request.body:  # As the UBI plugin does, which this engine lacks.
            reply = engine.ok("POST", request.path, {**json.loads(request.body), "ext": {}})
            return 200, JSON, json.dumps({**reply, "ext": {"ubi": {"query_id": "q1"}}}).encode()
        return as_elasticsearch(engine, request)

    with gateway(engine.url, intercept) as front:
        yield front


@pytest.fixture(scope="module")
def proxy(front, shop, tmp_path_factory):
    cluster = front.url.replace("//", "//sidecar:s3cret@")
    with Sidecar(tmp_path_factory.mktemp("data"), "--cluster", cluster, "--index", shop) as sidecar:
        sidecar.wait_until_ready()
        yield sidecar
        assert "s3cret" not in sidecar.log


def exchange(front, proxy, *arguments, **options):
    """The proxy's reply, and the searches and checks that the engine saw for it."""
    front.seen.clear()
    reply = proxy.send(*arguments, **options)
    return reply, [each for each in front.seen if "flat_settings" not in each.path]


def test_the_suggest_section(proxy, shop):
    reply = proxy.ok("GET", f"/{shop}/_search", {"query": match("篮牙耳机")})
    [entry] = reply["suggest"]["did_you_mean"]
    option = entry.pop("options")[0]
    assert entry == {"text": "篮牙耳机", "offset": 0, "length": 4}
    assert 0 < option.pop("score") <= 1
    assert option == {"text": "蓝牙耳机", "highlighted": "<em>蓝</em>牙耳机"}
    assert reply["hits"]["hits"] == []
    assert list(proxy.ok("GET", f"/{shop}/_search?typed_keys=true", TYPO)["suggest"]) == [
        "phrase#did_you_mean"
    ]


@pytest.mark.parametrize("params", ["", "?pretty", "?from=5", "?track_total_hits=0", "?format=cbor"])
@pytest.mark.parametrize("headers", [{}, {"Accept-Encoding": "gzip"}])
def test_hits_come_back_byte_for_byte_and_never_reach_the_corrector(front, proxy, shop, params, headers):
    body = b'{ /* a comment */ "query": {"match": {"title": "leather walet"}}}'
    calls = proxy.calls()
    reply, [seen] = exchange(
        front, proxy, "GET", f"/{shop}/_search{params}", body, headers, decode_content=False
    )
    assert (reply.status, reply.data, seen.body, seen.method) == (200, seen.reply, body, "GET")
    assert proxy.calls() == calls


@pytest.mark.parametrize(("path", "body"), LEFT_ALONE + ONLY_BY_THE_PLUGIN, ids=short)
def test_what_is_left_alone(front, proxy, shop, path, body):
    reply, seen = exchange(front, proxy, "POST", f"/{shop}/{path}", body)
    assert reply.data == seen[0].reply


@pytest.mark.parametrize(("path", "body"), RESCUED, ids=short)
def test_what_is_rescued(proxy, shop, path, body):
    assert offered(proxy.ok("POST", f"/{shop}/{path}", body)) == FIXED


def test_an_unfinished_word_stays(proxy, shop):
    assert proxy.suggestions(shop, {"match_phrase_prefix": {"title": "leahter wal"}}) == ["leather wal"]


def test_other_names_for_the_index(engine, proxy, shop):
    other = engine.index(["oak desk"])
    for name in [engine.alias(shop, "all"), shop[:-2] + "*", f"{other},{shop}", f"{other}%2C{shop}"]:
        assert proxy.suggestions(name, TYPO["query"]) == FIXED
    assert proxy.suggestions(other, TYPO["query"]) == []


def test_point_in_time(engine, proxy, shop):
    path, key = ("_pit", "id") if engine.is_elasticsearch else ("_search/point_in_time", "pit_id")
    pit = proxy.ok("POST", f"/{shop}/{path}?keep_alive=1m")[key]
    assert offered(proxy.ok("POST", "/_search", {**TYPO, "pit": {"id": pit}})) == FIXED


def test_msearch(front, engine, proxy, shop):
    hidden = engine.alias(shop, "none", filter={"term": {"tenant": "zenith"}})
    body = ndjson({}, RIGHT) + b"\n" + ndjson(TYPO, {"index": "absent"}, TYPO, {"index": [hidden]}, TYPO)
    for lead in (
        [b""] if engine.is_elasticsearch else [b"", b"\n"]
    ):  # Only OpenSearch skips a first blank line.
        reply, seen = exchange(front, proxy, "POST", f"/{shop}/_msearch", lead + body)
        assert [offered(item) for item in reply.json()["responses"]] == [[], FIXED, [], []]
        assert seen[0].reply[: seen[0].reply.index(b'"status"')] in reply.data
    calls = proxy.calls()
    reply, [seen] = exchange(front, proxy, "POST", "/_msearch", ndjson({"index": shop}, RIGHT))
    assert (reply.data, proxy.calls()) == (seen.reply, calls)


def test_a_number_for_a_name_in_msearch(engine, proxy, shop):
    engine.ok("PUT", f"/{shop}/_alias/2031")
    assert offered(proxy.ok("POST", "/_msearch", ndjson({"index": 2031}, TYPO))["responses"][0]) == FIXED


def test_msearch_work_is_capped(proxy, shop):
    items = proxy.ok("POST", "/_msearch", ndjson({"index": shop}, TYPO) * 40)["responses"]
    assert [offered(item) for item in items] == [FIXED] * 32 + [[]] * 8


def test_a_stored_template_in_msearch(engine, proxy, shop):
    engine.ok(
        "PUT", f"/_scripts/{shop}", {"script": {"lang": "mustache", "source": {"query": match("{{q}}")}}}
    )
    body = ndjson({"index": shop}, {"id": shop, "params": {"q": "leather walet"}})
    assert offered(proxy.ok("POST", "/_msearch/template", body)["responses"][0]) == FIXED


def test_filter_values_never_appear(proxy, shop):
    query = {
        "must": [match("acme", "tenant"), TYPO["query"]],
        "filter": [{"term": {"tenant": "acme"}}, match("leather")],
        "must_not": match("kettel"),
    }
    [entry] = proxy.ok("POST", f"/{shop}/_search", {"query": {"bool": query}})["suggest"]["did_you_mean"]
    assert [entry["text"], *(option["text"] for option in entry["options"])] == ["leather walet", *FIXED]
    assert proxy.suggestions(shop, {"bool": {"filter": TYPO["query"]}}) == []


def test_a_search_pipelines_filter_applies_to_checks(engine, proxy, shop):
    for tenant, expected in [("acme", FIXED), ("zenith", [])]:
        pipeline = {"request_processors": [{"filter_query": {"query": {"term": {"tenant": tenant}}}}]}
        engine.ok("PUT", f"/_search/pipeline/{shop}", pipeline)
        for caller in ({}, barred("_msearch")):
            for path, body in [
                (f"?search_pipeline={shop}", TYPO),
                ("", {**TYPO, "search_pipeline": pipeline}),
            ]:
                assert offered(proxy.ok("POST", f"/{shop}/_search{path}", body, caller)) == expected


def test_checks_go_as_the_caller(front, proxy, shop):
    headers = {"Authorization": "ApiKey abc", "securitytenant": "t", "es-security-runas-user": "u"}
    path = f"/{shop}/_search?routing=r&preference=p&rest_total_hits_as_int=true"
    reply, [search, check] = exchange(front, proxy, "POST", path, TYPO, {**headers, "X-Opaque-Id": "app"})
    assert offered(reply.json()) == FIXED
    for name, value in headers.items():
        assert search.headers[name] == check.headers[name] == value
    assert (search.headers["X-Opaque-Id"], check.headers["X-Opaque-Id"]) == ("app", "didyoumean-check/app")
    assert check.path == f"/{shop}/_msearch"
    assert json.loads(check.body.splitlines()[0]) == {"routing": "r", "preference": "p"}


def test_the_sidecars_credentials_are_never_lent(front, proxy, shop):
    _, seen = exchange(front, proxy, "POST", f"/{shop}/_search", TYPO)
    assert [each.headers["Authorization"] for each in seen] == [None, None]


def barred(*apis):
    """The headers of a new caller, whom the gateway refuses these."""
    return {"Authorization": f"Bearer {uuid4()}", "X-Refuse": "|".join(apis)}


def refusals(proxy):
    return [proxy.metric(f'didyoumean_refused_checks_total{{api="_{api}') for api in ("m", "s", "r")]


@pytest.mark.parametrize(("path", "body"), RESCUED, ids=short)
def test_a_caller_without_msearch_is_rescued_alike(proxy, shop, path, body):
    assert offered(proxy.ok("POST", f"/{shop}/{path}", body, barred("_msearch"))) == FIXED


def test_single_checks_go_where_the_search_went(front, proxy, shop):
    path, caller, before = f"/{shop}/_search?routing=r&preference=p", barred("_msearch"), refusals(proxy)
    for refused in ([f"/{shop}/_msearch"], []):  # The refusal is remembered.
        reply, seen = exchange(front, proxy, "POST", path, TYPO, caller)
        checks = [each.path for each in seen[1 + len(refused) :]]
        assert [each.path for each in seen[: 1 + len(refused)]] == [path, *refused]
        assert (offered(reply.json()), set(checks)) == (FIXED, {path})
        assert seen[-1].headers["Authorization"] == caller["Authorization"]
        assert seen[-1].headers["X-Opaque-Id"] == "didyoumean-check"
    assert refusals(proxy) == [before[0] + 1, *before[1:]]
    assert exchange(front, proxy, "POST", path, TYPO)[1][-1].path == f"/{shop}/_msearch"


def test_single_checks_follow_a_header_line(front, engine, proxy, shop):
    """The caller may use `_msearch/template`, which is a right of its own."""
    names = [engine.alias(shop, name, filter={"term": {"tenant": name}}) for name in ("acme", "zenith")]
    options = {"routing": "a b", "ignore_unavailable": True, "expand_wildcards": ["open", "hidden"]}
    body = ndjson(*(line for name in names for line in ({"index": [name], **options}, {"source": TYPO})))
    reply, seen = exchange(front, proxy, "POST", f"/{shop}/_msearch/template", body, barred("_msearch$"))
    assert [offered(item) for item in reply.json()["responses"]] == [FIXED, []]
    params = "routing=a+b&ignore_unavailable=true&expand_wildcards=open%2Chidden"
    assert {each.path for each in seen if "/_search" in each.path} == {
        f"/{name}/_search?{params}" for name in names
    }


def test_no_check_means_no_suggestion(front, proxy, shop):
    template, before = {"source": TYPO}, refusals(proxy)
    for path, body, headers in [
        ("_search/template", template, barred("_render")),
        ("_search/template", template, barred("_msearch", "_search$")),
        ("_search", TYPO, {"Authorization": "AWS4-HMAC-SHA256 x"}),
    ]:
        reply, seen = exchange(front, proxy, "POST", f"/{shop}/{path}", body, headers)
        assert (reply.status, reply.data) == (200, seen[0].reply)
    assert len(seen) == 1
    assert all(now > then for now, then in zip(refusals(proxy), before, strict=True))


def test_a_replaced_search_is_logged_by_ubi_once(front, shop, tmp_path):
    run("pinned", "add", "billfold", "wallet", "--data", tmp_path).check_returncode()
    with Sidecar(tmp_path, "--cluster", front.url, "--index", shop, "--mode", "replace") as proxy:
        proxy.wait_until_ready()
        body = {"query": match("billfold"), "ext": {"ubi": {"user_query": "billfold"}}}
        reply, seen = exchange(front, proxy, "POST", f"/{shop}/_search", body)
    assert [hit["_source"]["title"] for hit in reply.json()["hits"]["hits"]] == ["Leather wallet"]
    assert reply.json()["ext"] == {"ubi": {"query_id": "q1"}}
    assert sum(b'"ubi"' in each.body for each in seen) == 1


def test_checks_use_elasticsearchs_media_types(front, proxy, shop):
    headers = {"Content-Type": ES_JSON, "Accept": ES_JSON}
    reply, [_, check] = exchange(front, proxy, "POST", f"/{shop}/_search", TYPO, headers)
    assert offered(reply.json()) == FIXED
    assert (check.headers["Content-Type"], check.headers["Accept"]) == (
        ES_JSON.replace("+", "+x-nd"),
        ES_JSON,
    )


def test_gzip_in_both_directions(proxy, shop):
    headers = {"Content-Encoding": "gzip", "Accept-Encoding": "gzip"}
    assert (
        offered(proxy.ok("POST", f"/{shop}/_search", gzip.compress(json.dumps(TYPO).encode()), headers))
        == FIXED
    )


def test_paths_and_headers_pass_as_they_are(engine, front, proxy, shop):
    path = "/_test/%3Ca%2Fb%7Bnow%7D%3E//x+y?q=a%20b+c%26d"
    for _ in range(2):
        reply, [seen] = exchange(front, proxy, "GET", path, redirect=False)
        assert (seen.path, seen.headers["Cookie"]) == (path, None)
    assert (reply.status, reply.data, reply.headers["Warning"]) == (302, b"moved", "299 old")
    assert reply.headers["X-Elastic-Product"] == "Elasticsearch"
    assert ("X-Elastic-Product" in proxy.send("GET", "/").headers) is engine.is_elasticsearch
    assert [proxy.send("HEAD", f"/{name}").status for name in (shop, "absent")] == [200, 404]


def test_a_reply_that_breaks_off_is_not_passed_as_whole(proxy):
    with pytest.raises(urllib3.exceptions.ProtocolError):
        proxy.send("GET", "/_cut")


def test_expect_continue(proxy, shop):
    with (
        socket.create_connection(("127.0.0.1", proxy.ports["proxy"])) as client,
        client.makefile("rb") as lines,
    ):
        headers = "Host: x\r\nExpect: 100-continue\r\nContent-Type: application/json\r\nContent-Length: 2"
        client.sendall(f"POST /{shop}/_search HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        assert lines.readline() + lines.readline() == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(b"{}")
        assert lines.readline() == b"HTTP/1.1 200 OK\r\n"


def raw(port, *parts):
    """The status and body for a request that no client library would send."""
    with socket.create_connection(("127.0.0.1", port), 30) as client:
        for part in parts:
            client.sendall(part)
            time.sleep(0.02)
        reply = http.client.HTTPResponse(client)
        reply.begin()
        return reply.status, reply.read()


def test_raw_utf8_in_a_url(engine, proxy, shop):
    engine.ok("PUT", f"/{shop}/_alias/{quote('商店')}{shop}")

    def search(index, text):
        request = f"GET /{index}/_search?df=title&default_operator=AND&q={text} HTTP/1.1\r\nHost: x\r\n\r\n"
        status, body = raw(proxy.ports["proxy"], request.encode())
        assert status == 200
        return json.loads(body)

    for index in (shop, f"商店{shop}"):
        assert search(index, "蓝牙耳机")["hits"]["total"]["value"] == 1
        for typed in ("篮牙耳机", "篮牙%E8%80%B3机"):
            assert offered(search(index, typed)) == ["蓝牙耳机"]


@pytest.mark.parametrize("port", ["proxy", "admin"])
def test_no_malformed_request_is_logged(proxy, shop, port):
    start, end = f"POST /{shop}/_search?q=private".encode(), b" HTTP/1.1\r\nHost: x\r\n"
    chunked = end + b"Content-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n"
    requests = [
        [start + b" words" + end + b"\r\n"],
        [start + b"\x01" + end + b"\r\n"],
        [start + b"&\xff=\xc0\xb6" + end + b"\r\n"],
        [start + b"x" * 70_000 + end + b"\r\n"],
        [start + end + b"private\r\n\r\n"],
        [start + end + b"X-Opaque-Id: private\x01\r\n\r\n"],
        [start + end + b"Content-Length: private\r\n\r\n"],
        [start + chunked + b"private\r\n"],
        [start + chunked + b"1\r\n{\r\n", b"private\r\n"],
        [b"GET http://[private/" + end + b"\r\n"],
        [b"GET http://x:private/" + end + b"\r\n"],
    ]
    for parts in requests:
        assert 400 <= raw(proxy.ports[port], *parts)[0] < 500, parts
    assert "private" not in proxy.log and "Traceback" not in proxy.log


def test_the_python_client_bulk_and_scroll(engine, proxy, shop):
    client, index = OpenSearch(proxy.url, http_compress=True), engine.index([])
    docs = ({"_index": index, "title": f"{i} " + "word " * 200} for i in range(3000))
    assert helpers.bulk(client, docs, chunk_size=3000, refresh=True) == (3000, [])
    assert len(list(helpers.scan(client, index=index))) == 3000
    assert offered(client.search(index=shop, body=TYPO)) == FIXED


def test_the_async_python_client(engine, proxy, shop):
    async def scenario():
        async with AsyncOpenSearch(proxy.url, http_compress=True) as client:
            docs = ({"_index": index, "title": str(i)} for i in range(50))
            assert await helpers.async_bulk(client, docs, refresh=True) == (50, [])
            assert len([hit async for hit in helpers.async_scan(client, index=index, size=20)]) == 50
            assert offered(await client.search(index=shop, body=TYPO)) == FIXED

    index = engine.index([])
    asyncio.run(scenario())


def test_the_elasticsearch_client(engine, proxy, shop):
    """In front of OpenSearch, the gateway adds Elasticsearch's headers."""
    client, index = elasticsearch.Elasticsearch(proxy.url), engine.index([])
    docs = ({"_index": index, "title": str(i)} for i in range(50))
    assert elasticsearch.helpers.bulk(client, docs, refresh=True) == (50, [])
    assert offered(client.search(index=shop, **TYPO).body) == FIXED
    items = client.msearch(index=shop, searches=[{}, RIGHT, {}, TYPO])["responses"]
    assert [offered(item) for item in items] == [[], FIXED]
