"""A list as CSV, and back from CSV, JSON or plain lines."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

from sidecar.errors import UserError
from sidecar.files import OBJECTS, TABLES
from sidecar.files.counts import parse_count
from sidecar.files.lines import BadLines, ending, read_lines
from sidecar.files.objects import flatten, read_values
from sidecar.files.tables import (
    SAMPLE_LINES,
    Header,
    as_text,
    column_name,
    from_text,
    likely_header,
    named_header,
    read_rows,
)
from sidecar.lists.entries import Entry, Kind, State, make_entry
from sidecar.times import format_time, parse_time

_COLUMNS = ["list", "index", "term", "to", "source", "added", "expires", "state", "note", "count"]
_OTHER_NAMES = {
    **dict.fromkeys(["terms", "word", "words", "query", "typed", "from", "typo"], "term"),
    **dict.fromkeys(["fix", "correction", "suggestion", "meant"], "to"),
}
_TERM = {"term", *(name for name, column in _OTHER_NAMES.items() if column == "term")}
_SOURCES = " & "


def as_row(entry: Entry) -> dict[str, object]:
    added, expires = format_time(entry.added), format_time(entry.expires) if entry.expires else ""
    source = _SOURCES.join(entry.sources)
    values = entry.kind, entry.scope, entry.term, entry.to, source, added, expires, entry.state, entry.note
    return dict(zip(_COLUMNS, (*values, entry.count), strict=True))


def csv_lines(entries: Iterable[Entry]) -> Iterator[str]:
    """With their ends, and a byte-order mark, without which Excel garbles Chinese and Japanese."""
    yield "\ufeff" + ",".join(_COLUMNS) + "\n"
    for entry in entries:
        line = io.StringIO()
        csv.writer(line, lineterminator="\n").writerow(as_text(str(cell)) for cell in as_row(entry).values())
        yield line.getvalue()


def read_entries(
    path: Path, kind: Kind, scope: str | None = None, expires: float | None = None, encoding: str = "utf-8"
) -> list[Entry]:
    """`scope` and `expires` override the file's. One bad line refuses the whole file."""
    bad, entries = BadLines(path), []
    for number, row in _rows(path, read_lines(path, encoding, bad), kind, bad):
        try:
            entries.append(_entry(row, kind, scope, expires))
        except (UserError, ValueError) as error:
            bad.add(number, str(error))
    return entries


def _rows(
    path: Path, lines: Iterator[str], kind: Kind, bad: BadLines
) -> Iterator[tuple[int, dict[str, str]]]:
    sample = list(islice(lines, SAMPLE_LINES))
    lines = chain(sample, lines)
    if ending(path) in OBJECTS and "".join(sample).lstrip().startswith(("[", "{", '"')):
        for number, value in read_values(lines, bad):
            texts = flatten(value).items()
            yield number, {_column(name or "term"): each[0] for name, each in texts}
        return
    header = named_header(sample, _TERM)
    is_table = ending(path) in TABLES or kind.has_pairs
    if not is_table and not (header and len(set(header.names).intersection(_COLUMNS)) > 1):
        for number, line in enumerate(lines, 1):
            if line.strip() and not line.lstrip().startswith("# "):
                yield number, {"term": line}
        return
    if header is None:
        header = Header(likely_header(sample).separator, 0, ["term", "to"] if kind.has_pairs else ["term"])
        if len(likely_header(sample).names) > len(header.names):
            raise UserError(f"{path} has no column named term")
    names = [*map(_column, header.names)]
    for number, cells in read_rows(lines, header, bad):
        if any(cells[len(names) :]):
            bad.add(number, "more cells than columns: put quotes around a term that holds the separator")
        if not cells[0].startswith("# "):
            yield number, dict(zip(names, map(from_text, cells), strict=False))


def _column(name: str) -> str:
    return _OTHER_NAMES.get(column_name(name), column_name(name))


def _entry(row: dict[str, str], kind: Kind, scope: str | None, expires: float | None) -> Entry:
    cell = row.get
    if (cell("list") or kind).lower() != kind:
        raise UserError(f"this is an entry of the {row['list']} list, not of the {kind} list")
    if (state := (cell("state") or State.ACTIVE).lower()) not in State.__members__.values():
        raise UserError(f"the state must be {', '.join(State)}")
    if kind.has_pairs and not cell("to") and state != State.REMOVED:
        raise UserError("expected a query and its fix, with a tab or a comma between them")
    entry = make_entry(
        kind,
        cell("term", ""),
        cell("to", ""),
        scope=cell("index", "") if scope is None else scope,
        source=cell("source") or "import",
        expires=expires or (parse_time(row["expires"]) if cell("expires") else None),
        note=cell("note", ""),
    )
    if len(row) == 1:
        return entry
    count = parse_count(cell("count", "")) or 0
    added = parse_time(row["added"]) if cell("added") else entry.added
    sources = tuple(entry.sources[0].split(_SOURCES))
    return replace(entry, sources=sources, added=added, state=State(state), count=count)
