"""Files of corrections: what was typed, a tab, what was meant, and perhaps a tab and a count."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from sidecar.errors import UserError
from sidecar.files.lines import BadLines, ending, read_lines
from sidecar.files.tables import as_text, column_name, from_text, likely_header, read_rows

_TYPED = {"typed", "typo", "query", "wrong", "source", "input"}
_MEANT = {"meant", "right", "correct", "correction", "expected", "fix", "target", "gold", "to"}


class Pair(NamedTuple):
    typed: str
    meant: str
    count: int = 1  # type: ignore[assignment]


def read_pairs(path: Path, encoding: str = "utf-8") -> Iterator[Pair]:
    """Every row. Quotes and commas are text, unless the name ends in `.csv`. A header is optional."""
    bad = BadLines(path)
    lines = list(read_lines(path, encoding, bad))
    if ending(path) == ".csv":
        rows = list(read_rows(lines, likely_header(lines[:200])._replace(line=0, names=["", ""]), bad))
    else:
        rows = [
            (n, [*map(str.strip, line.split("\t")), ""]) for n, line in enumerate(lines, 1) if line.strip()
        ]
    heads = (
        i for i, (_, c) in enumerate(rows[:20]) if column_name(c[0]) in _TYPED and column_name(c[1]) in _MEANT
    )
    rows = rows[next(heads, -1) + 1 :]
    if not rows:
        raise UserError(f"{path} holds no pairs")
    for number, (typed, meant, *rest) in rows:
        if not (typed and meant):
            bad.add(number, "expected what was typed, a tab, and what was meant")
        count = int(rest[0]) if rest and rest[0].isdecimal() and len(rest[0]) < 19 else 1
        yield Pair(from_text(typed), from_text(meant), count)


def write_pairs(path: Path, pairs: Iterable[Pair]) -> None:
    lines = (f"{as_text(typed)}\t{as_text(meant)}\t{count}\n" for typed, meant, count in pairs)
    draft = path.with_name(f".{path.name}.next")
    try:
        draft.write_text("".join(["typed\tmeant\tcount\n", *lines]), encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
