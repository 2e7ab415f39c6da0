"""The figures, the causes and the audit across the midnight that ends a week."""

import time
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from sidecar.quality import audit, causes
from sidecar.quality.events import EmptySearch, ShownOffer
from sidecar.quality.feedback import feedback
from sidecar.quality.journal import Journal
from sidecar.quality.location import open_store
from sidecar.quality.report import report
from sidecar.quality.store import DAY

# The start of this week. It lies in the past, since Redis expires keys by its own clock.
MIDNIGHT = (int(time.time()) // DAY - datetime.now(UTC).weekday()) * DAY


@pytest.fixture(params=["file", "redis"])
def journal(request, tmp_path):
    return Journal(
        open_store(request.getfixturevalue("redis_url") if request.param == "redis" else None, tmp_path)
    )


@pytest.fixture
def set_clock(monkeypatch):
    class Clock(datetime):
        @classmethod
        def now(cls, zone=None):
            return datetime.fromtimestamp(time.time(), zone)

    monkeypatch.setattr(audit, "datetime", Clock)
    return lambda after_midnight: monkeypatch.setattr(time, "time", lambda: MIDNIGHT + after_midnight)


def search(journal, typed, *fixes):
    journal.count("shop", searches=1, empty=1)
    journal.record(
        EmptySearch(index="shop", typed=typed, offers=(*map(ShownOffer, fixes),), time=time.time())
    )
    journal.flush()


def test_the_figures_and_the_causes_cut_the_days_at_the_same_midnight(journal, set_clock):
    set_clock(-1)
    search(journal, "sofa")
    search(journal, "walet", "wallet")
    set_clock(1)
    journal.add_feedback([replace(feedback("accept", typed="walet", suggested="wallet"), time=time.time())])
    for typed in ("bean grinder", "Bean  Grinder"):
        search(journal, typed)
    sunday, monday = report(journal.store, 2).days
    assert [(day.searches, day.suggested, day.accepts) for day in (sunday, monday)] == [(2, 1, 0), (2, 0, 1)]
    assert report(journal.store, 1).previous.searches == 2
    for days, counts in [(1, [2]), (2, [1, 2])]:
        assert sorted(causes.unrescued(journal.store, days, "").values()) == counts
        assert report(journal.store, days).total.silent == sum(counts)


def test_a_sample_opened_on_sunday_is_judged_on_monday_and_its_alert_stands(journal, set_clock):
    set_clock(-1)
    for word in ("wallet", "kettle", "lamp"):
        search(journal, word[1:], word)
    sunday = audit.sample(journal.store).week
    set_clock(1)
    for number in (1, 2, 3):
        audit.judge(journal.store, None, sunday, number, "wrong", "", "ann")
    monday = audit.sample(journal.store)
    assert monday.week != sunday and (len(monday.items), monday.judged) == (3, 0)
    for verdict, week in [("unsure", sunday), ("right", monday.week)]:
        for number in (1, 2, 3):
            audit.judge(journal.store, None, "", number, verdict, "", "ann")
        standing = report(journal.store).audit
        assert (standing.week, standing.alert) == (week, week == sunday)
    assert [each.share for each in audit.trend(journal.store)] == [0, 1]
