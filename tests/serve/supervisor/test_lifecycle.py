"""Starting, failing and stopping. Search must outlive the corrector."""

import os
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import servers
from servers import free_port, listening, wait_for
from support import Sidecar, error_line, gateway, match, ndjson, run

from sidecar.cli.build import build
from sidecar.corpus import store

TYPO, FIXED = match("leather walet"), ["leather wallet"]
ANY_PORTS = ["--grpc=:0", "--proxy=:0", "--admin=:0"]


@pytest.fixture
def shop(engine, tmp_path):
    """An index with a snapshot in `tmp_path`."""
    index = engine.index(["Leather wallet", "Copper kettle"])
    build(tmp_path, index, engine.url)
    return index


def test_traffic_flows_while_the_snapshot_is_built_and_a_new_one_is_taken_up(engine, tmp_path):
    index, scan_may_go_on = engine.index(["Leather wallet"]), threading.Event()
    alias = engine.alias(index, "live")

    def hold_the_scan(request):
        if "scroll" in request.path:
            scan_may_go_on.wait()

    with (
        gateway(engine.url, hold_the_scan) as front,
        Sidecar(tmp_path, "--cluster", front.url, "--index", alias) as sidecar,
    ):
        wait_for(lambda: any("scroll" in each.path for each in front.seen))
        assert sidecar.suggestions(index, TYPO) == []
        assert (sidecar.is_ready(), sidecar.admin.send("GET", "/healthz").status) == (False, 200)
        scan_may_go_on.set()
        sidecar.wait_until_ready()
        assert sidecar.suggestions(index, TYPO) == sidecar.suggestions(alias, TYPO) == FIXED

        with store.publishing(tmp_path, alias) as folder:
            (folder / "manifest.json").write_text("damaged")
        wait_for(lambda: "not using" in sidecar.log)
        assert sidecar.suggestions(alias, TYPO) == FIXED

        engine.ok("POST", f"/{index}/_doc?refresh", {"title": "Copper kettle"})
        build(tmp_path, alias, engine.url)
        wait_for(lambda: sidecar.suggestions(alias, match("copper ketle")) == ["copper kettle"])


def test_search_outlives_a_frozen_corrector_and_a_killed_proxy(engine, shop, tmp_path):
    with Sidecar(tmp_path, "--cluster", engine.url, "--deadline-ms", 500) as sidecar:
        sidecar.wait_until_ready()
        os.kill(sidecar.pid("corrector 1"), signal.SIGSTOP)
        try:
            assert sidecar.suggestions(shop, TYPO) == []
        finally:
            os.kill(sidecar.pid("corrector 1"), signal.SIGCONT)
        os.kill(sidecar.pid("the proxy"), signal.SIGKILL)
        wait_for(lambda: "started again" in sidecar.log)
        wait_for(lambda: sidecar.suggestions(shop, TYPO) == FIXED)
        sidecar.process.kill()
        wait_for(lambda: not listening(sidecar.ports["proxy"]))


def test_sigterm_lets_a_request_finish(engine, shop, tmp_path):
    def stop_meanwhile(request):
        if request.path == "/":
            sidecar.process.terminate()
            wait_for(lambda: not listening(sidecar.ports["grpc"]))

    with gateway(engine.url, stop_meanwhile) as front, Sidecar(tmp_path, "--cluster", front.url) as sidecar:
        sidecar.wait_until_ready()
        assert "version" in sidecar.ok("GET", "/")
        assert sidecar.process.wait(60) == 0
        assert not any(map(listening, sidecar.ports.values()))


def test_a_large_bulk_is_streamed(engine, shop, tmp_path):
    def peak_kilobytes():
        return int(Path(f"/proc/{sidecar.pid('the proxy')}/status").read_text().split("VmHWM:")[1].split()[0])

    index = engine.index([], {"blob": {"type": "object", "enabled": False}})
    with Sidecar(tmp_path, "--cluster", engine.url) as sidecar:
        assert sidecar.ok("GET", "/")
        before = peak_kilobytes() if sys.platform == "linux" else None
        chunks = (ndjson({"index": {}}, {"blob": "x" * 100_000}) for _ in range(400))
        assert len(sidecar.ok("POST", f"/{index}/_bulk", chunks)["items"]) == 400
        assert before is None or peak_kilobytes() - before < 15_000


def test_with_a_snapshot_it_serves_on_without_the_cluster(shop, tmp_path):
    with Sidecar(tmp_path, "--cluster", f"http://127.0.0.1:{free_port()}", "--index", shop) as sidecar:
        sidecar.wait_until_ready()
        reply = sidecar.send("GET", f"/{shop}/_search")
        assert (reply.status, reply.json()["status"]) == (502, 502)


