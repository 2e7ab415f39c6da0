"""All that the first release stored opens whole. Change the imports here as needed, and never the values."""

import csv
import json

import pytest
from servers import wait_for
from support import Sidecar, match

from sidecar.cli.train import read_training_data
from sidecar.corpus import store
from sidecar.models.models import Models

BY_DOCUMENTS = {"leather walet": "leather wallet", "篮牙耳机": "蓝牙耳机", "でんしれんじ": "電子レンジ"}
BY_PAIRS = {"copper kdl": "copper kettle", "linen krtn": "linen curtain"}
"""The documents alone give no suggestion for these."""
LOGGED = {"leather wallet", "蓝牙耳机", "marzipan teapot"}


def suggested(command, data, index, queries):
    lines = map(
        json.loads, command("suggest", "--data", data, "--index", index, "--json", *queries).splitlines()
    )
    return {line["query"]: line["suggestions"][0]["text"] for line in lines if line["suggestions"]}


@pytest.mark.parametrize("index", ["from-file", "from-cluster"])
def test_a_snapshot_has_its_documents_log_and_pairs(command, data, index):
    assert suggested(command, data, index, BY_DOCUMENTS | BY_PAIRS) == BY_DOCUMENTS | BY_PAIRS
    dataset = read_training_data(data, index, None, None, 0, "utf-8")
    assert len(dataset.fields) == 10 and "Zorbex lamp" in dataset.fields
    weights = {text: dataset.queries[text] for text in LOGGED}  # log(1 + count)
    assert weights == pytest.approx(
        {"leather wallet": 2.773, "蓝牙耳机": 2.079, "marzipan teapot": 1.099}, 1e-3
    )


def test_a_snapshot_from_a_cluster_is_refreshed_as_it_was_built(engine, data):
    engine.created.append("from-cluster")
    for title in ("Copper kettle", "Velvet cushion"):
        engine.ok("POST", "/from-cluster/_doc?refresh", {"title": title, "note": "unread"})
    with Sidecar(data, "--cluster", engine.url, "--refresh-seconds", 0.2) as sidecar:
        wait_for(lambda: sidecar.suggestions("from-cluster", match("velvet cushoin")) == ["velvet cushion"])
        assert sidecar.suggestions("from-cluster", match("copper kdl")) == ["copper kettle"]
    dataset = read_training_data(data, "from-cluster", None, None, 0, "utf-8")
    assert set(dataset.fields) == {"Copper kettle", "Velvet cushion"}
    assert set(dataset.queries) >= LOGGED


@pytest.mark.parametrize(
    ("typed", "meant", "model", "scores"),
    [("篮牙耳机", "蓝牙耳机", "guide", [-6.554, -0.763]), ("walet", "wallet", "catalog", [-18.903, -23.912])],
)
def test_the_models_score_as_they_did(data, typed, meant, model, scores):
    found = Models.open(store.current(data, "from-file", "model")).score(typed, [meant])
    assert found.model == model
    assert [found.typed, *found.candidates] == pytest.approx(scores, rel=0.05)


def test_the_lists(command, where):
    rows = [
        tuple(row[name] for name in ("list", "index", "term", "to", "expires", "state", "note"))
        for name in ("whitelist", "pinned", "blocked", "never-suggest")
        for row in csv.DictReader(command(name, "export", "--all", *where).lstrip("\ufeff").splitlines())
    ]
    assert sorted(rows) == [
        ("blocked", "", "mose", "mouse", "", "active", ""),
        ("never-suggest", "", "grinder", "", "", "active", ""),
        ("pinned", "", "billfold", "leather wallet", "", "active", ""),
        ("whitelist", "", "Big Co", "", "", "active", "brands"),
        ("whitelist", "", "gone", "", "", "removed", ""),
        ("whitelist", "", "zorbix", "", "", "active", "brands"),
        ("whitelist", "from-file", "ketle", "", "2099-01-01T00:00:00Z", "active", ""),
    ]
    command("whitelist", "add", "newer", *where)
    changes = json.loads(command("lists", "log", "--json", *where))
    assert [each["examples"] for each in changes[:2]] == [["+ whitelist newer"], ["+ never-suggest grinder"]]
    assert [each["by"] for each in changes[1:]] == ["admin@host"] * 7


def test_the_lists_are_in_force(command, data):
    queries = ["billfold", "zorbix", "ketle", "wireless mose", "coffee grindr"]
    assert suggested(command, data, "from-file", queries) == {"billfold": "leather wallet"}


def test_the_journal(command, where):
    report = json.loads(command("report", "--json", *where))
    figures = {"searches": 50, "empty": 3, "suggested": 1, "silent": 2}
    figures |= {"accepts": 1, "clicks": 1, "first_clicks": 1, "complaints": 1}
    assert {name: report["total"][name] for name in figures} == figures
    assert [(each["typed"], each["count"]) for each in report["complained"]] == [("leather walet", 1)]
    causes = json.loads(command("causes", "--json", *where))["causes"]
    assert "marzipan teapot" in [query["text"] for cause in causes for query in cause["queries"]]
    [item] = json.loads(command("audit", "show", "--week", "2027-W01", "--json", *where))["items"]
    assert [item[name] for name in ("typed", "suggested", "first_hit", "verdict")] == [
        *["leather walet", "leather wallet", "Leather wallet", "right"]
    ]
