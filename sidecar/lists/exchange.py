"""A list as CSV, and back from CSV, JSON or plain lines."""

import csv
import io
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

from sidecar.errors import UserError
from sidecar.files import OBJECTS, TABLES
from sidecar.files.counts import parse_count
from sidecar.files.encodings import Encodings
from sidecar.files.headers import FIX, TERM, header_above, named_columns, refuse_unknown_header
from sidecar.files.lines import BadLines, ending, read_lines
from sidecar.files.objects import flatten, read_values
from sidecar.files.tables import (
    SAMPLE_LINES,
    SEPARATORS,
    Header,
    Row,
    as_text,
    column_name,
    from_text,
    likely_header,
    read_rows,
    sampled_rows,
)
from sidecar.lists.entries import NEVER, Entry, EntryState, ListKind, make_entry, parse_end
from sidecar.times import format_time, parse_time

_COLUMNS = ["list", "index", "term", "to", "source", "added", "expires", "state", "note", "count"]
_ANYWHERE = "anywhere"
"""A last column, for pins alone."""
_ANSWERS = {
    **dict.fromkeys(["true", "yes", "y", "1", "x", "是", "はい"], True),
    **dict.fromkeys(["false", "no", "n", "0", "", "否", "いいえ"], False),
}
_TITLE_ROWS = 3
_SOURCES = " & "


def as_row(entry: Entry) -> dict[str, object]:
    added, expires = format_time(entry.added), format_time(entry.expires) if entry.expires else ""
    source = _SOURCES.join(entry.sources)
    values = entry.kind, entry.scope, entry.term, entry.to, source, added, expires, entry.state, entry.note
    row: dict[str, object] = dict(zip(_COLUMNS, (*values, entry.count), strict=True))
    return row | {_ANYWHERE: bool(entry.anywhere)} if entry.kind is ListKind.PINNED else row


def csv_lines(entries: Iterable[Entry], kind: ListKind = ListKind.WHITELIST) -> Iterator[str]:
    """With their ends, and a byte-order mark, without which Excel garbles Chinese and Japanese."""
    yield "\ufeff" + ",".join(_COLUMNS + [_ANYWHERE] * (kind is ListKind.PINNED)) + "\n"
    for entry in entries:
        line = io.StringIO()
        csv.writer(line, lineterminator="\n").writerow(as_text(str(cell)) for cell in as_row(entry).values())
        yield line.getvalue()


def read_entries(
    path: Path,
    kind: ListKind,
    scope: str | None = None,
    expires: float | None = None,
    encoding: Encodings = None,
    anywhere: bool | None = None,
) -> list[Entry]:
    """`scope`, `expires` and `anywhere` override the file's. One bad line refuses the whole file."""
    bad, entries = BadLines(path), []
    for number, row in _rows(path, read_lines(path, encoding, bad), kind, bad):
        try:
            entries.append(_entry(row, kind, scope, expires, anywhere))
        except (UserError, ValueError) as error:
            bad.add(number, str(error))
    return entries


def _rows(
    path: Path, lines: Iterator[str], kind: ListKind, bad: BadLines
) -> Iterator[tuple[int, dict[str, str]]]:
    sample = list(islice(lines, SAMPLE_LINES))
    lines = chain(sample, lines)
    if ending(path) in OBJECTS and "".join(sample).lstrip().startswith(("[", "{", '"')):
        for number, value in read_values(lines, bad):
            record = flatten(value)
            names = _named_keys(tuple(record))
            yield number, {name: texts[0] for name, texts in zip(names, record.values(), strict=True)}
        return
    is_table = ending(path) in TABLES or kind.has_pairs
    header, names = _header(sample, kind, is_table, bad)
    if not is_table and len(names) == 1:
        for number, line in islice(enumerate(lines, 1), header.line, None):
            if line.strip() and not line.lstrip().startswith("# "):
                yield number, {TERM: line}
        return
    for number, cells in read_rows(lines, header, bad):
        if any(cells[len(names) :]):
            bad.add(number, "more cells than columns: put quotes around a term that holds the separator")
        if not cells[0].startswith("# "):
            yield number, dict(zip(names, map(from_text, cells), strict=False))