def test_the_whitelist_is_followed_and_nothing_is_suggested_before_it_loads(engine, shop, tmp_path):
    port = free_port()
    with Sidecar(tmp_path, "--cluster", engine.url, "--redis", f"redis://127.0.0.1:{port}") as sidecar:
        wait_for(lambda: sidecar.admin.send("GET", "/readyz").data == b"waiting for lists\n", 300)
        assert sidecar.suggestions(shop, TYPO) == []
        with servers.redis(port) as url:
            sidecar.wait_until_ready()
            assert sidecar.suggestions(shop, TYPO) == FIXED
            assert run("whitelist", "add", "walet", "--index", shop, "--redis", url).returncode == 0
            wait_for(lambda: sidecar.suggestions(shop, TYPO) == [])
        wait_for(lambda: "using the last good lists" in sidecar.log)
        assert sidecar.suggestions(shop, TYPO) == []
        assert sidecar.suggestions(shop, match("copper ketle")) == ["copper kettle"]


@pytest.mark.parametrize("fault", ["no index or alias named", "cannot reach", "refused the credentials"])
def test_a_fault_gives_one_line_and_keeps_the_last_good_snapshot(engine, shop, tmp_path, fault):
    good = store.current(tmp_path, shop)
    engine.ok("DELETE", f"/{shop}")
    with gateway(engine.url, lambda _: (401, {}, b"") if "credentials" in fault else None) as front:
        url = f"http://127.0.0.1:{free_port()}" if "reach" in fault else front.url
        result = run(
            "build", "--data", tmp_path, "--index", shop, "--cluster", url.replace("//", "//me:s3cret@")
        )
    assert fault in error_line(result)
    assert "s3cret" not in result.stdout + result.stderr
    assert store.current(tmp_path, shop) == good and good.is_dir()


@pytest.mark.parametrize("option", ["--grpc", "--proxy", "--admin"])
def test_a_port_in_use(engine, tmp_path, option):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        result = run("serve", "--data", tmp_path, "--cluster", engine.url, *ANY_PORTS, option, address)
    assert f"cannot listen on {address}" in error_line(result)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--journal-days", "-1"], "--journal-days must be from 0 to 400"),
        (["--admin", "nowhere"], "not HOST:PORT"),
        (["--cluster", "localhost:9200"], "the cluster must be"),
        (["--redis", "localhost"], "Redis must be"),
        (["--mode", "shop=loud"], "--mode takes off, shadow, suggest, replace"),
        (["--token", "short"], "16 or more"),
        (["--tls-cert", "absent.pem"], "cannot use absent.pem"),
        (["--auto-train", "often"], "gpu, always or never"),
    ],
)
def test_bad_options(tmp_path, arguments, message):
    assert message in error_line(run("serve", "--data", tmp_path, *ANY_PORTS, *arguments))


def test_the_proxy_does_not_load_the_corrector():
    code = "import sys, sidecar.serve.proxy.__main__; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "numba", "sidecar.correct.corrector"}.intersection(loaded)


def test_with_a_node_down_reads_and_streamed_writes_go_to_another(engine, shop, tmp_path):
    notes, nodes = engine.index([]), f"http://127.0.0.1:{free_port()}, {engine.url}"
    with Sidecar(tmp_path, "--cluster", nodes, "--index", shop) as sidecar:
        bulk = ndjson({"index": {}}, {"title": "x" * 1000}) * 300
        for _ in range(2):  # One of them tries the dead node first.
            sidecar.ok("POST", f"/{notes}/_bulk?refresh", bulk)
        sidecar.wait_until_ready()
        assert sidecar.ok("GET", f"/{notes}/_count")["count"] == 600
        assert [sidecar.suggestions(shop, TYPO) for _ in range(4)] == [FIXED] * 4


def test_a_dropped_search_is_sent_again_and_a_dropped_write_is_not(engine, shop, tmp_path):
    def drop_each_first(request):
        if "drop" in request.path and sum(each.path == request.path for each in front.seen) == 1:
            raise ConnectionAbortedError

    with gateway(engine.url, drop_each_first) as front, Sidecar(tmp_path, "--cluster", front.url) as sidecar:
        assert sidecar.send("POST", f"/{shop}/_search?preference=drop", {}).status == 200
        assert sidecar.send("POST", f"/{shop}/_doc?routing=drop", {"title": "twice"}).status == 502
        assert sidecar.send("PUT", f"/{shop}/_doc/a?routing=drop", {"title": "twice"}).status == 502
        assert sum("_doc" in each.path for each in front.seen) == 2
