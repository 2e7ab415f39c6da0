"""`install`, `uninstall`, `doctor` and `plugin build` against a real node. No sidecar runs."""

import json
from uuid import uuid4

import pytest
from servers import free_port
from support import error_line, gateway, run

from sidecar.cli.install import install, uninstall
from sidecar.errors import UserError


@pytest.fixture(autouse=True)
def nothing_installed(engine):
    """Other tests share the node, and leave their patterns behind."""
    uninstall(engine.url, "*")


def installed(engine):
    templates = engine.ok("GET", "/_component_template")["component_templates"]
    return sorted(each["component_template"]["_meta"]["didyoumean_pattern"] for each in templates)


def test_install_and_uninstall_can_be_tried_and_repeated_and_touch_no_index(engine):
    index = engine.index(["oak desk"])
    place, settings = ["--cluster", engine.url, "--index", index], engine.ok("GET", f"/{index}")
    assert f"Would correct searches on {index}" in run("install", *place, "--dry-run").stdout
    assert installed(engine) == []
    assert json.loads(run("install", *place, "--json").stdout)["changes"]
    install(engine.url, index)
    uninstall(engine.url, index, dry_run=True)
    assert (installed(engine), engine.ok("GET", f"/{index}")) == ([index], settings)
    assert engine.ok("GET", f"/{index}/_search?q=walet")["hits"]["hits"] == []
    uninstall(engine.url, index)
    assert run("uninstall", *place).stdout.startswith("Nothing to change.")
    assert installed(engine) == []


def test_a_name_that_matches_no_index_takes_the_template_option(engine):
    names = f"{engine.index([])}, {(future := uuid4().hex)}-*"
    with pytest.raises(UserError, match=f"no index matches {future}"):
        install(engine.url, names)
    install(engine.url, names, template=True)
    assert installed(engine) == sorted(names.split(", "))


@pytest.mark.parametrize("name", ["", "a,,b", "_search", "a*,-ab", "<logs-{now/d}>", "remote:logs"])
def test_what_is_no_name_pattern_is_refused(engine, name):
    with pytest.raises(UserError, match="is not an index, an alias or a pattern"):
        install(engine.url, name, template=True)


def test_uninstall_takes_any_name_of_the_indices_and_says_what_still_covers_them(engine, capsys):
    index, other = engine.index([]), engine.index([])
    alone, shared = engine.alias(index, "alone"), engine.alias(index, "shared")
    engine.ok("PUT", f"/{other}/_alias/{shared}")
    install(engine.url, f"{alone},{shared}")
    uninstall(engine.url, index)
    assert installed(engine) == [shared]
    assert f"still corrected, because of {shared}" in capsys.readouterr().out


def pretending(path, reply):
    def answer(request):
        if request.path == path:
            return 200, {"Content-Type": "application/json"}, json.dumps(reply).encode()

    return answer


def nodes(**plugins):
    listed = {name: {"name": name, "plugins": each} for name, each in plugins.items()}
    return {"_nodes": {"failed": 0}, "nodes": listed}


def test_a_node_without_the_plugin_is_named_and_one_with_an_earlier_plugin_is_refused(engine):
    [node], index = engine.ok("GET", "/_nodes/plugins")["nodes"].values(), engine.index([])
    earlier = [{"name": "didyoumean", "description": "Adds suggestions"}]
    with gateway(engine.url, pretending("/_nodes/plugins", nodes(new=node["plugins"], old=earlier))) as front:
        assert "on old (old) is from an earlier" in error_line(
            run("install", "--cluster", front.url, "--index", index)
        )
    with gateway(engine.url, pretending("/_nodes/plugins", nodes(has=node["plugins"], lacks=[]))) as front:
        assert (
            "sent to lacks (lacks) go uncorrected"
            in run("install", "--cluster", front.url, "--index", index).stdout
        )


@pytest.mark.parametrize(
    ("path", "reply", "cause"),
    [
        ("/", {"version": {"number": "8.17.0"}}, "Elasticsearch 8.17.0"),
        ("/", {"version": {"number": "2.19.1", "distribution": "opensearch"}}, "OpenSearch 2.19.1"),
        ("/_nodes/plugins", nodes(lacks=[]), "missing on lacks"),
    ],
)
def test_where_the_plugin_cannot_run_install_points_to_the_proxy_and_doctor_works(engine, path, reply, cause):
    nobody = f"127.0.0.1:{free_port()}"
    with gateway(engine.url, pretending(path, reply)) as front:
        place = ["--cluster", front.url, "--index", engine.index(["oak desk"])]
        line = error_line(run("install", *place))
        assert cause in line and "the proxy" in line
        assert {each.method for each in front.seen} == {"GET"}
        doctor = run("doctor", *place, "--grpc", nobody, "--proxy", nobody)
    assert doctor.returncode == 1
    assert doctor.stdout.startswith("ok   cluster") and "start `didyoumean serve`" in doctor.stdout


def test_a_star_leaves_out_names_that_start_with_a_dot(engine):
    name, nobody = engine.index(["oak desk"]), f"127.0.0.1:{free_port()}"
    engine.ok("PUT", f"/.{name}")
    engine.created.append(f".{name}")
    install(engine.url, f"*{name}")
    for asked, finding in [(f"*{name}", "ok   install"), (f".{name}", "warn install")]:
        place = ["--cluster", engine.url, "--index", asked, "--grpc", nobody, "--proxy", nobody]
        assert finding in run("doctor", *place).stdout


def test_doctor_names_an_index_that_a_reindex_left_out(engine, capsys):
    old, new, nobody = engine.index(["oak desk"]), engine.index(["oak desk"]), f"127.0.0.1:{free_port()}"
    alias = engine.alias(old, "live")
    install(engine.url, old)
    assert f"install for an alias too: {alias}" in capsys.readouterr().out
    engine.ok("PUT", f"/{new}/_alias/{alias}")
    doctor = ["doctor", "--cluster", engine.url, "--index", alias, "--grpc", nobody, "--proxy", nobody]
    assert f"fail install   it is not installed for {new}" in run(*doctor).stdout
    # Someone who names the proxy and has installed nothing may not want the plugin.
    engine.ok("DELETE", f"/{old}/_alias/{alias}")
    assert f"warn install   it is not installed for {new}" in run(*doctor).stdout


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
