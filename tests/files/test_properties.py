"""What holds for every input. The examples are seeded."""

import csv
import gzip
import io
import json
import math
from contextlib import suppress
from urllib.parse import quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidecar.errors import UserError
from sidecar.files import read_documents
from sidecar.files.tables import as_text, from_text
from sidecar.lists.entries import ListKind, make_entry
from sidecar.lists.exchange import csv_lines, read_entries
from sidecar.logs.history import read_history
from sidecar.logs.pairs import read_pairs, write_pairs
from sidecar.logs.read import Log
from sidecar.times import format_time, parse_time

awkward = st.text("ab1 ,;|\"'=+-@#\\{[é蓝タ＝", max_size=8)
phrases = st.builds(lambda before, after: " ".join(f"{before}x{after}".split()), awkward, awkward)
fragments = st.sampled_from(
    [
        *"\n\n\n\r\t,,;\"\"{}[]: \0\ufeff",
        *["query", "term", "to", "typed", "meant", "count", "date", "hits", "expires", "added", "蓝"],
        *["1", "-1", "1e999", "9" * 30, "²", "null", "01/02/2026", "9999-12-31T23:59:59-23:00", "\\ud800"],
        *['{"query": ', '{"action_name": ', '{"_source": ', '{"term": "a", "expires": '],
        *["   3 ", "walet", "query,count\n"],
        '1.2.3.4 - - [01/Jan/2026:13:00:00 +0100] "GET /?q=%ff\\x HTTP/1.1" 200 ',
        '1.2.3.4 - - [41/Foo/2026:13:00:00 +9900] "GET /?q=a HTTP/1.1" 200 ',
        '[2026-01-01T12:00:00][W][q] [n] [i][0] took[1], took_millis[1], search_type[], source[{"query":',
    ]
)  # fmt: skip


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


@settings(max_examples=400)
@given(
    content=st.lists(fragments, max_size=25).map(lambda parts: "".join(parts).encode()) | st.binary(),
    ending=st.sampled_from([".txt", ".csv", ".tsv", ".json", ".jsonl"]),
)
def test_any_file_is_read_or_refused_in_words(folder, content, ending):
    (path := folder / f"any{ending}").write_bytes(content)
    readers = [
        lambda: [text for document in read_documents(path) for text in document],
        lambda: read_history([Log(path)]).texts,
        lambda: [pair[0] for pair in read_pairs(path)],
        lambda: [*csv_lines(read_entries(path, ListKind.WHITELIST))],
        lambda: [*csv_lines(read_entries(path, ListKind.PINNED))],
    ]
    for read in readers:
        with suppress(UserError):
            assert all(text.encode() for text in read())


@given(
    queries=st.lists(phrases, min_size=1, max_size=5),
    separator=st.sampled_from(",;\t"),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    pack=st.sampled_from([bytes, gzip.compress]),
)
def test_a_log_holds_the_same_queries_in_every_format(folder, queries, separator, newline, encoding, pack):
    table = io.StringIO()
    rows = [("user", "query"), *(("ann", query) for query in queries)]
    csv.writer(table, delimiter=separator, lineterminator="\n").writerows(rows)
    request = '1.2.3.4 - - [01/Jan/2026:13:00:00 +0100] "GET /?q={} HTTP/1.1" 200 1\n'
    logs = {
        "log.csv": table.getvalue(),
        "log.jsonl": "\n".join(json.dumps({"q": query}) for query in queries),
        "access.log": "".join(request.format(quote_plus(query)) for query in queries),
    }
    for name, text in logs.items():
        (folder / name).write_bytes(pack(text.replace("\n", newline).encode(encoding)))
        assert [search.text for search in Log(folder / name)] == queries


@given(st.lists(st.tuples(phrases, phrases, phrases), max_size=4))
def test_an_export_comes_back_whole_and_holds_no_formula(folder, rows):
    entries = [make_entry(ListKind.BLOCKED, a, b + "y", scope=c, source=b, note=c) for a, b, c in rows]
    exported = "".join(csv_lines(entries))
    (folder / "export.csv").write_text(exported, encoding="utf-8")
    assert read_entries(folder / "export.csv", ListKind.BLOCKED) == entries
    for separator in ",;\t":  # whichever the spreadsheet's locale expects
        cells = (cell for row in csv.reader(exported.splitlines(), delimiter=separator) for cell in row)
        assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for cell in cells)


@given(awkward)
def test_the_guard_against_formulas_can_be_undone(cell):
    assert from_text(as_text(cell)) == cell


@given(st.lists(st.tuples(phrases, phrases, st.integers(1, 10**9)), min_size=1, max_size=4))
def test_saved_pairs_come_back(folder, pairs):
    write_pairs(folder / "pairs.tsv", pairs)
    assert list(read_pairs(folder / "pairs.tsv")) == pairs


@given(st.integers(0, 4 * 10**9), st.text("0123456789-/.:TZ+ Jan年", max_size=25))
def test_a_time_comes_back_and_other_text_is_a_time_or_an_error(seconds, text):
    assert parse_time(format_time(seconds)) == seconds
    with suppress(ValueError):
        assert math.isfinite(parse_time(text))
