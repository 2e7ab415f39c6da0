"""One index's trouble is its own: the rest are served, the reason is given, and the sidecar tries again."""

import shutil
import threading

from servers import wait_for
from support import Sidecar, gateway, match, run

from sidecar.cli.build import build
from sidecar.client import Client
from sidecar.corpus import store

TYPO, FIXED = match("leather walet"), ["leather wallet"]


def readiness(sidecar):
    reply = sidecar.admin.send("GET", "/readyz")
    return reply.status, reply.data.decode().split()[0].rstrip(":")


def doctor(engine, sidecar, index):
    return run(
        "doctor", "--cluster", engine.url, "--index", index, "--grpc", sidecar.grpc, "--proxy", sidecar.url
    )


def test_an_empty_a_missing_and_a_failing_index_beside_a_good_one(engine, tmp_path):
    good, empty, forbidden = (engine.index(docs) for docs in (["Leather wallet"], [], ["Leather wallet"]))
    missing, allowed = f"alias-later-{good}", threading.Event()
    reasons = {empty: "holds no documents", missing: "no index or alias named", forbidden: "may not read"}

    def forbid(request):
        if request.path.startswith(f"/{forbidden}/_settings") and not allowed.is_set():
            return 403, {}, b""

    names = [f"--index={name}" for name in (*reasons, good)]
    with (
        gateway(engine.url, forbid) as front,
        Sidecar(
            tmp_path, "--cluster", front.url.replace("//", "//me:s3cret@"), *names, "--workers=2"
        ) as sidecar,
        Client(sidecar.grpc, timeout=30) as client,
    ):
        sidecar.wait_until_ready()
        wait_for(lambda: sidecar.log.count("INFO ready") == 2)
        assert sidecar.suggestions(good, TYPO) == FIXED
        assert sidecar.suggestions(forbidden, TYPO) == []
        assert readiness(sidecar) == (200, "degraded")
        assert sidecar.metric("didyoumean_snapshots_current") == 0
        for name, reason in reasons.items():
            [trouble] = client.status(name).snapshot_troubles
            assert reason in trouble and sidecar.log.count(reason) == 1
        result = doctor(engine, sidecar, empty)
        assert result.returncode == 1 and reasons[empty] in result.stdout
        assert "s3cret" not in sidecar.log

        engine.ok("POST", f"/{empty}/_doc?refresh", {"title": "Leather wallet"})
        engine.alias(good, "later")
        allowed.set()
        wait_for(lambda: readiness(sidecar) == (200, "ready"))
        wait_for(lambda: all(sidecar.suggestions(name, TYPO) == FIXED for name in reasons))


def test_a_named_snapshot_that_is_deleted_is_built_again(engine, tmp_path):
    index = engine.index(["Leather wallet"])
    with Sidecar(tmp_path, "--cluster", engine.url, "--index", index, "--refresh-seconds", 0.2) as sidecar:
        sidecar.wait_until_ready()
        shutil.rmtree(store.index_folder(tmp_path, index))
        wait_for(lambda: store.current(tmp_path, index))
        assert sidecar.suggestions(index, TYPO) == FIXED


def test_with_no_cluster_it_waits_for_a_build(tmp_path):
    (docs := tmp_path / "docs.txt").write_text("Leather wallet\n")
    with Sidecar(tmp_path, "--index", "shop") as sidecar:
        wait_for(lambda: "no snapshot of shop" in sidecar.log and "INFO ready" in sidecar.log)
        assert readiness(sidecar) == (503, "waiting")
        build(tmp_path, "shop", docs=docs)
        wait_for(lambda: readiness(sidecar) == (200, "ready"))

        good = store.current(tmp_path, "shop")
        with store.publishing(tmp_path, "shop") as late:
            pass
        wait_for(lambda: readiness(sidecar) == (200, "degraded"))
        for path in good.iterdir():  # as when a shared file system catches up
            (late / path.name).write_bytes(path.read_bytes())
        wait_for(lambda: readiness(sidecar) == (200, "ready"))


def test_a_failed_load_is_reported_and_refreshing_goes_on(engine, tmp_path):
    index, reachable = engine.index(["Leather wallet"]), threading.Event()
    build(tmp_path, index, engine.url)

    def hold_builds_back(request):
        if "_settings/" in request.path and not reachable.is_set():
            return 503, {}, b""

    with (
        gateway(engine.url, hold_builds_back) as front,
        Sidecar(tmp_path, "--cluster", front.url, "--refresh-seconds", 0.2) as sidecar,
    ):
        sidecar.wait_until_ready()
        with store.publishing(tmp_path, index) as damaged:
            (damaged / "manifest.json").write_text("damaged")
        wait_for(lambda: readiness(sidecar) == (200, "degraded"))
        result = doctor(engine, sidecar, index)
        assert result.returncode == 1 and f"not using {damaged}" in result.stdout
        assert sidecar.suggestions(index, TYPO) == FIXED

        reachable.set()
        wait_for(lambda: readiness(sidecar) == (200, "ready"))
        engine.ok("POST", f"/{index}/_doc?refresh", {"title": "Copper kettle"})
        wait_for(lambda: sidecar.suggestions(index, match("copper ketle")) == ["copper kettle"])
        result = doctor(engine, sidecar, index)
        assert result.returncode == 0 and "ok   snapshot" in result.stdout, result.stdout
