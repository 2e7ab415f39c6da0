"""Indices that the first release attached through their default pipeline.

`installed-by-0.1.0.json` is a node's state before and after that release's `install`, which was run for
old-own, old-first and old-second, and with --template for old-logs-*, old-legacy-1 and old-filtered-*.
"""

import json
from pathlib import Path

import pytest
from servers import free_port, wait_for
from support import Engine, Sidecar, match, ndjson, run

from sidecar.cli.build import build
from sidecar.cli.install import install, uninstall

FROZEN = json.loads(Path(__file__).with_name("installed-by-0.1.0.json").read_text())
INDICES = [path[1:] for path in FROZEN["after"] if not path.startswith("/_")]
SETTING = "index.search.default_pipeline"
DOCS = [{"title": "Leather wallet", "tenant": "acme"}, {"title": "Merger timetable", "tenant": "zenith"}]


def fill(engine, index):
    engine.ok(
        "POST", f"/{index}/_bulk?refresh", ndjson(*(line for doc in DOCS for line in ({"index": {}}, doc)))
    )


@pytest.fixture
def engine(node):
    engine = Engine(node.url)
    for path, body in FROZEN["after"].items():
        engine.ok("PUT", path, body)
    for index in INDICES:
        fill(engine, index)
    yield engine
    uninstall(node.url, "old-*")
    for path in ["/old-*", *FROZEN["after"]]:
        engine.send("DELETE", path)


def state(engine):
    """In the form of the frozen file."""
    found = {
        f"/_search/pipeline/{name}": body for name, body in engine.ok("GET", "/_search/pipeline").items()
    }
    found |= {f"/_template/{name}": body for name, body in engine.ok("GET", "/_template").items()}
    for each in engine.ok("GET", "/_index_template")["index_templates"]:
        found[f"/_index_template/{each['name']}"] = each["index_template"]
    settings = engine.ok("GET", f"/old-*/_settings/{SETTING}?flat_settings")
    found |= {f"/{index}": settings.get(index, {"settings": {}}) for index in INDICES}
    return {path: body for path, body in found.items() if path in FROZEN["after"]}


def test_they_are_corrected_before_while_and_after_install_moves_them(node, engine, tmp_path):
    def assert_all_work(*indices):
        for index in indices:
            calls = sidecar.calls()
            assert engine.suggestions(index, match("leather walet")) == ["leather wallet"], index
            assert sidecar.calls() == calls + 1
            filtered = index.startswith(("old-first", "old-second", "old-filtered"))
            assert engine.suggestions(index, match("timetabel")) == ([] if filtered else ["timetable"]), index

    build(tmp_path, "old-*", node.url)
    with Sidecar(tmp_path, "--cluster", node.url, "--index", "old-*", grpc=node.sidecars[0]) as sidecar:
        sidecar.wait_until_ready()
        wait_for(lambda: engine.suggestions("old-own", match("walet")))
        assert state(engine) == FROZEN["after"]
        assert_all_work(*INDICES)
        doctor = run("doctor", "--cluster", node.url, "--index", "old-own", "--grpc", sidecar.grpc)
        assert doctor.returncode == 0 and "warn install" in doctor.stdout
        for index in INDICES:
            install(node.url, index)
            assert_all_work(*INDICES)
        assert state(engine) == FROZEN["before"]
        for index in (future := ["old-logs-2", "old-legacy-2", "old-filtered-2"]):
            fill(engine, index)
        assert_all_work(*future)


@pytest.mark.parametrize("names", [INDICES, ["old-*"]], ids=["one by one", "at once"])
def test_uninstall_leaves_what_was_there_before(engine, names):
    for name in names:
        uninstall(engine.url, name)
    assert state(engine) == FROZEN["before"]


def test_install_mends_a_backup_that_was_restored_without_its_pipeline(engine):
    engine.ok("DELETE", "/_search/pipeline/didyoumean")
    assert engine.send("GET", "/old-own/_search").status == 400
    nobody = f"127.0.0.1:{free_port()}"
    doctor = run("doctor", "--cluster", engine.url, "--index", "old-own", "--grpc", nobody, "--proxy", nobody)
    assert "fail install   searches fail" in doctor.stdout
    install(engine.url, "old-own")
    assert engine.send("GET", "/old-own/_search").status == 200


def test_a_filter_that_was_added_to_the_pipeline_stays(engine):
    path, only_acme = "/_search/pipeline/didyoumean", FROZEN["before"]["/_search/pipeline/old-shared"]
    added = {"request_processors": only_acme["request_processors"]}
    engine.ok("PUT", path, FROZEN["after"][path] | added)
    install(engine.url, "old-*")
    assert "response_processors" not in state(engine)[path]
    assert len(engine.ok("GET", "/old-own/_search")["hits"]["hits"]) == 1
