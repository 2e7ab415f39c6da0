"""What would have been rescued: a query log run against a snapshot, which stands in for the engine."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

import msgspec

from sidecar.correct.corrector import Corrector
from sidecar.correct.rules import Rules
from sidecar.correct.suggestion import Policy
from sidecar.logs.records import LoggedSearch
from sidecar.quality import causes


class RescuedQuery(msgspec.Struct):
    text: str
    count: int
    suggestions: list[str]
    score: float


class Replay(msgspec.Struct):
    searches: int
    estimated: int
    """Searches whose hits the log does not give, so that the snapshot decided."""
    empty: int
    rescued: int
    zero_rate_before: float
    zero_rate_after: float
    rescues: list[RescuedQuery]
    """Busiest first."""
    remaining: causes.Causes


class Tally(NamedTuple):
    searches: int
    empty: Counter[str]
    """Queries that the log says found nothing."""
    unknown: Counter[str]
    """Queries for which the log gives no hit count, or only that of a correction."""


def tally(log: Iterable[LoggedSearch]) -> Tally:
    searches, empty, unknown = 0, Counter[str](), Counter[str]()
    for search in log:
        searches += search.count
        if search.hits is None or search.corrected:
            unknown[search.text] += search.count
        elif search.hits == 0:
            empty[search.text] += search.count
    return Tally(searches, empty, unknown)


def replay(
    counted: Tally,
    corrector: Corrector,
    rules: Rules,
    policy: Policy,
    progress: Callable[[list[str]], Iterable[str]] = iter,
) -> Replay:
    """Each distinct query is corrected once. Where the log gives the hits, it is believed."""
    searches, empty, unknown = counted
    rescues, left = [], Counter[causes.IndexQuery]()
    for text in progress(sorted(empty.keys() | unknown.keys())):
        found = corrector.rescue(text, rules=rules, policy=policy)
        count = empty[text] + (unknown[text] if found or not corrector.has_hits(text) else 0)
        if found:
            rescues.append(RescuedQuery(text, count, [each.text for each in found], round(found[0].score, 4)))
        elif count:
            left["", text] = count
    rescued = sum(each.count for each in rescues)
    diagnoses = {query: causes.diagnose([corrector], rules, query[1]) for query in causes.busiest(left)}
    return Replay(
        searches=searches,
        estimated=unknown.total(),
        empty=rescued + left.total(),
        rescued=rescued,
        zero_rate_before=(rescued + left.total()) / max(searches, 1),
        zero_rate_after=left.total() / max(searches, 1),
        rescues=sorted(rescues, key=lambda each: -each.count),
        remaining=causes.grouped(left, diagnoses),
    )
