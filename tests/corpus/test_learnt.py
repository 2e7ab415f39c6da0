"""The log and the pairs of an index outlive whatever happens to its snapshots."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import gateway

from sidecar.cli.build import build
from sidecar.cluster.connection import Cluster
from sidecar.corpus import learnt, recovery, store
from sidecar.corpus.build import build_snapshot
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.corrector import Corrector
from sidecar.errors import UserError
from sidecar.indexing.origin import Origin
from sidecar.indexing.publish import replace_version

TITLES = ["Copper kettle", "Leather wallet", "Linen curtain"]


@pytest.fixture
def files(tmp_path):
    texts = {"docs": "\n".join(TITLES), "log": "tin teapot\n", "pairs": "copper kdl\tcopper kettle\t40\n"}
    for name, text in texts.items():
        (tmp_path / f"{name}.txt").write_text(text)
    return {name: tmp_path / f"{name}.txt" for name in texts}


def known(data, index):
    """The queries of the current snapshot, and whether it has learnt the pair."""
    snapshot = Snapshot.open(store.current(data, index))
    return [row[0] for row in snapshot.queries.rows()], bool(Corrector(snapshot).rescue("copper kdl"))


def test_a_build_keeps_what_it_is_not_given(engine, files, tmp_path):
    index = engine.index(TITLES)
    build(tmp_path, index, **files)
    for source in ({"cluster": engine.url}, {"docs": files["docs"]}):
        for version in store.versions(store.index_folder(tmp_path, index)):
            for array in version.glob("*.npy"):
                array.write_bytes(b"damaged")
        build(tmp_path, index, **source)
        assert known(tmp_path, index) == (["tin teapot"], True)
    files["log"].write_text("oak table\n")
    build(tmp_path, index, engine.url, log=files["log"])
    assert known(tmp_path, index) == (["oak table"], True)
    for drop in (True, False):
        build(tmp_path, index, engine.url, drop_learnt=drop)
        assert known(tmp_path, index) == ([], False)


def test_a_build_that_fails_changes_nothing(files, tmp_path):
    build(tmp_path, "shop", **files)
    files["docs"].write_text("!!!")
    with pytest.raises(UserError, match="no text"):
        build(tmp_path, "shop", docs=files["docs"], drop_learnt=True)
    assert learnt.load(store.index_folder(tmp_path, "shop")).log == [("tin teapot", 1, None)]


def test_a_refresh_gives_way_to_a_build_that_ends_during_it(engine, files, tmp_path):
    index, scanning, go_on = engine.index(TITLES), threading.Event(), threading.Event()
    build(tmp_path, index, engine.url)

    def hold_the_scan(request):
        if "scroll" in request.path:
            scanning.set()
            go_on.wait(60)

    with gateway(engine.url, hold_the_scan) as front, ThreadPoolExecutor() as pool:
        cluster, version = Cluster.parse(front.url), store.current(tmp_path, index)
        refresh = pool.submit(replace_version, tmp_path, cluster, Origin(index), version)
        assert scanning.wait(60)
        build(tmp_path, index, engine.url, ["title"], log=files["log"], pairs=files["pairs"])
        go_on.set()
        refresh.result()
    assert known(tmp_path, index) == (["tin teapot"], True)
    assert Origin.of(store.current(tmp_path, index)).fields == ["title"]


def test_a_damaged_log_stops_the_build_and_the_advice_works(files, tmp_path):
    build(tmp_path, "shop", **files)
    [path] = tmp_path.glob("learnt/*/log.*")
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(UserError, match="build with --log, or delete it"):
        build(tmp_path, "shop", docs=files["docs"])
    path.unlink()
    build(tmp_path, "shop", docs=files["docs"])
    assert known(tmp_path, "shop") == (["tin teapot"], True)


def test_a_snapshot_gives_its_documents_back(monkeypatch):
    documents = [
        ["Wi-Fi router", "ＵＳＢ ｹｰﾌﾞﾙ"],
        ["wi fi Router"],
        ["「電子レンジ」の使い方", "Café İzmir"],
        [],
        ["蓝牙"],
    ]
    assert sorted(recovery.documents(build_snapshot(documents, ["logged words"]))) == sorted(documents)
    monkeypatch.setattr("sidecar.corpus.texts.MOST_CHARACTERS", 1)
    assert list(recovery.documents(build_snapshot([["a"], ["Wi-Fi, 蓝牙"]]))) == [["a"], ["Wi Fi 蓝牙"]]
