"""Documents from a text, CSV or JSON Lines file. The readers of logs and lists share the parts."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from sidecar.errors import UserError
from sidecar.files.encodings import Encodings
from sidecar.files.lines import BadLines, ending, read_lines
from sidecar.files.objects import flatten, read_values
from sidecar.files.tables import SAMPLE_LINES, column_name, likely_header, named_header, read_rows

Record = dict[str, list[str]]
"""Texts by the lower-case name of their column or key. A line of plain text has the name `PLAIN`."""
PLAIN = ""
TABLES, OBJECTS = (".csv", ".tsv"), (".jsonl", ".ndjson", ".json")
_USUAL_COLUMNS = {"id", "sku", "title", "name", "text", "description", "标题", "名称", "タイトル", "商品名"}


def read_records(path: Path, encoding: Encodings = None, columns: Sequence[str] = ()) -> Iterator[Record]:
    """Every record that holds some text. The name's ending tells the format. `columns` mark the header."""
    bad = BadLines(path)
    lines = read_lines(path, encoding, bad)
    records: Iterator[Record]
    if ending(path) in TABLES:
        records = _table(lines, bad, columns)
    elif ending(path) in OBJECTS:
        records = (flatten(value) for _, value in read_values(lines, bad, wrapped=ending(path) == ".json"))
    else:
        records = ({PLAIN: [line.strip()]} for line in lines)
    return (record for record in records if any(map(any, record.values())))


def read_documents(path: Path, fields: Sequence[str] = (), encoding: Encodings = None) -> Iterator[list[str]]:
    """Each document's texts, from `fields` or else from all columns or keys."""
    wanted = [*map(column_name, fields)]
    chosen: dict[str, bool] = {}
    for record in read_records(path, encoding, wanted):
        for name in record.keys() - chosen.keys():
            chosen[name] = not wanted or any(_is_in(name, field) for field in wanted)
        yield [text for name, texts in record.items() if chosen[name] for text in texts if text]
    if not chosen:
        raise UserError(f"{path} holds no documents")
    for field, typed in zip(wanted, fields, strict=True):
        if not any(_is_in(name, field) for name in chosen):
            names = ", ".join(sorted(filter(None, chosen))[:20]) or "plain lines"
            raise UserError(f"{path} has no field named {typed}; it has {names}")


def _is_in(name: str, field: str) -> bool:
    return (column_name(name) + ".").startswith(field + ".")


def _table(lines: Iterator[str], bad: BadLines, columns: Sequence[str]) -> Iterator[Record]:
    sample = list(islice(lines, SAMPLE_LINES))
    header = likely_header(sample)
    named = named_header(sample, columns or _USUAL_COLUMNS)
    # A usual name further down is only a value.
    header = named if named and (columns or named.line <= header.line or len(header.names) == 1) else header
    for _, cells in read_rows(chain(sample, lines), header, bad):
        record: Record = {}
        for i, cell in enumerate(cells):  # cells past the header's end belong to its last column
            record.setdefault(header.names[min(i, len(header.names) - 1)], []).append(cell)
        yield record
