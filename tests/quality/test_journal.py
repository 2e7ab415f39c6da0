"""The journal, its feedback and the report, on Redis and on the file alike."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import servers
from redis import Redis

from sidecar.correct.suggestion import suggestion_id
from sidecar.errors import UserError
from sidecar.quality.events import EmptySearch, ShownOffer
from sidecar.quality.feedback import feedback
from sidecar.quality.journal import MAX_INDICES, MAX_WAITING, OTHER_INDICES, Journal, searches
from sidecar.quality.location import open_store
from sidecar.quality.report import report
from sidecar.quality.store import DAY, SAMPLES, SEARCHES, SHOWN

PAIR = {"typed": "wireles mouse", "suggested": "wireless mouse"}


def shown(
    typed: str = PAIR["typed"], suggested: str = PAIR["suggested"], index: str = "shop", **more
) -> EmptySearch:
    return EmptySearch(index=index, typed=typed, offers=(ShownOffer(suggested, 0.9, "edit"),), **more)


def test_the_report_gives_the_four_figures_together(journal, store):
    journal.count("shop", searches=200, empty=20)
    for search in [shown()] * 8 + [shown(mode="replace")] * 2 + [shown(mode="shadow")] * 4:
        journal.record(search)
    journal.record(EmptySearch(index="shop", typed="mallet"))
    journal.record(EmptySearch(index="shop", typed="secrte", unchecked=1))
    by_id = feedback("accept", suggestion_id(**PAIR))
    clicks = [feedback("click", position=position, **PAIR) for position in (1, 1, 4)]
    journal.add_feedback([by_id] * 6 + clicks + [feedback("complaint", **PAIR)])
    journal.flush()
    found = report(store)
    total = found.total
    assert (total.zero_rate_before, total.zero_rate_after, total.zero_rate_unshadowed) == (0.1, 0.05, 0.03)
    assert (total.acceptance, total.first_click_rate, total.complaints) == (6 / 8, 2 / 8, 1)
    assert (total.silent, total.failed_checks, total.clicks) == (1, 1, 3)
    assert [(each.index, each.typed, each.count) for each in found.complained] == [
        ("shop", "wireles mouse", 1)
    ]
    assert len(found.days) == 7


def test_no_feedback_is_no_rate_rather_than_a_rate_of_zero(journal, store):
    journal.record(shown())
    journal.flush()
    total = report(store).total
    assert (total.suggested, total.zero_rate_before, total.acceptance, total.first_click_rate) == (
        1,
        *[None] * 3,
    )


def test_indices_and_periods_are_kept_apart(journal, store):
    for search in [
        shown(index="日本 docs"),
        shown(),
        shown(time=time.time() - 8 * DAY),
        shown(time=time.time() - 20 * DAY),
    ]:
        journal.record(search)
    journal.flush()
    found = report(store, 7, "shop")
    assert (found.total.suggested, found.previous.suggested, found.indices) == (1, 1, ["shop", "日本 docs"])
    assert report(store, 30).total.suggested == 4
    with pytest.raises(UserError, match="1 to 200 days"):
        report(store, 0)


def test_feedback_waits_for_a_search_that_another_replica_still_holds(where, store):
    first, second = Journal(open_store(*where)), Journal(open_store(*where))
    first.record(shown())
    second.add_feedback([feedback("accept", **PAIR), feedback("accept", "0" * 16)])
    second.flush()
    first.flush()
    second.flush(last=True)
    assert (report(store, index="shop").total.accepts, report(store).total.unmatched) == (1, 1)


def test_feedback_with_a_key_counts_once_and_the_key_is_not_stored(redis_url):
    journal = Journal(open_store(redis_url, None))
    journal.record(shown())
    for _ in range(2):
        journal.add_feedback(
            [feedback("accept", key=key, **PAIR) for key in ("query-1", "query-1", "query-2")]
        )
        journal.flush()
    assert report(journal.store).total.accepts == 2
    with Redis.from_url(redis_url) as client:
        client.config_set("rdbcompression", "no")
        assert not any(b"query-1" in client.dump(key) for key in client.scan_iter())
        assert all(client.ttl(key) > 0 for key in client.scan_iter())


def test_concurrent_writers_lose_nothing(where, store):
    def write(_):
        journal = Journal(open_store(*where))
        for _ in range(10):
            journal.record(shown())
            journal.flush()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert report(store).total.suggested == len(searches(store, 1)) == 40


def test_the_store_is_bounded_in_size_and_age(store, monkeypatch):
    numbers = [b"%d" % i for i in range(SAMPLES.entries + 50)]
    small = SEARCHES._replace(entries=2_500)
    store.append(small, numbers * 3)
    store.put(SAMPLES, {"old": b""})
    store.put(SAMPLES, {each.decode(): each for each in numbers})
    store.put(SHOWN, {"id": b"pair"})
    store.prune()
    assert store.latest(small, 1) == (numbers * 3)[::-1][:2_500]
    assert len(store.get(SAMPLES, ["old", *(each.decode() for each in numbers)])) == SAMPLES.entries
    assert store.get(SAMPLES, ["old"]) == {}
    later = time.time() + 31 * DAY
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        store.prune()
    assert (store.latest(SEARCHES, 30), store.get(SHOWN, ["id"])) == ([], {})


def test_callers_cannot_grow_it_with_names_or_long_texts(journal, store):
    for number in range(MAX_INDICES + 5):
        journal.count(f"index-{number}", searches=1, empty=0)
    journal.record(shown("x" * 9999, "y" * 9999, "i" * 9999, first_hit="z" * 9999))
    journal.flush()
    assert len(report(store).indices) == MAX_INDICES + 1
    assert report(store, index=OTHER_INDICES).total.searches == 5
    assert len(store.latest(SEARCHES, 1)[0]) < 1500


def test_it_waits_in_bounded_memory_while_redis_is_down():
    port = servers.free_port()
    journal = Journal(open_store(f"redis://:s3cret@127.0.0.1:{port}", None))
    for _ in range(MAX_WAITING + 3):
        journal.record(EmptySearch(index="shop", typed="mallet"))
    assert journal.add_feedback([feedback("accept", **PAIR)] * MAX_WAITING)
    assert not journal.add_feedback([feedback("accept", **PAIR)])
    with pytest.raises(UserError, match="cannot use Redis") as caught:
        journal.flush()
    assert "s3cret" not in str(caught.value)
    with servers.redis(port) as url, Redis.from_url(url) as client:
        client.config_set("requirepass", "s3cret")
        journal.flush()
        assert report(journal.store).total.silent == MAX_WAITING + 3
        assert (len(searches(journal.store, 1)), journal.tally()["dropped"]) == (MAX_WAITING, 3)


def test_a_damaged_or_later_file_is_named_and_left_alone(tmp_path):
    path = tmp_path / "journal.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 9")
    with pytest.raises(UserError, match="has format 9"):
        report(open_store(None, tmp_path))
    path.write_text("not a database, and long enough to tell")
    with pytest.raises(UserError, match=r"journal\.sqlite"):
        report(open_store(None, tmp_path))
    assert path.read_text().startswith("not a database")
