from base64 import b64encode

import pytest
from servers import free_port
from support import gateway

from sidecar.engine import scan as scanning
from sidecar.engine.cluster import Cluster
from sidecar.errors import UserError

TEXT = {"type": "text"}


def scan(url, *arguments):
    return scanning.scan(Cluster.parse(url), *arguments)


@pytest.fixture(scope="module")
def shop(engine):
    properties = {
        "title": {**TEXT, "fields": {"en": {**TEXT, "analyzer": "english"}}},
        "name": {"type": "alias", "path": "title"},
        "brand": {"type": "keyword", "fields": {"text": TEXT}},
        "colour": {"type": "keyword", "copy_to": "all"},
        "all": TEXT,
        "tenant": {"type": "keyword"},
        "maker": {"properties": {"city": TEXT, "id": {"type": "long"}}},
        "reviews": {"type": "nested", "properties": {"body": TEXT}},
    }
    doc = {
        "title": ["Wallet", None, 501],
        "brand": "Acme",
        "colour": "teal",
        "tenant": "t1",
        "maker.city": "Kyoto",
        "maker": {"id": 7},
        "reviews": [{"body": "good"}, {"body": "bad"}],
    }
    return engine.index([doc], properties)


@pytest.mark.parametrize(
    ("fields", "texts"),
    [
        ([], {"Wallet", "501", "Acme", "teal", "Kyoto", "good", "bad"}),
        (["title.en"], {"Wallet", "501"}),
        (["name"], {"Wallet", "501"}),
        (["all"], {"teal"}),
        (["tenant", "maker"], {"t1", "Kyoto"}),
        (["rev*"], {"good", "bad"}),
    ],
)
def test_fields(engine, shop, fields, texts):
    [found] = scan(engine.url, shop, fields)
    assert sorted(found) == sorted(texts)


def test_every_page_of_every_shard(engine):
    titles = [f"title {i}" for i in range(4500)]
    index = engine.index(titles, settings={"number_of_shards": 2})
    assert sorted(text for [text] in scan(engine.url, index[:-1] + "*")) == sorted(titles)


def test_a_filtered_alias_gives_its_own_documents(engine):
    alias = engine.alias(engine.index(["oak", "elm"]), "oak", filter={"term": {"title": "oak"}})
    assert list(scan(engine.url, alias)) == [["oak"]]


@pytest.mark.parametrize(
    ("index", "fields", "message"),
    [
        ("absent", [], "no index or alias named absent"),
        ("absent*", [], "no index matches"),
        ("", ["x"], "no field"),
    ],
)
def test_missing_things(engine, shop, index, fields, message):
    with pytest.raises(UserError, match=message):
        list(scan(engine.url, index or shop, fields))


@pytest.mark.parametrize(
    "url", ["http://me:s3cret@127.0.0.1:{}", "me:s3cret@127.0.0.1:{}", "http://me:s3cret/@x:{}"]
)
def test_a_bad_address_never_shows_the_password(url, caplog):
    with pytest.raises(UserError, match="cluster") as raised:
        list(scan(url.format(free_port()), "shop"))
    assert "s3cret" not in str(raised.value)
    assert not caplog.records


def test_credentials(engine, shop):
    right = "Basic " + b64encode(b"me:p@ss").decode()
    with gateway(
        engine.url, lambda r: None if r.headers["Authorization"] == right else (401, {}, b"")
    ) as front:
        assert len(list(scan(front.url.replace("//", "//me:p%40ss@"), shop))) == 1
        with pytest.raises(UserError, match="refused the credentials"):
            list(scan(front.url.replace("//", "//me:wrong@"), shop))


def test_a_server_that_is_no_cluster(engine):
    page = (200, {"Content-Type": "text/html"}, b"<html>")
    with gateway(engine.url, lambda _: page) as front, pytest.raises(UserError, match="does not answer like"):
        list(scan(front.url, "shop"))


def test_an_index_lost_part_way(engine):
    index = engine.index(["title"] * 2500)
    documents = scan(engine.url, index)
    next(documents)
    engine.ok("DELETE", f"/{index}")
    with pytest.raises(UserError, match=index):
        list(documents)
