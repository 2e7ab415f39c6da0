"""Two nodes, of which one hangs. Both are gateways to the real engine."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import urllib3
from servers import free_port, wait_for
from shop import FIXED, RIGHT, TYPO, open_shop
from support import Sidecar, gateway, ndjson, offered, run

from sidecar.cluster.connection import Cluster
from sidecar.serve.proxy.requests import only_reads


@pytest.fixture(scope="module")
def rig(engine, tmp_path_factory):
    """A request is held while a word in `held` is in its method and path."""
    held, changed = {"first": set(), "second": set()}, threading.Condition()

    def holding(name):
        def intercept(request):
            with changed:
                changed.wait_for(lambda: not any(w in f"{request.method} {request.path}" for w in held[name]))
            return (401, {}, b"") if request.method == "OPTIONS" else None

        return intercept

    @contextmanager
    def hold(word, *names):
        for name in names:
            held[name].add(word)
        try:
            yield
        finally:
            with changed:
                for name in names:
                    held[name].remove(word)
                changed.notify_all()

    shop = open_shop(engine)
    with (
        gateway(engine.url, holding("first")) as first,
        gateway(engine.url, holding("second")) as second,
        ThreadPoolExecutor(16) as pool,
        Sidecar(
            tmp_path_factory.mktemp("data"), "--cluster", f"{first.url},{second.url}", "--index", shop
        ) as proxy,
    ):
        proxy.wait_until_ready()
        yield SimpleNamespace(shop=shop, first=first, second=second, pool=pool, proxy=proxy, hold=hold)


def arrivals(node, word):
    return sum(word in f"{each.method} {each.path}" for each in node.seen)


def nodes_down(rig):
    return rig.proxy.metric("didyoumean_nodes_down")


def test_a_hung_node_is_left_and_taken_back(engine, rig, tmp_path):
    proxy, shop, notes = rig.proxy, rig.shop, engine.index([])
    reads = [
        "_search?preference=caught",
        "_search?preference=caught&filter_path=hits",
        "_count?preference=caught",
    ]
    with rig.hold("/", "first"):
        writes = [
            rig.pool.submit(proxy.ok, "PUT", f"/{notes}/_bulk?refresh", ndjson({"index": {}}, {}))
            for _ in "ab"
        ]
        wait_for(lambda: arrivals(rig.first, "_bulk") == arrivals(rig.second, "_bulk") == 1)
        caught = [rig.pool.submit(proxy.ok, "POST", f"/{shop}/{path}", RIGHT) for path in reads * 2]
        assert all(each.result(60) for each in caught)
        assert arrivals(rig.first, "caught") and arrivals(rig.second, "caught") == 6
        assert nodes_down(rig) == 1

        # The sidecar has to look a new name up, and a build has to read the index.
        alias = engine.alias(shop, "new")
        for _ in range(2):
            assert offered(proxy.ok("POST", f"/{alias}/_search?preference=later", TYPO)) == FIXED
            proxy.ok("POST", f"/{notes}/_doc?refresh&routing=later", {})
        cluster = f"{rig.first.url},{rig.second.url}"
        run("build", "--data", tmp_path, "--index", shop, "--cluster", cluster).check_returncode()
        assert not arrivals(rig.first, "later") and sum(each.done() for each in writes) == 1
    assert not any(each.result(60)["errors"] for each in writes)
    assert engine.ok("GET", f"/{notes}/_count")["count"] == 4
    wait_for(lambda: not nodes_down(rig))
    for _ in range(2):
        proxy.ok("POST", f"/{shop}/_search?preference=back", RIGHT)
    assert arrivals(rig.first, "back") == 1


@pytest.mark.parametrize(("word", "probes"), [("preference=slow", 5), ("/", 2)], ids=["slow", "all hung"])
def test_a_search_waits_where_no_other_node_would_do_better(rig, word, probes):
    rig.first.seen.clear(), rig.second.seen.clear()
    with rig.hold(word, "first", "second"):
        if word == "/":
            wait_for(lambda: nodes_down(rig) == 2)
        search = rig.pool.submit(rig.proxy.ok, "POST", f"/{rig.shop}/_search?preference=slow", RIGHT)
        wait_for(lambda: arrivals(rig.first, "OPTIONS") >= probes)
        assert not search.done()
        assert arrivals(rig.first, "slow") + arrivals(rig.second, "slow") == 1
    assert search.result(60)["hits"]["hits"]
    wait_for(lambda: not nodes_down(rig))


def test_a_reply_that_hangs_halfway_is_broken_off(engine, tmp_path):
    began, over = threading.Event(), threading.Event()

    def stall(request):
        if request.method == "GET":
            request.connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n{")
            began.set()
        if began.is_set():
            over.wait()
        return 200, {}, b""

    with (
        gateway(engine.url, stall) as front,
        Sidecar(tmp_path, "--cluster", f"{front.url},{engine.url}") as proxy,
    ):
        try:
            with pytest.raises(urllib3.exceptions.ProtocolError):
                for _ in range(2):
                    proxy.send("GET", "/")
        finally:
            over.set()


def test_a_gateway_whose_node_is_gone_is_passed_over(engine):
    with gateway(engine.url, lambda _: (502, {}, b"")) as front:
        assert (
            Cluster.parse(f"http://127.0.0.1:{free_port()},{front.url},{engine.url}").live_url() == engine.url
        )


def test_only_reads_are_repeatable():
    reads = ["GET /a/_doc/1", "HEAD /a", "POST /_msearch", "POST /a,b/_search/template?x", "POST /_all/_mget"]
    others = [
        "GET /_search/scroll?scroll_id=1",
        "POST /_search/scroll",
        "POST /a/_doc/_search",
        "POST /_scripts/_search",
        "POST /a/_doc?routing=/_search",
        "POST /a/_search/point_in_time",
        "PUT /a/_doc/1",
        "DELETE /a",
    ]
    assert [each for each in reads + others if only_reads(*each.split())] == reads
