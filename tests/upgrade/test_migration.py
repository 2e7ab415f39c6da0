"""What a later release does to the first one's data folder."""

import json
import shutil

import pytest
from support import Sidecar, open_to_others, stored_bytes

from sidecar.corpus import learnt, store

TITLES = "Copper kettle\nLinen curtain\nLeather wallet\n"
LOG = [
    ("leather wallet", 12, 1796083200),
    ("leather wallet", 3, 1796169600),
    ("蓝牙耳机", 7, 1796169600),
    ("marzipan teapot", 2, None),
]
"""Without the e-mail address that the first release had kept."""


def fix(command, data, index, query):
    [first, *_] = json.loads(command("suggest", "--data", data, "--index", index, "--json", query))[
        "suggestions"
    ]
    return first["text"]


@pytest.mark.parametrize("index", ["from-file", "from-cluster"])
def test_a_rebuild_keeps_the_log_and_pairs_of_a_damaged_snapshot(command, data, index):
    (store.current(data, index) / "documents.postings.npy").write_bytes(b"damaged")
    (docs := data.parent / "docs.txt").write_text(TITLES)
    for _ in range(3):
        command("build", "--data", data, "--index", index, "--docs", docs)
    assert learnt.load(store.index_folder(data, index)).log == LOG
    assert fix(command, data, index, "copper kdl") == "copper kettle"
    assert not open_to_others(data)


def test_serve_closes_the_folder_and_takes_the_log_and_pairs_out_of_the_snapshots(data):
    assert open_to_others(data)
    with Sidecar(data) as sidecar:
        sidecar.wait_until_ready()
    assert not open_to_others(data)
    assert sidecar.token not in sidecar.log and str(data / "token") in sidecar.log
    shutil.rmtree(data / "snapshots")
    pairs = [("copper kdl", "copper kettle", 40), ("linen krtn", "linen curtain", 25)]
    assert learnt.load(store.index_folder(data, "from-cluster")) == (LOG, pairs)
    words = [pair[:2] for pair in learnt.load(store.index_folder(data, "from-file")).pairs]
    assert words == [("kdl", "kettle"), ("krtn", "curtain")]


@pytest.mark.parametrize("text", ["ann.lee@example.com", "marzipan"])
def test_forget(command, data, where, text):
    assert text.encode() in stored_bytes(*where[1::2])
    assert "The models of from-file" in command("forget", text, *where)
    assert text.encode() not in stored_bytes(*where[1::2])
    for index in ("from-file", "from-cluster"):
        assert fix(command, data, index, "linen krtn") == "linen curtain"
        assert fix(command, data, index, "でんしれんじ") == "電子レンジ"
