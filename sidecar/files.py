"""Records from a text, CSV or JSON Lines file, gzipped or not. The name's ending tells which."""

import csv
import gzip
import io
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

import msgspec
import webencodings

from sidecar.errors import UserError

LONGEST_LINE = 10_000_000
"""In characters. It holds for a CSV cell too."""
_SEPARATORS = ",\t;|"
_SAMPLE_LINES = 200

Record = dict[str, list[str]]
"""Texts by the lower-case name of their column or key. A line of plain text has the name `PLAIN`."""
PLAIN = ""


def read_records(path: Path, encoding: str = "utf-8") -> Iterator[Record]:
    """Every record that holds some text. A byte-order mark overrides `encoding`."""
    ending = Path(path.name.lower().removesuffix(".gz")).suffix
    lines = _lines(path, encoding)
    records: Iterable[Record]
    if ending in (".csv", ".tsv"):
        records = _table(path, lines)
    elif ending in (".jsonl", ".ndjson", ".json"):
        records = _json(path, lines)
    else:
        records = ({PLAIN: [line.strip()]} for line in lines)
    return (record for record in records if any(map(any, record.values())))


def read_documents(path: Path, fields: Sequence[str] = (), encoding: str = "utf-8") -> Iterator[list[str]]:
    """Each document's texts, from `fields` or else from all columns or keys."""
    wanted = [field.strip().lower() for field in fields]
    names: dict[str, None] = {}
    for record in read_records(path, encoding):
        names.update(dict.fromkeys(record))
        chosen = [name for name in record if not wanted or any(_is_in(name, field) for field in wanted)]
        yield [text for name in chosen for text in record[name] if text]
    if not names:
        raise UserError(f"{path} holds no documents")
    for field in wanted:
        if not any(_is_in(name, field) for name in names):
            raise UserError(
                f"{path} has no field named {field}; it has {', '.join(islice(names, 20)) or 'plain lines'}"
            )


def _is_in(name: str, field: str) -> bool:
    return name == field or name.startswith(field + ".")


def _lines(path: Path, encoding: str) -> Iterator[str]:
    if webencodings.lookup(encoding) is None:
        raise UserError(f"no encoding is named {encoding}")
    newlines, rest = io.IncrementalNewlineDecoder(None, translate=True), ""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            chunks, _ = webencodings.iter_decode(
                iter(partial(file.read, 1 << 20), b""), encoding, errors="strict"
            )
            for chunk in chunks:
                if "\0" in chunk:
                    raise UnicodeError
                *lines, rest = (rest + newlines.decode(chunk)).split("\n")
                if len(rest) > LONGEST_LINE:
                    raise UserError(f"{path} has a line of over {LONGEST_LINE:,} characters")
                yield from lines
    except UnicodeError:
        raise UserError(
            f"{path} is not {encoding} text: name its encoding with --encoding, such as gbk or shift_jis"
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    yield rest


def _table(path: Path, lines: Iterator[str]) -> Iterator[Record]:
    """The header is the first row about as full as the table is wide: titles and blank rows precede it."""
    csv.field_size_limit(LONGEST_LINE)
    sample = list(islice(lines, _SAMPLE_LINES))
    if sample[0].lower().startswith("sep="):  # Excel's hint
        sample[0] = ""

    def shape(separator: str) -> tuple[bool, int, int]:
        widths = Counter(len(row) for row in csv.reader(sample, delimiter=separator) if any(row))
        width, rows = max(widths.items(), key=lambda pair: pair[::-1], default=(1, 0))
        # Commas in one column's text make no table: the header would have them too.
        return (
            width > 1
            and any(
                len(row) == width for row in islice(filter(any, csv.reader(sample, delimiter=separator)), 10)
            ),
            rows,
            width,
        )

    try:
        separator = max(_SEPARATORS, key=shape)
        filled = [sum(map(bool, map(str.strip, row))) for row in csv.reader(sample, delimiter=separator)]
        least = max(min(shape(separator)[2], max(filled, default=0), 2), 1)
        reader = csv.reader(
            (line + "\n" for line in chain(sample, lines)),
            delimiter=separator,
            strict=True,
            skipinitialspace=True,
        )
        rows = ([cell.strip() for cell in row] for row in reader)
        header = [name.lower() for name in next((row for row in rows if sum(map(bool, row)) >= least), [])]
        for row in rows:
            record: Record = {}
            for i, cell in enumerate(row):  # cells past the header's end belong to its last column
                record.setdefault(header[min(i, len(header) - 1)], []).append(cell)
            yield record
    except csv.Error as error:
        raise UserError(
            f"{path} is not valid CSV near line {reader.line_num}: {error} (look for a stray quote)"
        ) from None


def _json(path: Path, lines: Iterator[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            value = msgspec.json.decode(line)
            for each in value if isinstance(value, list) else [value]:
                yield _flatten(each, PLAIN, {})
        except (msgspec.DecodeError, RecursionError) as error:
            raise UserError(
                f"{path}, line {number}: expected one JSON value on each line ({error})"
            ) from None


def _flatten(value: object, name: str, record: Record) -> Record:
    if isinstance(value, dict):
        for key, inner in value.items():
            _flatten(inner, f"{name}.{key.lower()}" if name else key.lower(), record)
    elif isinstance(value, list):
        for inner in value:
            _flatten(inner, name, record)
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        record.setdefault(name, []).append(str(value))
    return record
