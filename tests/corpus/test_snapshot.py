import json

import pytest

from sidecar.cluster.analysis import probe_analysis
from sidecar.cluster.connection import Cluster
from sidecar.corpus import store
from sidecar.corpus.build import build_snapshot
from sidecar.corpus.corpus import Analysis
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.corrector import Corrector
from sidecar.errors import UserError

DOCUMENTS = [["Leather wallet", "Holds cards"], ["蓝牙耳机"], ["電子レンジ"]]


@pytest.fixture(scope="module")
def snapshot():
    return build_snapshot(DOCUMENTS, [("wallet", 2, 90_000.0), ("wallet", 1, 95_000.0), "secret"])


def test_a_snapshot_opens_as_it_was_saved(snapshot, tmp_path):
    snapshot.save(tmp_path)
    opened = Snapshot.open(tmp_path)
    assert opened.facts == snapshot.facts
    assert set(opened.fields.all()) == {text for texts in DOCUMENTS for text in texts}
    assert list(opened.queries.rows()) == [("wallet", 3, 86_400), ("secret", 1, None)]
    for query in ("walet", "篮牙耳机", "でんしれんじ"):
        assert Corrector(opened).correct(query) == Corrector(snapshot).correct(query) != []


def test_a_word_that_is_only_in_the_log_is_never_suggested(snapshot):
    assert Corrector(snapshot).correction("secrett").candidates == []


@pytest.mark.parametrize("name", ["manifest.json", "documents.postings.npy"])
@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-3], lambda b: b[:-1] + b"\x07", None])
def test_damage_is_noticed(snapshot, tmp_path, name, damage):
    snapshot.save(tmp_path)
    file = tmp_path / name
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    with pytest.raises(UserError, match="damaged"):
        Snapshot.open(tmp_path)


def test_a_later_format_is_named(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(UserError, match="format 99"):
        Snapshot.open(tmp_path)


@pytest.mark.parametrize("documents", [[], [[]], [["", "!!!"]]])
def test_no_text(documents):
    with pytest.raises(UserError, match="no text"):
        build_snapshot(documents)


def test_a_failed_build_leaves_the_last_version_and_old_ones_go(tmp_path):
    for _ in range(3):
        with store.publishing(tmp_path, "shop") as last:
            pass
    with pytest.raises(ZeroDivisionError), store.publishing(tmp_path, "shop"):
        raise ZeroDivisionError
    assert store.current(tmp_path, "shop") == last
    assert len(list(last.parent.glob("v*"))) == 2


def test_index_names_stay_inside_the_data_folder_and_apart(tmp_path):
    names = ["../up", "/root", "..", "a/b", "a_b", "A_b", "x" * 999, "\0", "商品"]
    folders = {store.index_folder(tmp_path, name).resolve() for name in names}
    assert len(folders) == len(names)
    assert {folder.parent for folder in folders} == {tmp_path.resolve() / "snapshots"}


@pytest.mark.parametrize(
    ("documents", "languages"),
    [
        (["蓝牙耳机"], ("en", "zh")),
        (["実験", "食塩"], ("en", "ja")),
        (["Kleiner Küchentisch mit vier Stühlen aus hellem Holz"], ("en", "de")),
    ],
)
def test_languages(documents, languages):
    assert build_snapshot([text] for text in documents).facts.languages == languages


@pytest.mark.parametrize(
    ("analyzer", "found"),
    [
        ("standard", Analysis()),
        ("english", Analysis(stems=True, drops_stop_words=True)),
        ("cjk", Analysis(drops_stop_words=True, splits_katakana=True, joins_characters=True)),
    ],
)
def test_what_the_engines_analyzer_does(engine, analyzer, found):
    index = engine.index(["wallet"], {"title": {"type": "text", "analyzer": analyzer}})
    assert probe_analysis(Cluster.parse(engine.url), index) == found
