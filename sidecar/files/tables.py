"""CSV and its kin as people save them: any usual separator, with titles and comments above the header."""

import csv
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from sidecar.files.lines import LONGEST_LINE, BadLines

SAMPLE_LINES = 200
SEPARATORS = ",\t;|"
_HEADER_ROWS = 40
_LOG_ROW_LINES = 20
"""In a log, a quote that stays open for longer is a stray one."""
_GAP = re.compile(r"[\s_-]+")

Row = tuple[int, list[str]]
"""The number of its first line, and its cells."""


class Header(NamedTuple):
    separator: str
    line: int
    names: list[str]


def column_name(text: str) -> str:
    """`Search_Term` → `search term`"""
    return _GAP.sub(" ", text.lower()).strip()


def named_header(sample: list[str], known: Collection[str]) -> Header | None:
    """The first row with a `known` name. One cell alone may be a title, so a full row wins."""
    found = []
    for separator in SEPARATORS:
        rows, width = sampled_rows(sample, separator)
        for line, cells in rows[:_HEADER_ROWS]:
            names = [*map(column_name, cells)]
            if any(name in known for name in names):
                fits = 1 < width <= len(names) and sum(map(bool, names)) > 1
                found.append(((not fits, line, -len(names)), Header(separator, line, names)))
    return min(found)[1] if found else None


def likely_header(sample: list[str]) -> Header:
    """With no name to go by: the first row about as full as the table is wide."""

    def evenness(separator: str) -> tuple[int, int]:
        rows, width = sampled_rows(sample, separator)
        return sum(len(cells) == width for _, cells in rows) if width > 1 else 0, width

    separator = max(SEPARATORS, key=evenness)
    rows, width = sampled_rows(sample, separator)
    filled = [sum(map(bool, cells)) for _, cells in rows]
    least = min(max(filled, default=0), width, max(2, (width + 1) // 2))
    for (line, cells), count in zip(rows, filled, strict=True):
        if count >= least and (len(cells) >= width or count == max(filled)):
            return Header(separator, line, [*map(column_name, cells)])
    return Header(separator, 0, [""])


def sampled_rows(sample: list[str], separator: str) -> tuple[list[Row], int]:
    """The rows that are no comments, and their commonest width."""
    rows = _rows(enumerate(sample, 1), separator, BadLines("", tolerated=True))
    kept = [(line, cells) for line, cells in rows if not cells[0].lower().startswith(("# ", "##", "sep="))]
    widths = Counter(len(cells) for _, cells in kept)
    return kept, max(widths, key=lambda width: (widths[width], width), default=1)


def read_rows(lines: Iterable[str], header: Header, bad: BadLines) -> Iterator[Row]:
    """Those below the header that hold anything, each at least as wide as the header."""
    width = len(header.names)
    for line, cells in _rows(
        islice(enumerate(lines, 1), header.line, None), header.separator, bad, width > 1
    ):
        if len(cells) < width:
            cells += [""] * (width - len(cells))
        if cells[0][:1].lower() != header.names[0][:1] or not _repeats(cells, header.names):
            yield line, cells


def _repeats(cells: list[str], names: list[str]) -> bool:
    """Whether it is the header again, as in files that were joined."""
    return len(names) > 1 and all(column_name(a) == b for a, b in zip(cells, names, strict=False))


def _rows(
    lines: Iterator[tuple[int, str]], separator: str, bad: BadLines, split: bool = True
) -> Iterator[Row]:
    csv.field_size_limit(LONGEST_LINE)
    taken: list[tuple[int, str]] = []
    again: deque[tuple[int, str]] = deque()

    def continued() -> Iterator[str]:
        size = 0
        while size < LONGEST_LINE and not (bad.tolerated and len(taken) >= _LOG_ROW_LINES):
            if (following := again.popleft() if again else next(lines, None)) is None:
                return
            taken.append(following)
            size += len(following[1])
            yield following[1] + "\n"

    while numbered := again.popleft() if again else next(lines, None):
        number, line = numbered
        cells = line.split(separator) if split else [line]
        if '"' in line:
            taken.clear()
            source = chain([line.rstrip(" ") + "\n"], continued())
            try:
                cells = next(csv.reader(source, delimiter=separator, strict=True, skipinitialspace=True))
            except csv.Error:
                again.extendleft(reversed(taken))
                if separator != "\t" and split:  # TSV seldom quotes, so there a quote is just text
                    bad.add(number, "a stray quote")
                    continue
            cells = cells if split else [separator.join(cells)]
        cells = [*map(str.strip, cells)]
        if any(cells):
            yield number, cells


def as_text(cell: str) -> str:
    """A cell that no spreadsheet takes for a formula. `from_text` undoes it."""
    return _FORMULA.sub("'", cell)


def from_text(cell: str) -> str:
    return _GUARD.sub("", cell)


# Also after a separator, where a spreadsheet of another locale would cut the cell.
_START, _SIGN = r"(?:^|(?<=[,;|\t\n\r]))", r"""['"\s]*[-=+@－＝＋＠]"""
_FORMULA = re.compile(f"{_START}(?={_SIGN})")
_GUARD = re.compile(f"{_START}'(?={_SIGN})")
