"""SigV4: the sidecar signs for itself, the proxy forwards what is signed, and a wrapped client corrects."""

import asyncio
import email.message
import json
from types import SimpleNamespace

import pytest
from amazon import REGION, SECRETS, SESSION_TOKEN, amazon, made_up_credentials, signature
from botocore.auth import SigV4QueryAuth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from opensearchpy import (
    AsyncHttpConnection,
    AsyncOpenSearch,
    AuthorizationException,
    AWSV4SignerAsyncAuth,
    OpenSearch,
    RequestsAWSV4SignerAuth,
    RequestsHttpConnection,
    Urllib3AWSV4SignerAuth,
    helpers,
)
from shop import FIXED, RIGHT, TYPO, open_shop
from support import Sidecar, error_line, match, offered, run

from sidecar.client import Client

APP = Credentials("APPKEY", SECRETS["APPKEY"], SESSION_TOKEN)
SIGNERS = {
    "urllib3": {"http_auth": Urllib3AWSV4SignerAuth(APP, REGION)},
    "gzip": {"http_auth": Urllib3AWSV4SignerAuth(APP, REGION), "http_compress": True},
    "requests": {
        "http_auth": RequestsAWSV4SignerAuth(APP, REGION),
        "connection_class": RequestsHttpConnection,
    },
}


@pytest.fixture(scope="module", autouse=True)
def _credentials():
    with made_up_credentials():
        yield


@pytest.fixture(scope="module")
def shop(engine):
    return open_shop(engine)


@pytest.fixture(scope="module")
def domain(engine):
    with amazon(engine) as front:
        yield front


@pytest.fixture(scope="module")
def served(_credentials, domain, shop, tmp_path_factory):
    options = ["--cluster", domain.url, "--aws-region", REGION, "--index", shop]
    with Sidecar(tmp_path_factory.mktemp("data"), *options) as sidecar:
        sidecar.wait_until_ready()
        assert {each.signer for each in domain.seen if each.path.startswith(f"/{shop}")} == {"SIDECARKEY"}
        yield sidecar
        assert "cannot" not in sidecar.log and SESSION_TOKEN not in sidecar.log


def searches(domain):
    return [each for each in domain.seen if "search" in each.path]


@pytest.mark.parametrize("signer", SIGNERS)
def test_a_signed_request_passes_the_proxy_intact(engine, domain, served, shop, signer):
    client, index = OpenSearch(served.url, **SIGNERS[signer]), engine.index([])
    docs = ({"_index": index, "title": f"{i} " + "word " * 200} for i in range(1500))
    assert helpers.bulk(client, docs, chunk_size=1500, refresh=True) == (1500, [])
    client.index(index=index, id="a/b 蓝+牙", body={"title": "x"})
    assert client.exists(index=index, id="a/b 蓝+牙")
    assert client.search(index=f"{shop}*", q="title:蓝牙耳机")["hits"]["hits"]
    domain.seen.clear()
    assert "suggest" not in client.search(index=shop, body=TYPO)
    assert [each.signer for each in searches(domain)] == ["APPKEY"]


def test_a_presigned_url_passes_the_proxy(served, shop):
    request = AWSRequest("GET", f"{served.url}/{shop}/_search?q=wallet")
    SigV4QueryAuth(APP, "es", REGION).add_auth(request)
    assert served.ok("GET", request.url.removeprefix(served.url))["hits"]["hits"]


@pytest.mark.parametrize(
    "extra", [{"connection": "keep-alive"}, {"transfer-encoding": "chunked"}, {"te": "trailers"}], ids=str
)
def test_a_signed_header_of_one_hop_is_kept(served, shop, extra):
    """Signers differ in which of these they leave out."""
    body, date, scope = json.dumps(RIGHT).encode(), "20270101T000000Z", f"20270101/{REGION}/es/aws4_request"
    headers, message = {"host": "search.example", "x-amz-date": date, **extra}, email.message.Message()
    for name, value in headers.items():
        message[name] = value
    request = SimpleNamespace(method="POST", path=f"/{shop}/_search", headers=message, body=body)
    names = ";".join(sorted(headers))
    signed, _ = signature(request, f"APPKEY/{scope}", names, date)
    headers["authorization"] = (
        f"AWS4-HMAC-SHA256 Credential=APPKEY/{scope}, SignedHeaders={names}, Signature={signed}"
    )
    assert served.ok("POST", request.path, body, headers)["hits"]["hits"]
    assert served.send("POST", request.path, body + b" ", headers).status == 403


def test_the_proxy_never_signs_for_a_caller(served, shop):
    with pytest.raises(AuthorizationException, match="anonymous"):
        OpenSearch(served.url).search(index=shop, body=RIGHT)


@pytest.mark.parametrize("signer", SIGNERS)
def test_a_wrapped_client_signs_its_checks(engine, domain, served, shop, signer):
    acme, zenith = (
        engine.alias(shop, name, filter={"term": {"tenant": name}}) for name in ("acme", "zenith")
    )
    with Client(served.grpc) as sidecar:
        client = sidecar.wrap(OpenSearch(domain.url, **SIGNERS[signer]), deadline=30)
        domain.seen.clear()
        assert offered(client.search(index=shop, body=TYPO)) == FIXED
        assert [each.signer for each in searches(domain)] == ["APPKEY", "APPKEY"]
        # The sidecar finds the snapshot behind an alias by a signed request of its own.
        assert offered(client.search(index=zenith, body={"query": match("timetabel")})) == ["timetable"]
        assert offered(client.search(index=acme, body={"query": match("timetabel")})) == []


def test_a_wrapped_async_client_signs_its_checks(domain, served, shop):
    async def search(sidecar):
        options = {"http_auth": AWSV4SignerAsyncAuth(APP, REGION), "connection_class": AsyncHttpConnection}
        async with sidecar.wrap(AsyncOpenSearch(domain.url, **options), deadline=30) as client:
            return await client.search(index=shop, body=TYPO)

    with Client(served.grpc) as sidecar:
        assert offered(asyncio.run(search(sidecar))) == FIXED


def test_doctor_sends_its_typo_through_a_wrapped_client(domain, served, shop):
    place = ["--cluster", domain.url, "--aws-region", REGION, "--index", shop, "--grpc", served.grpc]
    doctor = run("doctor", *place, "--proxy", served.url, "--query", json.dumps(RIGHT))
    assert doctor.returncode == 0 and "through a wrapped client" in doctor.stdout, doctor.stdout


@pytest.mark.parametrize(
    ("options", "unset", "message"),
    [
        (
            [],
            [],
            "anonymous is not authorized to perform: es:ESHttpGET): on Amazon OpenSearch Service, give --aws",
        ),
        (["--aws-region", "us-east-1"], [], "The signature does not match): check --aws-region"),
        (["--aws-region", "Ireland"], [], "such as us-east-1"),
        (["--aws-region", REGION, "--api-key", "a:b"], [], "give no --api-key"),
        (["--aws-region", REGION], ["AWS_SECRET_ACCESS_KEY"], "cannot get AWS credentials"),
        (["--aws-region", REGION], ["AWS_ACCESS_KEY_ID"], "found no AWS credentials"),
    ],
)
def test_a_refusal_names_its_cause(domain, shop, tmp_path, monkeypatch, options, unset, message):
    for name in unset:
        monkeypatch.delenv(name)
    line = error_line(run("build", "--data", tmp_path, "--cluster", domain.url, "--index", shop, *options))
    assert message in line and SESSION_TOKEN not in line
