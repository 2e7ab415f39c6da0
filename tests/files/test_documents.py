import gzip

import pytest

from sidecar.errors import UserError
from sidecar.files import read_documents
from sidecar.files.lines import LONGEST_LINE

CSV = 'id,title\n1,"Kettle, steel"\n2,蓝牙耳机\n'
ONE, TWO = '{"id": 1, "title": "Kettle, steel"}', '{"id": 2, "title": "蓝牙耳机"}'


def titles(tmp_path, name, content, encoding="utf-8", fields=("title",)):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_documents(tmp_path / name, fields, encoding))


@pytest.mark.parametrize(
    "name, content",
    [
        ("docs.csv", CSV),
        ("DOCS.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("docs.csv", CSV.replace("\n", "\r").encode("utf-16")),
        ("docs.csv", "Our catalog;\n;\nID; Title \n1;Kettle, steel\n;\n2;蓝牙耳机"),
        ("docs.tsv", "title\tid\nKettle, steel\t1\n蓝牙耳机\t2\n"),
        ("docs.csv.gz", gzip.compress(CSV.encode(), mtime=0)),
        ("docs.jsonl", f"{ONE}\n\n{TWO}"),
        ("docs.ndjson", f'{{"index": {{"_id": 1}}}}\n{ONE}\n{{"index": {{}}}}\n{TWO}\n'),
        ("docs.json", f"[\n{ONE},\n{TWO}\n]"),
        ("docs.json", f'{{"products": [{ONE}, {TWO}]}}'),
        ("docs.json", f'{{"hits": {{"hits": [{{"_source": {ONE}}}, {{"_source": {TWO}}}]}}}}'),
    ],
    ids=range(11),
)
def test_documents_read_the_same_however_they_were_saved(tmp_path, name, content):
    assert titles(tmp_path, name, content) == [["Kettle, steel"], ["蓝牙耳机"]]


def test_every_text_is_taken_unless_fields_are_named(tmp_path):
    line = '{"title": "Kettle", "maker": {"name": "Acme", "tags": ["steel"]}, "sold": true}'
    assert titles(tmp_path, "d.jsonl", line, fields=()) == [["Kettle", "Acme", "steel"]]
    assert titles(tmp_path, "d.jsonl", line, fields=["maker"]) == [["Acme", "steel"]]


def test_a_named_encoding_is_used(tmp_path):
    assert titles(tmp_path, "docs.csv", CSV.encode("gbk"), "gbk")[1] == ["蓝牙耳机"]
    with pytest.raises(UserError, match="no encoding is named klingon"):
        titles(tmp_path, "docs.csv", CSV, "klingon")


@pytest.mark.parametrize(
    "name, content, message",
    [
        (
            "docs.csv",
            CSV.encode("gbk"),
            "is not utf-8 text: name its encoding, as in --encoding docs.csv=gb18030",
        ),
        ("docs.csv", "id,title\n1,Kettle\0\n", "line 2: a NUL character"),
        ("docs.csv", 'id,title\n1,"Kettle\n2,Lamp\n', "line 2: a stray quote"),
        ("docs.csv", "id,name\n1,Kettle\n", "no field named title; it has id, name"),
        ("docs.csv", "id,title\n", "holds no documents"),
        ("docs.jsonl", f"{ONE}\n{TWO},\n", "line 2: expected one JSON value on each line .*trailing"),
        ("docs.csv.gz", gzip.compress(CSV.encode())[:-9], "cannot read"),
        ("docs.xlsx", b"PK\3\4\0\0", "save it as CSV"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        titles(tmp_path, name, content)


def test_a_line_has_a_limit(tmp_path):
    assert len(titles(tmp_path, "docs.txt", "x" * LONGEST_LINE + "\n", fields=())) == 1
    with pytest.raises(UserError, match="a line of over 10,000,000 characters"):
        titles(tmp_path, "docs.txt", "x" * (LONGEST_LINE + 1) + "\n", fields=())
