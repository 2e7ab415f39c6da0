"""What is never stored, how long the rest is, and `forget`."""

import json
import os
import time

import pytest
from redis import Redis
from servers import wait_for
from support import Sidecar, error_line, match, open_to_others, run, stored_bytes

from sidecar.cli.build import build
from sidecar.cli.train import read_training_data
from sidecar.corpus import store as folders
from sidecar.corpus.snapshot import Snapshot
from sidecar.errors import UserError
from sidecar.indexing.origin import Origin
from sidecar.quality import audit
from sidecar.quality.events import EmptySearch, ShownOffer
from sidecar.quality.feedback import feedback
from sidecar.quality.forgetting import TextsToForget, forget_in_journal
from sidecar.quality.journal import Journal, searches
from sidecar.quality.location import open_store
from sidecar.quality.report import report
from sidecar.quality.store import DAY, SEARCHES

PERSONAL = ["ann.lee@example.com", "０９０－１２３４－５６７８", "card 4111 1111 1111 1111"]
TRACES = [b"ann.lee", "５６７８".encode(), b"-5678", b"4111 1111"]


def options(where):
    return ["--data", where[1], *(["--redis", where[0]] if where[0] else [])]


def shown(journal, typed, suggested):
    """A search, with a complaint about its suggestion."""
    journal.record(
        EmptySearch(index="shop", typed=typed, offers=(ShownOffer(suggested),), first_hit=suggested)
    )
    journal.add_feedback([feedback("complaint", typed=typed, suggested=suggested)])
    journal.flush(last=True)


def test_personal_queries_are_counted_and_not_journalled(journal, where):
    for text in [*PERSONAL, "x" * 250 + " ann.lee@example.com", "QF-7310 gaskett"]:
        shown(journal, text, "gasket")
    shown(journal, "ann.lee@examplecom", "ann.lee@example.com")
    assert report(journal.store).total.suggested == 6
    assert [each.typed for each in audit.sample(journal.store).items] == ["QF-7310 gaskett"]
    assert not [trace for trace in TRACES if trace in stored_bytes(*where[::-1])]


def test_personal_queries_are_not_learnt_trained_on_or_harvested(tmp_path):
    docs, log, pairs, data = (tmp_path / name for name in ("docs.txt", "log.csv", "pairs.tsv", "data"))
    docs.write_text("Leather wallet\n")
    retyped = [(text[:-1] + "x" * text.isascii(), text) for text in PERSONAL] + [("walet", "wallet")]
    retyped[1:3] = [(f"{text} walet", f"{text} wallet") for text in PERSONAL[1:]]
    rows = [f"{a},u{user}-{a},0,0\n{b},u{user}-{a},3,1\n" for a, b in retyped for user in range(6)]
    log.write_text("query,user,hits,clicks\n" + "".join(rows))
    pairs.write_text("".join(f"{typed}\t{meant}\n" for typed, meant in retyped))
    build(data, "shop", docs=docs, log=log, pairs=pairs)
    dataset = read_training_data(data, "shop", log, pairs, 0, "utf-8")
    assert (set(dataset.queries), dataset.pairs) == ({"walet", "wallet"}, [("walet", "wallet", 1)])
    harvest = run("whitelist", "harvest-logs", log, "--data", data, "--write-pairs", data / "pairs.tsv")
    assert harvest.returncode == 0, harvest.stderr
    assert (data / "pairs.tsv").read_text().splitlines()[1:] == ["walet\twallet\t6"]
    assert not [trace for trace in TRACES if trace in stored_bytes(data)]
    assert not open_to_others(data)


def test_root_does_not_write_what_the_folders_owner_could_not_read(tmp_path, monkeypatch):
    (docs := tmp_path / "docs.txt").write_text("Leather wallet\n")
    build(tmp_path, "shop", docs=docs)
    if os.geteuid() == 0:
        os.chown(tmp_path / "snapshots", 1000, -1)
    else:  # Only root can give a folder away, so here new files are made to look like root's.
        monkeypatch.setattr(os, "geteuid", lambda: 0)
        monkeypatch.setattr(os, "fstat", lambda _: os.stat_result([0] * 10))
    with pytest.raises(UserError, match="run this as that user"):
        build(tmp_path, "shop", docs=docs)


@pytest.mark.parametrize(("days", "later", "kept"), [(3, 2, True), (3, 4, False), (60, 45, True)])
def test_journal_days(where, monkeypatch, days, later, kept):
    journal = Journal(open_store(*where, days=days))
    shown(journal, "leather walet", "leather wallet")
    audit.sample(journal.store)
    if where[0]:
        with Redis.from_url(where[0]) as client:
            lives = {round(client.ttl(key) / DAY) for key in client.scan_iter() if b"count" not in key}
        assert lives == {days}
    then = time.time() + later * DAY
    monkeypatch.setattr(time, "time", lambda: then)
    journal.store.prune()
    assert bool(searches(journal.store, 90)) == (b"walet" in stored_bytes(*where[::-1])) == kept
    assert report(journal.store, 90).total.suggested == 1


