"""Just the queries of a log."""

import sys
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path

from sidecar.logs.read import Log

_MOST_REPEATS = 1000


def read_queries(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """A counted one comes that often, up to a limit. Bad lines are reported on standard error at the end."""
    log = Log(path, encoding)
    for search in log:
        yield from repeat(search.text, min(search.count, _MOST_REPEATS))
    if summary := log.bad.summary():
        print(summary, file=sys.stderr)
