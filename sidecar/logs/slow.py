"""The engines' slow logs, as text or JSON: a line for each request, or for each shard and phase."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from sidecar.cluster.schema import Schema
from sidecar.files.lines import BadLines
from sidecar.logs.records import LoggedSearch
from sidecar.query.suggest import CHECK_TAG
from sidecar.query.user_text import user_texts
from sidecar.times import parse_time

_SLOW = re.compile(r'took_millis(?:\[|": ?)')
_OF_A_NODE = re.compile(
    r"\[\d{4}-[^]]+\]\[[A-Z ]{4,5}\]\[[^]]+\] ?\["
    r'|\{(?=.*"(?:component|log\.logger)":).*"(?:elasticsearch\.)?node\.name":'
)
_TEXT = re.compile(r"\[([^]]+)\]\[[^]]*\]\[([^]]+)\] ?\[[^]]*\] (\[\S+\]\[\d+\])? ?took\[(.*?), source\[(.*)")
_SOURCE_END = re.compile(r"\], (?:extra_source|id)\[[^]]*\](?:, \w+\[[^]]*\])*,? *$|\],? *$")
_HITS, _SHARDS = re.compile(r"total_hits\[(\d+)"), re.compile(r"total_shards\[(\d+)")
_SAME_SEARCH_SECONDS = 2


class _Line(NamedTuple):
    time: float
    fetch: bool
    shard: str
    """Empty for a whole request."""
    shards: int
    hits: int | None
    source: str


@dataclass(slots=True)
class _Gathered:
    first: _Line
    hits: dict[str, int | None] = field(default_factory=dict)

    def total(self) -> int | None:
        """The search's hits. None if the logged shards found nothing, but others were not logged."""
        found = sum(filter(None, self.hits.values()))
        complete = len(self.hits) >= self.first.shards and None not in self.hits.values()
        return found if found or complete else None


def is_node_log(sample: list[str]) -> bool:
    """Whether these are the first lines of a slow log, or of a node's console, which may hold one."""
    filled = [line[:20_000] for line in sample if line.strip()]
    slow = [line for line in filled if _SLOW.search(line) and "search_type" in line and "source" in line]
    # A few of a node's other lines may be error messages that somebody searched for.
    own = [line for line in filled if _OF_A_NODE.match(line)]
    return (
        len(own) > max(2, len(filled) / 50) or len(slow) > 0.3 * len(filled) or not set(own).isdisjoint(slow)
    )


def read_slow_log(lines: Iterable[str], bad: BadLines) -> Iterator[LoggedSearch]:
    """Each search once, however many lines it left. A node's other lines and the checks are left out."""
    waiting: dict[str, _Gathered] = {}
    for number, text in enumerate(lines, 1):
        if not _SLOW.search(text) or CHECK_TAG in text:
            continue
        try:
            line = _from_json(text) if text.lstrip().startswith("{") else _from_text(text)
            query = _query(line.source)
        except ValueError, KeyError, TypeError, AttributeError, RecursionError:
            bad.add(number, "no slow-log line with a whole source")
            continue
        if line.fetch or not query:
            continue
        while waiting and abs(line.time - next(iter(waiting.values())).first.time) > _SAME_SEARCH_SECONDS:
            yield _search(waiting.pop(next(iter(waiting))))
        if not line.shard:
            waiting.pop(line.source, None)
            yield LoggedSearch(query, time=line.time, hits=line.hits)
            continue
        if line.source in waiting and line.shard in waiting[line.source].hits:
            yield _search(waiting.pop(line.source))
        waiting.setdefault(line.source, _Gathered(line)).hits[line.shard] = line.hits
    yield from map(_search, waiting.values())


def _search(gathered: _Gathered) -> LoggedSearch:
    return LoggedSearch(_query(gathered.first.source), time=gathered.first.time, hits=gathered.total())


def _from_text(text: str) -> _Line:
    if (found := _TEXT.match(text)) is None:
        raise ValueError
    when, logger, shard, details, rest = found.groups()
    hits, shards = _HITS.search(details), _SHARDS.search(details)
    counts = int(shards[1]) if shards else 1, int(hits[1]) if hits else None
    return _Line(parse_time(when), "fetch" in logger, shard or "", *counts, _SOURCE_END.sub("", rest, 1))


def _from_json(text: str) -> _Line:
    line = {
        key.removeprefix("elasticsearch.slowlog."): value for key, value in msgspec.json.decode(text).items()
    }
    hits, shards = re.match(r"\d+", str(line.get("total_hits"))), int(line.get("total_shards", 0))
    return _Line(
        parse_time(line.get("timestamp") or line["@timestamp"]),
        "fetch" in line.get("component", line.get("log.logger", "")),
        str(line["message"]) if shards else "",
        shards,
        int(hits[0]) if hits else None,
        str(line.get("source", "")),
    )


@lru_cache(maxsize=4096)
def _query(source: str) -> str:
    with suppress(msgspec.DecodeError):
        return plain_words(msgspec.json.decode(source or "{}"))
    return plain_words(
        msgspec.json.decode(msgspec.json.decode(f'"{source}"'))
    )  # Elasticsearch escapes it twice


def plain_words(search: Any) -> str:
    """The words that the sidecar itself would take for the user's. Empty if there are none."""
    found = user_texts(search, Schema()) if isinstance(search, dict) and "query" in search else []
    return found[0].words.plain if found else ""
