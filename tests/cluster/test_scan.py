from base64 import b64encode

import pytest
from secured import PASSWORD
from servers import free_port
from support import gateway

from sidecar.cluster import scan as scanning
from sidecar.cluster.connection import Cluster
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


@pytest.mark.parametrize("scripts", ["allowed", "refused"])
def test_no_reply_is_large_when_small_documents_are_followed_by_huge_ones(engine, monkeypatch, scripts):
    def refuse_scripts(request):
        if scripts == "refused" and b"script" in request.body:
            return 400, {"Content-Type": "application/json"}, b'{"error": "cannot execute [inline] scripts"}'

    monkeypatch.setattr(scanning, "_BATCH_SIZE", 400_000)
    titles = ["small"] * 300 + [f"{i} " + "large " * 1300 for i in range(200)]
    if scripts == "allowed":
        titles += ["huge " * 60_000] * 4
    index = engine.index(titles)
    with gateway(engine.url, refuse_scripts) as front:
        assert sorted(text for [text] in scan(front.url, index)) == sorted(titles)
        whole = scanning.scan_sources(Cluster.parse(front.url), index)
        assert sorted(each["title"] for each in whole) == sorted(titles)
    assert max(len(each.reply) for each in front.seen) < 450_000


def test_documents_that_share_an_id_are_each_read_once(engine, monkeypatch):
    monkeypatch.setattr(scanning, "_MOST_GROUPS", 2)
    first, second = engine.index(["plain"], settings={"number_of_shards": 5}), engine.index(["other index"])
    for routing in "abcdefgh":
        engine.ok("PUT", f"/{first}/_doc/0?routing={routing}&refresh", {"title": f"routed {routing}"})
    hits = engine.ok("GET", f"/{first},{second}/_search")["hits"]["hits"]
    assert len(hits) > 3
    found = [text for [text] in scan(engine.url, f"{first},{second}")]
    assert sorted(found) == sorted(hit["_source"]["title"] for hit in hits)


def test_an_alias_that_moves_part_way(engine):
    old, new = engine.index(["title"] * 2500), engine.index(["other"])
    alias = engine.alias(old, "live")
    documents = scan(engine.url, alias)
    next(documents)
    moves = [{"remove": {"index": old, "alias": alias}}, {"add": {"index": new, "alias": alias}}]
    engine.ok("POST", "/_aliases", {"actions": moves})
    with pytest.raises(UserError, match="500 of 2500 documents went"):
        list(documents)


def test_a_field_that_cannot_be_searched_is_not_read(engine):
    stored = {**TEXT, "index": False}
    properties = {
        "title": TEXT,
        "raw": stored,
        "summary": {**stored, "fields": {"en": TEXT}},
        "note": {**stored, "copy_to": "title"},
        "archive": {"enabled": False, "properties": {"body": TEXT}},
    }
    doc = {"title": "oak", "raw": "secret", "summary": "elm", "note": "ash", "archive": {"body": "secret"}}
    index = engine.index([doc], properties)
    with gateway(engine.url) as front:
        for fields in ([], ["*"], ["title", "raw", "summary"]):
            assert [sorted(texts) for texts in scan(front.url, index, fields)] == [["ash", "elm", "oak"]]
    assert not any(b"secret" in each.reply for each in front.seen)
    with pytest.raises(UserError, match="raw cannot be searched"):
        list(scan(engine.url, index, ["raw"]))


def test_a_restricted_user_reads_just_what_the_role_shows(secured):
    with secured.client() as admin:
        docs = [{"title": "oak", "note": "hidden", "owner": "ann"}, {"title": "elm", "owner": "bob"}]
        index = admin.index(docs, {"title": TEXT, "note": TEXT, "owner": {"type": "keyword"}})
        admin.ok("PUT", f"/{index}/_doc/9?routing=r&refresh", {"title": "ash", "owner": "ann"})
        rights = {
            "index_patterns": [index],
            "allowed_actions": ["indices:data/read/search*", "indices:admin/mappings/get"],
            "dls": '{"term": {"owner": "ann"}}',
            "fls": ["title", "owner"],
        }
        user = secured.user(
            {"cluster_permissions": ["indices:data/read/scroll*"], "index_permissions": [rights]}
        )
        cluster = Cluster.parse(secured.urls[0].replace("//", f"//{user}:{PASSWORD}@"), ca=secured.ca)
        assert sorted(scanning.scan(cluster, index)) == [["ash"], ["oak"]]
