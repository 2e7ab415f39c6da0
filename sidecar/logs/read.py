"""A query log in any of the usual formats, which its first lines tell. It is read as a stream."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sidecar.cluster.connection import Cluster
from sidecar.corpus.texts import Logged
from sidecar.errors import UserError
from sidecar.files import OBJECTS, TABLES
from sidecar.files.encodings import Encodings, encoding_of
from sidecar.files.lines import BadLines, ending, read_lines
from sidecar.files.objects import read_values
from sidecar.files.tables import SAMPLE_LINES, Header, column_name, likely_header, named_header, read_rows
from sidecar.logs import nginx, slow
from sidecar.logs.columns import NAMES, converter
from sidecar.logs.console import as_written
from sidecar.logs.objects import read_objects
from sidecar.logs.records import Event, LoggedSearch

LONGEST_QUERY = 1000
UBI_QUERIES, UBI_EVENTS = "ubi_queries", "ubi_events"
_CONSOLE_LINES = 2000
"""How far down a node's first line may be, below those of start-up scripts and other containers."""

_TOTALS = {"total", "totals", "grand total", "合计", "总计", "合計", "總計", "総計"}
_URL = re.compile(r"(?:^|(?<=,))\s*([a-z]{4,}):/+", re.IGNORECASE)  # a Path has made one slash of the two
_JSON = re.compile(r'\s*\[?\s*\{\s*"|\s*[\[{]\s*$')
_COUNTED = re.compile(r" +(\d{1,12}) (.*)")  # by `uniq -c`
_ENDS_IN_COUNT = re.compile(r'[,;|\t] *"?\d+"?\s*$')


