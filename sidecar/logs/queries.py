"""Just the queries of a log, each with its count and time."""

import sys
from collections.abc import Iterator
from pathlib import Path

from sidecar.corpus.texts import Logged
from sidecar.files.encodings import Encodings
from sidecar.logs.read import Log


def read_queries(path: Path, encoding: Encodings = None, field: str | None = None) -> Iterator[Logged]:
    """Bad lines are reported on standard error at the end."""
    log = Log(path, encoding, field)
    yield from ((search.text, search.count, search.time) for search in log)
    if summary := log.bad.summary():
        print(summary, file=sys.stderr)
