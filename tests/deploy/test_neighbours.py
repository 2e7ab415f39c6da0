"""The plugin beside OpenSearch's gRPC API, User Behavior Insights, DNS and backups."""

import os
import signal
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from uuid import uuid4

import grpc
import pytest
import servers
from opensearch.protobufs.schemas import common_pb2 as api
from opensearch.protobufs.services.search_service_pb2_grpc import SearchServiceStub
from servers import free_port, wait_for
from shop import FIXED, PINNED, TYPO, open_shop, pin
from support import Engine, Sidecar, offered

from sidecar.cli.build import build
from sidecar.cli.install import install

NAME = "all_sidecars.test"
DESCRIPTOR = (
    "name=ubi\ndescription=\nclassname=ubi.UbiPlugin\nversion=1\nopensearch.version=3.5.0\njava.version=21"
)


def ubi_plugin(folder):
    prefix, classes, plugin = servers.installed(), folder / "classes", folder / "ubi"
    jdk, source = prefix / "lib/jvm/bin", Path(__file__).parent / "ubi/UbiPlugin.java"
    libraries = prefix / "libexec/opensearch/lib/*"
    subprocess.run([jdk / "javac", "-proc:none", "-cp", libraries, "-d", classes, source], check=True)
    plugin.mkdir()
    subprocess.run([jdk / "jar", "cf", plugin / "ubi.jar", "-C", classes, "."], check=True)
    (plugin / "plugin-descriptor.properties").write_text(DESCRIPTOR)
    return plugin


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The JVM looks names up in a hosts file, and does not cache them."""
    data, port, grpc_port = tmp_path_factory.mktemp("data"), free_port(), free_port()
    with TemporaryDirectory() as backups:
        Path(backups).chmod(0o777)
        with servers.opensearch(
            sidecars=[f"{NAME}:{port}"],
            settings={
                "didyoumean.deadline": "3s",
                "didyoumean.connections": 1,
                "aux.transport.types": "transport-grpc",
                "aux.transport.transport-grpc.port": grpc_port,
                "path.repo": backups,
            },
            files={"hosts": f"127.0.0.1 localhost {os.uname().nodename} {NAME}\n".encode()},
            java_options="-Djdk.net.hosts.file=config/hosts -Dopensearch.networkaddress.cache.ttl=0",
            plugins=[ubi_plugin(tmp_path_factory.mktemp("ubi"))],
            brief=True,
        ) as node:
            index = open_shop(engine := Engine(node.url))
            build(data, index, node.url)
            pin(data)
            install(node.url, index)
            options = data, "--cluster", node.url, "--mode=replace"
            with Sidecar(*options, grpc=f"127.0.0.1:{port}") as sidecar:
                sidecar.wait_until_ready()
                wait_for(lambda: engine.suggestions(index, TYPO["query"]))
                yield SimpleNamespace(
                    node=node,
                    engine=engine,
                    index=index,
                    sidecar=sidecar,
                    options=options,
                    grpc=f"127.0.0.1:{grpc_port}",
                    backups=backups,
                )


@pytest.mark.parametrize("pipeline", [None, "with-the-processor"])
@pytest.mark.parametrize(("text", "hits"), [("walet", 0), ("billfold", 0), ("wallet", 1)])
def test_a_search_over_the_engines_grpc_api_is_left_alone(site, pipeline, text, hits):
    site.engine.ok(
        "PUT", "/_search/pipeline/with-the-processor", {"response_processors": [{"didyoumean": {}}]}
    )
    site.engine.ok("PUT", f"/{site.index}/_settings", {"index.search.default_pipeline": pipeline})
    query = api.QueryContainer(match=api.MatchQuery(field="title", query=api.FieldValue(string=text)))
    request = api.SearchRequest(index=[site.index], search_request_body=api.SearchRequestBody(query=query))
    with grpc.insecure_channel(site.grpc) as channel:
        assert len(SearchServiceStub(channel).Search(request, timeout=30).hits.hits) == hits
    site.engine.ok("PUT", f"/{site.index}/_settings", {"index.search.default_pipeline": None})


@pytest.mark.parametrize("hook", ["engine", "sidecar"])
@pytest.mark.parametrize(
    ("body", "fix"), [({"query": {"match_phrase": {"title": "篮牙耳机"}}}, "蓝牙耳机"), (PINNED, "wallet")]
)
def test_a_search_tagged_for_ubi_is_corrected_logged_once_and_keeps_its_id(site, hook, body, fix):
    tag = {"query_id": uuid4().hex, "user_query": "as typed"}
    reply = getattr(site, hook).ok("POST", f"/{site.index}/_search", {**body, "ext": {"ubi": tag}})
    assert (offered(reply), reply["ext"]) == ([fix], {"ubi": {"query_id": tag["query_id"]}})
    assert body is not PINNED or len(reply["hits"]["hits"]) == 1
    assert (site.node.home / "output.log").read_text().count(f"UBI logged {tag['query_id']}") == 1


def test_of_one_names_sidecars_a_new_one_is_found_and_a_frozen_one_is_skipped(site):
    def corrected():
        return site.engine.suggestions(site.index, TYPO["query"]) == FIXED

    def goes_to(sidecar):
        calls = sidecar.calls()
        return all(corrected() for _ in range(5)) and sidecar.calls() == calls + 5

    def name_stands_for(*addresses):
        (site.node.home / "config/hosts").write_text("".join(f"{each} {NAME}\n" for each in addresses))

    with Sidecar(*site.options, grpc=f"127.0.0.2:{site.sidecar.ports['grpc']}") as new:
        new.wait_until_ready()
        name_stands_for("127.0.0.1", "127.0.0.2")
        os.kill(frozen := site.sidecar.pid("corrector 1"), signal.SIGSTOP)
        try:
            wait_for(corrected, 30)
            assert all(corrected() for _ in range(10))
        finally:
            os.kill(frozen, signal.SIGCONT)
        for address, sidecar in [("127.0.0.2", new), ("127.0.0.1", site.sidecar)]:
            name_stands_for(address)
            wait_for(partial(goes_to, sidecar), 30)


def test_a_backup_restored_where_there_is_no_plugin_can_be_searched(site):
    repository = {"type": "fs", "settings": {"location": site.backups}}
    site.engine.ok("PUT", "/_snapshot/backups", repository)
    site.engine.send("DELETE", "/_search/pipeline/with-the-processor")
    site.engine.ok("PUT", "/_snapshot/backups/all?wait_for_completion=true")
    with servers.opensearch(settings={"path.repo": site.backups}, brief=True) as node:
        bare = Engine(node.url)
        bare.ok("PUT", "/_snapshot/backups", repository)
        bare.ok(
            "POST", "/_snapshot/backups/all/_restore?wait_for_completion=true", {"include_global_state": True}
        )
        assert bare.ok("GET", "/_component_template") == site.engine.ok("GET", "/_component_template")
        assert bare.suggestions(site.index, TYPO["query"]) == []
        assert len(bare.ok("GET", f"/{site.index}/_search?q=wallet")["hits"]["hits"]) == 1
