"""Files of corrections: what was typed, a tab, what was meant, and perhaps a tab and a count."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from sidecar.corpus.priors import Pair
from sidecar.errors import UserError
from sidecar.files.counts import parse_count
from sidecar.files.encodings import Encodings
from sidecar.files.headers import FIX, TERM, header_above, refuse_unknown_header
from sidecar.files.lines import BadLines, ending, read_lines
from sidecar.files.private import write_private
from sidecar.files.tables import (
    SAMPLE_LINES,
    Header,
    Row,
    as_text,
    from_text,
    likely_header,
    read_rows,
)

_COUNT = {"count", "users", "frequency", "freq", "次数", "次數", "频次", "频率", "回数", "件数", "頻度"}


def read_pairs(path: Path, encoding: Encodings = None) -> Iterator[Pair]:
    """Every row. A header is optional, and tells the order of the columns."""
    bad = BadLines(path)
    rows = _rows(list(read_lines(path, encoding, bad)), ending(path) == ".csv", bad)
    above, names = header_above(rows, lambda names: TERM in names and FIX in names)
    if not names:
        refuse_unknown_header(rows, bad, ["typed", "meant"])
    counted = next((i for i, name in enumerate(names) if name in _COUNT), -1)
    columns = (names.index(TERM), names.index(FIX), counted) if names else (0, 1, 2)
    # Files that were joined repeat the header.
    if not (rows := [row for row in rows[above + 1 :] if not names or row[1] != rows[above][1]]):
        raise UserError(f"{path} holds no pairs")
    for number, cells in rows:
        typed, meant, count = (" ".join(cells[i].split()) if 0 <= i < len(cells) else "" for i in columns)
        if not (typed and meant):
            bad.add(number, "expected what was typed, a tab, and what was meant")
        try:
            # With no header, a third column of words is a label.
            times = parse_count(count) if above >= 0 or count[:1].isdecimal() else None
        except ValueError as error:
            bad.add(number, str(error))
        yield from_text(typed), from_text(meant), 1 if times is None else times


def _rows(lines: list[str], is_csv: bool, bad: BadLines) -> list[Row]:
    """Between tabs, quotes and commas are the searcher's, unless every line is in quotes."""
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    tabbed = any("\t" in line for _, line in filled)
    if is_csv or not tabbed or all(line[0] == line[-1] == '"' for _, line in filled):
        separator = "\t" if tabbed and not is_csv else likely_header(lines[:SAMPLE_LINES]).separator
        return list(read_rows(lines, Header(separator, 0, ["", ""]), bad))
    return [(number, line.split("\t")) for number, line in filled]


def write_pairs(path: Path, pairs: Iterable[Pair]) -> None:
    lines = (f"{as_text(typed)}\t{as_text(meant)}\t{count}\n" for typed, meant, count in pairs)
    try:
        write_private(path, "".join(["typed\tmeant\tcount\n", *lines]).encode())
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