class Log:
    def __init__(
        self,
        source: str | Path,
        encoding: Encodings = None,
        field: str | None = None,
        access: tuple[Any, ...] = (),
    ) -> None:
        """From a file, or from the UBI indices of the cluster at a URL.

        `field` names the column, key or URL parameter that holds the query, if its name is not a usual one.
        `access` is what `Cluster.parse` takes after the URL.
        """
        url, is_url = _URL.subn(r"\1://", str(source))
        self._source = Cluster.parse(url, *access) if is_url else Path(source)
        self.name = str(self._source if isinstance(self._source, Path) else self._source.url)
        """With no credentials."""
        self.bad = BadLines(self.name, tolerated=True)
        self._encoding, self._field = encoding, field
        self._if_empty = f"give one a line, or in a column, key or URL parameter named {field or 'query'}"

    @property
    def address(self) -> str:
        """The same from any working folder."""
        return str(self._source.absolute()) if isinstance(self._source, Path) else self.name

    def __iter__(self) -> Iterator[LoggedSearch]:
        """Raises UserError at the end if there was none."""
        empty = True
        for record in self.records(UBI_QUERIES):
            if isinstance(record, LoggedSearch):
                empty = False
                yield record
        if empty:
            raise self.holds_nothing()

    def events(self) -> Iterator[Event]:
        return (record for record in self.records(UBI_EVENTS) if isinstance(record, Event))

    def records(self, *indices: str) -> Iterator[LoggedSearch | Event]:
        """All that a file holds, or what is in these indices of a cluster."""
        self.bad = bad = BadLines(self.name, tolerated=True)
        if isinstance(self._source, Path):
            records = self._from_file(self._source)
        else:
            from sidecar.cluster.scan import scan_sources

            documents = chain.from_iterable(scan_sources(self._source, index) for index in indices)
            records = read_objects(enumerate(documents, 1), bad, self._field)
        for record in records:
            if isinstance(record, LoggedSearch):
                if len(record.text) > LONGEST_QUERY:
                    bad.remarks["long"] = f"ignored queries of over {LONGEST_QUERY:,} characters"
                    continue
                record.text = " ".join(record.text.split())
                if not (record.text and record.count):
                    continue
            yield record

    def holds_nothing(self) -> UserError:
        why = self.bad.summary().partition("\n")[0].removeprefix(f"{self.name}: ")
        return UserError(f"{self.name} holds no queries: {why or self._if_empty}")

    def _from_file(self, path: Path) -> Iterator[LoggedSearch | Event]:
        lines = read_lines(path, self._encoding, self.bad)
        start = list(islice(lines, _CONSOLE_LINES))
        lines, sample = chain(start, lines), start[:SAMPLE_LINES]
        filled = [line for line in sample if line.strip()]
        written = [as_written(line) for line in start if line.strip()]
        # Only for the formats that programs write. In a table, `ann | walet` has no prefix.
        unwrapped = lines if set(written) <= set(start) else map(as_written, lines)

        def mostly(
            pattern: re.Pattern[str], anywhere: bool = False, share: float = 0.3, among: list[str] = filled
        ) -> bool:
            test = pattern.search if anywhere else pattern.match
            return sum(bool(test(line[:20_000])) for line in among) > share * len(among)

        if slow.is_node_log(written):
            self._if_empty = "it is a node's log with no search in it: turn the slow log on"
            return slow.read_slow_log(unwrapped, self.bad)
        if mostly(nginx.LINE, among=written):
            encoding = encoding_of(path, self._encoding)
            return nginx.read_requests(unwrapped, self.bad, encoding, self._field)
        if ending(path) in OBJECTS or mostly(_JSON, among=written) or (filled and filled[0].strip() in "[{"):
            return read_objects(read_values(unwrapped, self.bad), self.bad, self._field)
        if mostly(_COUNTED, share=0.9):
            return (LoggedSearch(found[2], int(found[1])) for found in map(_COUNTED.match, lines) if found)
        is_table = ending(path) in TABLES or sum("\t" in line.strip() for line in filled) > 0.9 * len(filled)
        header = named_header(sample, [column_name(self._field)] if self._field else NAMES["text"])
        # In a list of queries, a line that says `search` is a query.
        if header and (is_table or _heads_a_table(header, sample)):
            return self._from_table(lines, header)
        if not is_table:
            return map(LoggedSearch, lines)
        guess = likely_header(sample)
        if (
            len(guess.names) == 2
            and mostly(_ENDS_IN_COUNT, anywhere=True, share=0.9)
            and guess.names[1].isdecimal()
        ):
            return self._from_table(lines, Header(guess.separator, 0, ["query", "count"]))
        if len(guess.names) > 1 or self._field:
            raise UserError(
                f"{path} has no column named {self._field or 'query'}: "
                f"it begins with {', '.join(guess.names)[:200]}"
            )
        return self._from_table(lines, Header(",", 0, ["query"]))

    def _from_table(self, lines: Iterator[str], header: Header) -> Iterator[LoggedSearch]:
        convert, width = converter(header.names, self.bad, self._field), len(header.names)
        assert convert
        for number, cells in read_rows(lines, header, self.bad):
            try:
                if len(cells) > width and any(cells[width:]):
                    raise ValueError("more cells than columns")
                if not cells[0].startswith(("# ", "##")) and not _is_total(search := convert(cells)):
                    yield search
            except ValueError as error:
                self.bad.add(number, str(error))


def read_queries(path: Path, encoding: Encodings = None, field: str | None = None) -> Iterator[Logged]:
    """Just the queries, each with its count and time. Bad lines are reported on standard error at the end."""
    log = Log(path, encoding, field)
    yield from ((search.text, search.count, search.time) for search in log)
    log.bad.warn()


def _is_total(row: LoggedSearch) -> bool:
    """A report's row of sums, which would pass for its busiest query."""
    return row.text.lower() in _TOTALS and not (row.user or row.time)


def _heads_a_table(header: Header, sample: list[str]) -> bool:
    if len(header.names) == 1:
        return header.line == 1 and header.names == ["query"]
    rows = [line for line in sample[header.line :] if line.strip()]
    return sum(header.separator in line for line in rows) > len(rows) / 2