def test_a_sidecar_with_no_journal_days_keeps_counts_only(engine, journal, where):
    index, url = engine.index(["Leather wallet"]), where[0]
    shown(journal, "earlier walet", "earlier wallet")
    with Sidecar(
        where[1], *options(where), "--cluster", engine.url, "--index", index, "--journal-days=0"
    ) as sidecar:
        sidecar.wait_until_ready()
        assert sidecar.suggestions(index, match("leather walet")) == ["leather wallet"]
        event = {"action": "complaint", "typed": "leather walet", "suggested": "leather wallet"}
        headers = {"Authorization": f"Bearer {sidecar.token}"}
        sidecar.admin.ok("POST", "/v1/SendFeedback", {"events": [event]}, headers)
        wait_for(lambda: (total := report(journal.store).total).suggested == total.complaints == 2)
    assert b"walet" not in stored_bytes(where[1], url)


def test_forget(engine, journal, where, tmp_path_factory):
    data, files = where[1], tmp_path_factory.mktemp("files")
    index = engine.index(["Leather wallet", "Copper kettle", "「電子レンジ」"])
    (files / "log.txt").write_text("Zelda Quixby wallet\n山田花子 財布\ntin teapot\n")
    (files / "pairs.tsv").write_text("quixby walet\tquixby wallet\ncopper kdl\tcopper kettle\t40\n")
    for _ in range(2):
        build(data, index, engine.url, ["title"], log=files / "log.txt", pairs=files / "pairs.tsv")
    with pytest.raises(UserError):
        build(data, "never-built", docs=files / "absent.txt")
    before = Snapshot.open(folders.current(data, index))
    origin = Origin.of(folders.current(data, index))
    for typed in ("ＱＵＩＸＢＹ walet", "zelda quixby walet", "山田花子 財希", "copper ketle"):
        shown(journal, typed, "something")
    audit.sample(journal.store)

    result = run("forget", "Quixby", "山田花子", *options(where), "--json")
    [done] = json.loads(result.stdout)["indices"]
    assert (done["queries"], done["pairs"], done["rebuilt"], done["in_documents"]) == (2, 1, True, False)
    left = stored_bytes(data, where[0])
    assert not [text for text in ("quixby", "ＱＵＩＸＢＹ", "zelda", "山田花") if text.encode() in left]
    assert [each.typed for each in searches(journal.store, 1)] == ["copper ketle"]
    assert [each.typed for each in audit.sample(journal.store).items] == ["copper ketle"]
    assert report(journal.store).total.suggested == 4
    [version] = folders.versions(folders.index_folder(data, index))
    after = Snapshot.open(version)
    assert all(after.token(word) < 0 for word in ("quixby", "zelda", "花"))
    assert [row[0] for row in after.queries.rows()] == ["tin teapot"]
    assert (list(after.fields.all()), Origin.of(version)) == (list(before.fields.all()), origin)
    assert "copper kettle" in run("suggest", "--data", data, "--index", index, "copper kdl").stdout
    assert f"The documents of {index}" in run("forget", "leather wallet", *options(where)).stdout


def test_searches_that_arrive_during_an_erasure_stay(redis_url):
    store, late = open_store(redis_url, None), [b"late", b"unwanted"]
    store.append(SEARCHES, [b"early", b"unwanted"])

    def matches(value):
        if late:
            store.append(SEARCHES, [late.pop()])
        return value == b"unwanted"

    assert store.erase(SEARCHES, matches) == 2
    assert store.latest(SEARCHES, 1) == [b"late", b"early"]


def test_a_forgotten_items_verdict_does_not_pass_to_the_next(journal):
    for typed in ("first walet", "other walet"):
        shown(journal, typed, "wallet")
        audit.sample(journal.store)
    audit.judge(journal.store, None, "", 1, "wrong", "", "me")
    forget_in_journal(journal.store, TextsToForget(["first"]))
    shown(journal, "third walet", "wallet")
    items = audit.sample(journal.store).items
    assert [(each.typed, each.verdict) for each in items] == [("third walet", ""), ("other walet", "")]


def test_forget_says_what_it_cannot_do(tmp_path):
    assert "needs 3 characters" in error_line(run("forget", "a", "--data", tmp_path))
    assert "cannot read" in error_line(run("forget", "quixby", "--data", tmp_path / "absent"))
    (docs := tmp_path / "docs.txt").write_text("Leather wallet\n")
    build(tmp_path, "shop", docs=docs)
    (folders.current(tmp_path, "shop") / "ngrams.token.npy").write_bytes(b"")
    assert "shop may still hold it" in error_line(run("forget", "quixby", "--data", tmp_path))
