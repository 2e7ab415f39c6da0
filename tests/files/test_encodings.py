"""Commands that read several files, each in an encoding of its own."""

from urllib.parse import quote

import pytest
from typer.testing import CliRunner

from sidecar.cli.main import app
from sidecar.corpus import store
from sidecar.corpus.snapshot import Snapshot
from sidecar.errors import UserError
from sidecar.files import read_documents
from sidecar.logs.read import Log

# As UTF-8, each of these is also valid GB18030.
TITLES, QUERY = ["蓝牙耳机", "真皮钱包"], "无线鼠标"


def command(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False).stdout


@pytest.fixture
def build(tmp_path, monkeypatch):
    def run(docs, log, pairs, *encodings):
        files = {"docs.txt": ("\n".join(TITLES), docs), "q.log": (QUERY, log), "p.tsv": ("篮牙\t蓝牙", pairs)}
        for name, (text, encoding) in files.items():
            (tmp_path / name).write_bytes(text.encode(encoding))
        options = ["--docs", tmp_path / "docs.txt", "--log", "q.log", "--pairs", "./p.tsv"]
        command("build", "--data", "data", "--index", "i", *options, *(f"--encoding={e}" for e in encodings))
        snapshot = Snapshot.open(store.current(tmp_path / "data", "i"))
        return sorted(snapshot.fields.all()), [row[0] for row in snapshot.queries.rows()]

    monkeypatch.chdir(tmp_path)
    return run


@pytest.mark.parametrize(
    "saved, encodings",
    [
        (["gbk", "gbk", "gbk"], ["gbk"]),
        (["utf-8-sig", "gbk", "utf-16"], ["gb18030"]),
        (["utf-8", "gbk", "utf-8"], ["q.log=gb18030"]),
        (["gbk", "utf-16-le", "utf-8"], ["docs.txt=cp936", "*.log=utf-16"]),
        (["utf-8", "gbk", "gbk"], ["./docs.txt=utf-8", "gbk"]),
    ],
)
def test_each_file_has_its_own_encoding(build, saved, encodings):
    assert build(*saved, *encodings) == (sorted(TITLES), [QUERY])


@pytest.mark.parametrize(
    "saved, name",
    [
        (["utf-8", "gbk", "gbk"], "docs"),
        (["gbk", "utf-8", "gbk"], "q.log"),
        (["gbk", "gbk", "utf-8"], "p.tsv"),
    ],
)
def test_an_encoding_for_all_files_garbles_none(build, saved, name):
    with pytest.raises(UserError, match=f"{name}.* looks like UTF-8.*--encoding FILE=gbk"):
        build(*saved, "gbk")


@pytest.mark.parametrize(
    "encoding, text",
    [
        ("utf-16", "Desk lamp\n"),
        ("latin1", "café"),
        ("shift_jis", "東京"),
        ("gbk", "lamp\n" * 300_000 + QUERY),
    ],
    ids=range(4),
)
def test_no_encoding_garbles_utf8(tmp_path, encoding, text):
    (path := tmp_path / "docs.txt").write_bytes(text.encode())
    with pytest.raises(UserError, match="looks like UTF-8"):
        list(read_documents(path, encoding=encoding))


def test_a_file_that_is_named_is_taken_as_told(tmp_path):
    (path := tmp_path / "docs.txt").write_bytes("位".encode("gbk"))  # which is λ in UTF-8
    assert list(read_documents(path, encoding=["docs.txt=gbk"])) == [["位"]]


def test_gbk_also_reads_the_rest_of_gb18030(tmp_path):
    (path := tmp_path / "docs.txt").write_bytes("𠮷野家 €5".encode("gb18030"))
    assert list(read_documents(path, encoding="gbk")) == [["𠮷野家 €5"]]


def test_the_queries_of_an_access_log_are_not_garbled(tmp_path):
    line = f'10.0.0.7 - - [01/Jan/2026:13:00:00 +0100] "GET /?q={quote(QUERY)} HTTP/1.1" 200 12\n'
    (path := tmp_path / "access.log").write_text(line)
    with pytest.raises(UserError, match="looks like UTF-8"):
        list(Log(path, "cp936"))
    path.write_text(line, "utf-16")
    assert [each.text for each in Log(path, "utf-16")] == [QUERY]


def test_logs_in_different_encodings_are_harvested_together(tmp_path):
    logs = {"utf-8": "篮芽", "gbk": "篮牙"}
    for encoding, query in logs.items():
        (tmp_path / f"{encoding}.log").write_text(f"{query}\n" * 5, encoding)
    files = [tmp_path / f"{encoding}.log" for encoding in logs]
    said = command(
        "whitelist", "harvest-logs", *files, "--encoding", "gbk.log=gb18030", "--data", tmp_path, "--dry-run"
    )
    assert all(f"whitelist {query}" in said for query in logs.values())
