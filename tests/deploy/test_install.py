"""`install`, `uninstall`, `doctor` and `plugin build` against a real node. No sidecar runs."""

import json
from uuid import uuid4

import pytest
from servers import free_port
from support import error_line, gateway, run

from sidecar.cli.install import install, uninstall
from sidecar.errors import UserError

SETTING = "index.search.default_pipeline"
FILTER = {"filter_query": {"query": {"term": {"title": "oak"}}}}
RENAME = {"rename_field": {"field": "title", "target_field": "name"}}


@pytest.fixture(autouse=True)
def nothing_installed(engine):
    """Other tests share the node, and leave the pipeline behind."""
    uninstall(engine.url, "*")


def state(engine):
    """All that `install` may touch."""
    return [
        engine.send("GET", path).json()
        for path in ("/_search/pipeline", f"/_all/_settings/{SETTING}", "/_index_template", "/_template")
    ]


def pipeline_of(engine, index):
    return engine.ok("GET", f"/{index}/_settings?flat_settings")[index]["settings"].get(SETTING)


def test_install_and_uninstall_can_be_tried_and_repeated(engine):
    index = engine.index(["oak desk"])
    place, before = ["--cluster", engine.url, "--index", index], state(engine)
    assert "Would make didyoumean the default pipeline" in run("install", *place, "--dry-run").stdout
    assert state(engine) == before
    assert json.loads(run("install", *place, "--json").stdout)["changes"]
    attached = state(engine)
    assert pipeline_of(engine, index) == "didyoumean"
    install(engine.url, index)
    uninstall(engine.url, index, dry_run=True)
    assert state(engine) == attached
    assert engine.ok("GET", f"/{index}/_search?q=walet")["hits"]["hits"] == []
    uninstall(engine.url, index)
    assert run("uninstall", *place).stdout.startswith("Nothing to change.")
    assert state(engine) == before


def test_a_shared_pipeline_keeps_its_processors_and_is_restored_by_its_last_user(engine):
    name, own = uuid4().hex, {"request_processors": [FILTER], "response_processors": [RENAME]}
    engine.ok("PUT", f"/_search/pipeline/{name}", own)
    first, second = (engine.index(["oak desk", "pine desk"], settings={SETTING: name}) for _ in range(2))
    before = state(engine)
    for index in (first, second):
        install(engine.url, index)
    uninstall(engine.url, first)
    [hook, rename] = engine.ok("GET", f"/_search/pipeline/{name}")[name]["response_processors"]
    assert (list(hook), rename) == (["didyoumean"], RENAME)
    assert [hit["_source"] for hit in engine.ok("GET", f"/{second}/_search")["hits"]["hits"]] == [
        {"name": "oak desk"}
    ]
    uninstall(engine.url, second)
    assert state(engine) == before


def test_it_refuses_to_drop_the_filter_of_indices_that_are_searched_together(engine):
    engine.ok("PUT", f"/_search/pipeline/{(name := uuid4().hex)}", {"request_processors": [FILTER]})
    bare, filtered = engine.index([]), engine.index([], settings={SETTING: name})
    engine.ok("PUT", f"/{bare},{filtered}/_alias/{name}")
    before = state(engine)
    with pytest.raises(UserError, match="searched together"):
        install(engine.url, bare)
    assert state(engine) == before


@pytest.mark.parametrize("kind", ["_index_template", "_template"])
def test_a_template_covers_future_indices(engine, kind):
    name = uuid4().hex
    with pytest.raises(UserError, match="no index template matches"):
        install(engine.url, f"{name}-*", template=True)
    settings = {"settings": {"number_of_replicas": 0}}
    body = settings if kind == "_template" else {"template": settings}
    engine.ok("PUT", f"/{kind}/{name}", {"index_patterns": [f"{name}-*"], **body})
    before = state(engine)
    install(engine.url, f"{name}-*", template=True)
    engine.ok("PUT", f"/{name}-1")
    engine.created.append(f"{name}-1")
    assert pipeline_of(engine, f"{name}-1") == "didyoumean"
    uninstall(engine.url, f"{name}-*")
    assert state(engine) == before


NODES = {"a": {"name": "has", "plugins": [{"name": "didyoumean"}]}, "b": {"name": "lacks", "plugins": []}}


@pytest.mark.parametrize(
    ("path", "reply", "cause"),
    [
        ("/", {"version": {"number": "8.17.0"}}, "Elasticsearch 8.17.0"),
        ("/", {"version": {"number": "2.19.1", "distribution": "opensearch"}}, "OpenSearch 2.19.1"),
        ("/_nodes/plugins", {"_nodes": {"failed": 0}, "nodes": NODES}, "missing on lacks"),
    ],
)
def test_where_the_plugin_cannot_run_install_points_to_the_proxy_and_doctor_works(engine, path, reply, cause):
    def pretend(request):
        if request.path == path:
            return 200, {"Content-Type": "application/json"}, json.dumps(reply).encode()

    nobody = f"127.0.0.1:{free_port()}"
    with gateway(engine.url, pretend) as front:
        place = ["--cluster", front.url, "--index", engine.index(["oak desk"])]
        line = error_line(run("install", *place))
        assert cause in line and "the proxy" in line
        assert {each.method for each in front.seen} == {"GET"}
        doctor = run("doctor", *place, "--grpc", nobody, "--proxy", nobody)
    assert doctor.returncode == 1
    assert doctor.stdout.startswith("ok   cluster") and "start `didyoumean serve`" in doctor.stdout


def test_doctor_names_an_index_that_lost_the_pipeline(engine):
    old, new, nobody = engine.index(["oak desk"]), engine.index(["oak desk"]), f"127.0.0.1:{free_port()}"
    install(engine.url, alias := engine.alias(old, "live"))
    engine.ok("PUT", f"/{new}/_alias/{alias}")
    result = run("doctor", "--cluster", engine.url, "--index", alias, "--grpc", nobody, "--proxy", nobody)
    assert f"fail pipeline  the processor is not attached to {new}" in result.stdout


@pytest.mark.parametrize(
    ("jar", "cause"),
    [
        ("other.jar", "not a node's home"),
        ("opensearch-2.19.1.jar", "needs OpenSearch 3"),
        ("elasticsearch-8.17.0.jar", "the proxy"),
        ("opensearch-3.0.0.jar", "transport-grpc"),
    ],
)
def test_plugin_build_explains_a_home_that_it_cannot_use(tmp_path, jar, cause):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / jar).touch()
    assert cause in error_line(run("plugin", "build", "--opensearch-home", tmp_path, "--out", tmp_path / "z"))