@lru_cache(maxsize=64)
def _named_keys(keys: tuple[str, ...]) -> list[str]:
    return named_columns([key or TERM for key in keys])


def _header(sample: list[str], kind: ListKind, is_table: bool, bad: BadLines) -> tuple[Header, list[str]]:
    """With what its columns mean. Where there is none, its line is 0."""

    def is_wide_header(names: list[str]) -> bool:
        if kind.has_pairs or not is_table:
            return TERM in names and len(set(names).intersection(_COLUMNS)) > 1
        return TERM in names and sum(map(bool, names)) > 1

    likely = likely_header(sample)
    for separator in dict.fromkeys([likely.separator, *SEPARATORS]):
        rows = sampled_rows(sample, separator)[0]
        place, names = header_above(rows, is_wide_header)
        if names:
            return Header(separator, rows[place][0], [*map(column_name, rows[place][1])]), names
    names = [TERM, FIX] if kind.has_pairs else [TERM]
    if is_table:
        rows = sampled_rows(sample, likely.separator)[0]
    else:
        rows = [
            (n, [line])
            for n, line in enumerate(sample, 1)
            if line.strip() and not line.lstrip().startswith("# ")
        ]
    if not kind.has_pairs and (lone := _lone_header(rows, is_table, bad)):
        return Header(likely.separator, lone[0], [*map(column_name, lone[1])]), names
    if is_table and any(likely.names[len(names) :]):
        raise UserError(f"{bad.name} has no column named term")
    refuse_unknown_header([(line, cells[: len(names)]) for line, cells in rows], bad, names)
    return Header(likely.separator, 0, names + likely.names[len(names) :]), names


def _lone_header(rows: list[Row], is_table: bool, bad: BadLines) -> Row | None:
    """A header over one column. Further down than a title would reach, `name` is a term."""
    for i, (line, cells) in enumerate(rows[: _TITLE_ROWS + 1] if is_table else rows[:1]):
        if column_name(cells[0]) == TERM or (is_table and named_columns(cells[:1]) == [TERM]):
            if i and rows[i - 1][0] == line - 1:
                bad.add(line, f"{cells[0]} may be a header or a term: begin the file with the line `term`")
            return line, cells
    return None


def _entry(
    row: dict[str, str], kind: ListKind, scope: str | None, expires: float | None, anywhere: bool | None
) -> Entry:
    cell = row.get
    if (cell("list") or kind).lower() != kind:
        raise UserError(f"this is an entry of the {row['list']} list, not of the {kind} list")
    if (state := (cell("state") or EntryState.ACTIVE).lower()) not in EntryState.__members__.values():
        raise UserError(f"the state must be {', '.join(EntryState)}")
    if kind.has_pairs and not cell("to") and state != EntryState.REMOVED:
        raise UserError("expected a query and its fix, with a tab or a comma between them")
    if anywhere is None and _ANYWHERE in row and (anywhere := _ANSWERS.get(row[_ANYWHERE].lower())) is None:
        raise UserError(f"{_ANYWHERE} must be true or false")
    if expires is None and cell("expires"):
        expires = NEVER if row["expires"].lower() == "never" else parse_end(row["expires"])
    entry = make_entry(
        kind,
        cell("term", ""),
        cell("to", ""),
        scope=cell("index", "") if scope is None else scope,
        source=cell("source") or "import",
        expires=expires,
        note=cell("note", ""),
        anywhere=anywhere,
    )
    if len(row) == 1:
        return entry
    count = parse_count(cell("count", "")) or 0
    added = parse_time(row["added"]) if cell("added") else entry.added
    sources = tuple(entry.sources[0].split(_SOURCES))
    return replace(entry, sources=sources, added=added, state=EntryState(state), count=count)
