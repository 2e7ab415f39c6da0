"""The queries in a log: one a line, or in a column or key with a usual name."""

from collections.abc import Iterator
from pathlib import Path

from sidecar.errors import UserError
from sidecar.files import PLAIN, read_records

_NAMES = [PLAIN, "query", "user_query", "q", "search", "search term", "search_term", "keyword", "text"]


def read_queries(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    empty = True
    for record in read_records(path, encoding):
        for query in next((record[name] for name in _NAMES if name in record), []):
            empty = False
            yield query
    if empty:
        raise UserError(f"{path} holds no queries: give one a line, or in a column or key named query")
