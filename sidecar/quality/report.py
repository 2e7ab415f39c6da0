"""Is it helping? Wrong corrections lower the zero-result rate too, so it is never reported alone."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

import msgspec

from sidecar.errors import UserError
from sidecar.quality import audit
from sidecar.quality.events import ShownPair
from sidecar.quality.store import COMPLAINTS, COUNTER_DAYS, DAY, JournalStore
from sidecar.quality.votes import votes

MAX_DAYS = COUNTER_DAYS // 2
"""Half of what is kept, so that the period before a report's is still there to compare with."""


class Figures(msgspec.Struct):
    """admin.proto defines each."""

    date: str
    searches: int = 0
    empty: int = 0
    suggested: int = 0
    replaced: int = 0
    shadowed: int = 0
    silent: int = 0
    failed_checks: int = 0
    accepts: int = 0
    clicks: int = 0
    first_clicks: int = 0
    complaints: int = 0
    unmatched: int = 0
    zero_rate_before: float | None = None
    zero_rate_after: float | None = None
    zero_rate_unshadowed: float | None = None
    acceptance: float | None = None
    first_click_rate: float | None = None


class Complained(ShownPair, frozen=True):
    count: int


class Tuned(msgspec.Struct, frozen=True):
    """What an index's tuning gained over the ranker as it ships, on labels that were held out from it."""

    index: str
    time: float
    labels: int
    errors_before: int
    errors_after: int


class Report(msgspec.Struct):
    total: Figures
    previous: Figures
    days: list[Figures]
    indices: list[str]
    complained: list[Complained]
    audit: audit.Audit | None
    tunings: list[Tuned]


def report(store: JournalStore, days: int = 7, index: str = "", tunings: Iterable[Tuned] = ()) -> Report:
    """For the last `days` UTC days, today included."""
    if not 1 <= days <= MAX_DAYS:
        raise UserError(f"a report covers 1 to {MAX_DAYS} days")
    end = int(time.time() // DAY) + 1
    start = end - days
    by_day: dict[int, Counter[str]] = defaultdict(Counter)
    indices = set()
    for (day, name, figure), count in store.counts(range(start - days, end)).items():
        if day >= start and name:
            indices.add(name)
        if index in ("", name):
            by_day[day][figure] += count

    def summed(first: int, length: int) -> Figures:
        return _figures(first, sum((by_day[day] for day in range(first, first + length)), Counter()))

    pairs, spellings, users = (
        Counter[tuple[str, str, str]](),
        dict[object, tuple[str, str, str]](),
        set[object](),
    )
    for each in votes(store, COMPLAINTS, days):
        # A user's complaints of one pair count once.
        if index in ("", each.index) and each.time >= start * DAY and (each.key, each.voter) not in users:
            pairs[spellings.setdefault(each.key, (each.index, each.typed, each.suggested))] += 1
            users.update([(each.key, each.voter)] * each.is_user)
    return Report(
        total=summed(start, days),
        previous=summed(start - days, days),
        days=[summed(day, 1) for day in range(start, end)],
        indices=sorted(indices),
        complained=[Complained(*pair, count) for pair, count in pairs.most_common(10)],
        audit=audit.latest_settled(store),
        tunings=[each for each in tunings if index in ("", each.index)],
    )


def _figures(day: int, counts: Counter[str]) -> Figures:
    f = msgspec.convert({"date": f"{datetime.fromtimestamp(day * DAY, UTC):%F}", **counts}, Figures)
    # A hook sends its counts less often than its suggestions.
    empty = max(f.empty, f.suggested + f.replaced + f.shadowed + f.silent + f.failed_checks)
    left = empty - f.suggested - f.replaced
    f.zero_rate_before, f.zero_rate_after = _rate(empty, f.searches), _rate(left, f.searches)
    f.zero_rate_unshadowed = _rate(left - f.shadowed, f.searches)
    # An application that sends no such feedback has no rate, rather than a rate of 0.
    f.acceptance = _rate(f.accepts, f.suggested) if f.accepts or f.clicks or f.complaints else None
    f.first_click_rate = _rate(f.first_clicks, f.accepts + f.replaced) if f.accepts or f.clicks else None
    return f


def _rate(part: int, whole: int) -> float | None:
    return min(part / whole, 1.0) if whole else None
