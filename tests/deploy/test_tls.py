"""Certificates and credentials on every link to the cluster and to the sidecar."""

import ssl
from types import SimpleNamespace

import grpc
import pytest
import servers
import trustme
import urllib3
from cryptography.hazmat.primitives import serialization
from servers import free_port, wait_for
from shop import FIXED, TYPO, open_shop
from support import Engine, Http, Sidecar, error_line, gateway, run

from sidecar.cli.install import install
from sidecar.client import Client, SidecarError, Tls

TOKEN = "a-token-for-this-test"


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    """One certificate, which serves for every end."""
    folder, authority = tmp_path_factory.mktemp("pem"), trustme.CA()
    leaf = authority.issue_cert("127.0.0.1")
    key = serialization.load_pem_private_key(leaf.private_key_pem.bytes(), None).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    contents = {"ca": authority.cert_pem.bytes(), "cert": leaf.cert_chain_pems[0].bytes(), "key": key}
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    paths = {name: folder / name for name in contents}
    return SimpleNamespace(**paths, contents=contents, tls=Tls(**paths))


@pytest.fixture(scope="module")
def linked(pem, tmp_path_factory):
    """The sidecar listens beyond loopback, so that it asks for the token."""
    port, names = free_port(), {"ca": "ca", "certificate": "cert", "key": "key"}
    settings = {f"didyoumean.tls.{key}": name for key, name in names.items()} | {"didyoumean.deadline": "30s"}
    with (
        servers.opensearch(
            sidecars=[f"127.0.0.1:{port}"], settings=settings, files=pem.contents, token=TOKEN, brief=True
        ) as node,
        gateway(node.url, tls=pem.tls.server()) as front,
    ):
        index = open_shop(engine := Engine(node.url))
        cluster = ["--cluster", front.url, "--index", index, "--api-key", "id:secret", "--cluster-ca", pem.ca]
        cluster += ["--cluster-cert", pem.cert, "--cluster-key", pem.key]
        options = ["--tls-cert", pem.cert, "--tls-key", pem.key, "--tls-client-ca", pem.ca, "--token", TOKEN]
        options += ["--proxy-cert", pem.cert, "--proxy-key", pem.key]
        data = tmp_path_factory.mktemp("data")
        with Sidecar(data, *cluster, *options, grpc=f"0.0.0.0:{port}", tls=pem.tls.client()) as sidecar:
            install(node.url, index)
            sidecar.wait_until_ready()
            yield SimpleNamespace(engine=engine, index=index, sidecar=sidecar, front=front, cluster=cluster)
            assert TOKEN not in sidecar.log and "secret" not in sidecar.log


def test_the_plugin_and_the_proxy_work_over_mutual_tls(linked):
    for hook in (linked.engine, linked.sidecar):
        wait_for(lambda hook=hook: hook.suggestions(linked.index, TYPO["query"]) == FIXED, 30)


def test_the_api_key_is_for_the_sidecars_own_requests(linked):
    linked.sidecar.suggestions(linked.index, TYPO["query"])
    for part, expected in [("scroll", "ApiKey aWQ6c2VjcmV0"), ("_msearch", None)]:
        assert {each.headers["Authorization"] for each in linked.front.seen if part in each.path} == {
            expected
        }


def test_the_client_needs_the_token_and_a_certificate(linked, pem):
    def correct(**options):
        with Client(linked.sidecar.grpc, timeout=30, **options) as client:
            return [each.text for each in client.correct(linked.index, "leather walet")]

    assert correct(token=TOKEN, tls=pem.tls) == FIXED
    for options, code in [
        ({"token": "wrong", "tls": pem.tls}, grpc.StatusCode.UNAUTHENTICATED),
        ({"token": TOKEN, "tls": Tls(pem.ca)}, grpc.StatusCode.UNAVAILABLE),
    ]:
        with pytest.raises(SidecarError) as raised:
            correct(**options)
        assert raised.value.code is code
    with pytest.raises(urllib3.exceptions.HTTPError):
        Http(linked.sidecar.url, ssl.create_default_context(cafile=pem.ca)).send("GET", "/")


def test_doctor_takes_the_same_files(linked, pem):
    options = ["--sidecar-ca", pem.ca, "--sidecar-cert", pem.cert, "--sidecar-key", pem.key, "--token", TOKEN]
    places = ["--grpc", linked.sidecar.grpc, "--proxy", linked.sidecar.url]
    result = run("doctor", *linked.cluster, *options, *places)
    assert result.returncode == 0, result.stdout


def test_an_unknown_authority_and_a_bad_file_are_named(linked, pem, tmp_path):
    build = ["build", "--data", tmp_path, "--index", linked.index, "--cluster", linked.front.url]
    assert "--cluster-ca" in error_line(run(*build))
    assert f"cannot use {pem.key} as a CA" in error_line(run(*build, "--cluster-ca", pem.key))
