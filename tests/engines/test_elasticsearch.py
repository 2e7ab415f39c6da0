"""Elasticsearch's security and its official client: API keys, and document- and field-level security."""

import elasticsearch
import pytest
import urllib3
from other_engines import elasticsearch as server
from secured import PASSWORD
from shop import FIXED, HIDDEN_WORDS, TYPO, open_shop
from support import Engine, Sidecar, error_line, match, offered, run

from sidecar.client import Client

SIDECAR_RIGHTS = ["read", "view_index_metadata"]
"""As in docs/cluster.md."""


@pytest.fixture(scope="module")
def admin():
    # Document-level security is a paid feature, which a new node may try.
    with server(PASSWORD, {"xpack.license.self_generated.type": "trial"}) as url:
        yield Engine(url, headers=urllib3.make_headers(basic_auth=f"elastic:{PASSWORD}"))


@pytest.fixture(scope="module")
def shop(admin):
    return open_shop(admin)


def api_key(admin, index, privileges=("read",), **limits):
    role = {"indices": [{"names": [index], "privileges": privileges, **limits}]}
    return admin.ok("POST", "/_security/api_key", {"name": "test", "role_descriptors": {"role": role}})


@pytest.fixture(scope="module")
def served(admin, shop, tmp_path_factory):
    key = api_key(admin, shop, SIDECAR_RIGHTS)
    options = ["--cluster", admin.url, "--index", shop, "--api-key", f"{key['id']}:{key['api_key']}"]
    with Sidecar(tmp_path_factory.mktemp("data"), *options) as sidecar:
        sidecar.wait_until_ready()
        yield sidecar
        assert "cannot" not in sidecar.log


@pytest.fixture(params=["proxy", "wrapped"])
def client(request, admin, served):
    """With no credentials yet."""
    if request.param == "proxy":
        yield elasticsearch.Elasticsearch(served.url)
    else:
        with Client(served.grpc) as sidecar:
            yield sidecar.wrap(elasticsearch.Elasticsearch(admin.url), deadline=30)


def test_a_caller_needs_only_the_right_to_read(admin, client, shop):
    reader = client.options(api_key=api_key(admin, shop)["encoded"])
    assert offered(reader.search(index=shop, **TYPO)) == FIXED
    pit = reader.open_point_in_time(index=shop, keep_alive="1m")["id"]
    assert offered(reader.search(pit={"id": pit}, **TYPO)) == FIXED
    with pytest.raises(elasticsearch.AuthenticationException):
        client.search(index=shop, **TYPO)


def test_document_level_security(admin, client, shop):
    acme, zenith = (
        client.options(api_key=api_key(admin, shop, query={"term": {"tenant": name}})["encoded"])
        for name in ("acme", "zenith")
    )
    for query, word in HIDDEN_WORDS:
        assert word in " ".join(offered(zenith.search(index=shop, query=query))).lower()
        assert word not in " ".join(offered(acme.search(index=shop, query=query))).lower()


def test_a_retriever_is_corrected_under_its_own_filter(admin, client, shop):
    reader = client.options(api_key=api_key(admin, shop)["encoded"])
    for tenant, expected in [("zenith", ["timetable"]), ("acme", [])]:
        retriever = {"standard": {"query": match("timetabel"), "filter": {"term": {"tenant": tenant}}}}
        assert offered(reader.search(index=shop, retriever=retriever)) == expected


def test_field_level_security(admin, client, shop):
    query = {"multi_match": {"query": "timetabel", "fields": ["*"]}}
    for grant, expected in [("title", ["timetable"]), ("tenant", [])]:
        key = api_key(admin, shop, field_security={"grant": [grant]})["encoded"]
        assert offered(client.options(api_key=key).search(index=shop, query=query)) == expected


def test_checks_run_as_the_user_that_a_caller_acts_for(admin, client, shop):
    role = {"indices": [{"names": [shop], "privileges": ["read"], "query": {"term": {"tenant": "acme"}}}]}
    admin.ok("PUT", "/_security/role/acme", role)
    admin.ok("PUT", "/_security/user/clerk", {"password": PASSWORD, "roles": ["acme"]})
    itself = client.options(basic_auth=("elastic", PASSWORD))
    clerk = itself.options(headers={"es-security-runas-user": "clerk"})
    assert offered(itself.search(index=shop, query=match("timetabel"))) == ["timetable"]
    assert offered(clerk.search(index=shop, query=match("timetabel"))) == []
    assert offered(clerk.search(index=shop, **TYPO)) == FIXED


def test_a_build_with_too_few_rights_says_so(admin, shop, tmp_path):
    build = ["build", "--data", tmp_path, "--cluster", admin.url, "--index", shop]
    assert "(401)" in error_line(run(*build))
    assert "(403)" in error_line(run(*build, "--api-key", api_key(admin, shop)["encoded"]))
