"""report, causes, audit, feedback, replay and explain, as an operator runs them."""

import gzip
import json
import time
from pathlib import Path

import pytest
from support import error_line, gateway, ndjson, run
from typer.testing import CliRunner

import sidecar.cli
from sidecar.cli.main import app
from sidecar.errors import UserError
from sidecar.quality.events import EmptySearch, ShownOffer
from sidecar.quality.journal import Journal
from sidecar.quality.location import open_store
from sidecar.quality.store import DAY

CATALOG = Path(sidecar.cli.__file__).with_name("catalog.txt")
PAIR = {"typed": "wireles mouse", "suggested": "wireless mouse"}
SHOWN = EmptySearch(
    index="shop", typed=PAIR["typed"], offers=(ShownOffer(PAIR["suggested"]),), first_hit="A mouse"
)


def invoke(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def said(*arguments) -> str:
    return invoke(*arguments).stdout


def parsed(*arguments):
    return json.loads(said(*arguments, "--json"))


def record(journal, *searches):
    for search in searches:
        journal.record(search)
    journal.flush()


def ubi(action, query_id, ordinal=1, age=60, **named):
    attributes = {"position": {"ordinal": ordinal}, "did_you_mean": named}
    when = int(1000 * (time.time() - age))
    return {"action_name": action, "query_id": query_id, "timestamp": when, "event_attributes": attributes}


@pytest.fixture
def at(where):
    redis, data = where
    return ["--data", data, *(["--redis", redis] if redis else [])]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    data = tmp_path_factory.mktemp("built")
    invoke("build", "--data", data, "--index", "shop", "--docs", CATALOG)
    return data


def test_from_the_report_through_the_audit_to_a_remedy(journal, at):
    journal.count("shop", searches=50, empty=5)
    record(journal, SHOWN, SHOWN)
    lines = [" ".join(line.split()) for line in said("report", *at).splitlines()]
    assert {"Zero results, before 10.0% no data", "Zero results, after 6.0% no data"} < set(lines)
    assert "wireles mouse → wireless mouse" in (sample := said("audit", "show", *at)) and "A mouse" in sample
    assert "Precision 0%, likely 0% to 79%" in said(
        "audit", "judge", 1, "wrong", "--remedy", "whitelist", *at
    )
    assert said("whitelist", "list", "--index", "shop", *at) == "wireles\n"
    record(journal, *(EmptySearch(index="shop", typed=typed, offers=SHOWN.offers) for typed in ("ab", "cd")))
    for number in [each["number"] for each in parsed("audit", "show", *at)["items"]][1:]:
        judged = said("audit", "judge", number, "wrong", *at)
    assert "--policy careful" in judged
    assert "ALERT" in said("report", *at) and parsed("report", *at)["audit"]["alert"]


def test_a_query_cannot_drive_the_terminal(journal, at):
    record(journal, EmptySearch(index="shop", typed="a\x1b[2Jb\nc", offers=(ShownOffer("abc"),)))
    assert r"a\x1b[2Jb\nc → abc" in said("audit", "show", *at)


def test_importing_ubi_events_twice_counts_them_once(journal, at, tmp_path):
    record(journal, SHOWN, SHOWN)
    events = ndjson(
        ubi("did_you_mean_accept", "q1", **PAIR),
        ubi("click", "q1", **PAIR),
        ubi("did_you_mean_complaint", "q2", typed="never", suggested="shown"),
        ubi("click", "q3"),
        ubi("click", "q4", age=40 * DAY, **PAIR),
        ubi("click", "q5", ordinal=None, **PAIR),
    )
    (file := tmp_path / "events.jsonl.gz").write_bytes(gzip.compress(events + b"{broken\n"))
    first = invoke("feedback", "import", file, *at)
    assert "2 counted, 0 seen before, 1 about none" in first.stdout and "needs the position" in first.stdout
    assert "skipped 1 bad line (7)" in first.stderr
    assert "0 counted, 3 seen before, 0 about none" in said("feedback", "import", file, *at)
    total = parsed("report", *at)["total"]
    assert (total["acceptance"], total["first_click_rate"], total["unmatched"]) == (0.5, 1, 1)


@pytest.mark.parametrize(("ordinals", "first_clicks"), [([0, 0, 1], 2), ([1, 2, 0], 1), ([1, 1, 2], 2)])
def test_ubi_positions_count_from_0_or_from_1(tmp_path, ordinals, first_clicks):
    record(Journal(open_store(None, tmp_path)), SHOWN)
    events = [ubi("click", f"q{i}", ordinal, **PAIR) for i, ordinal in enumerate(ordinals)]
    (file := tmp_path / "events.jsonl").write_bytes(ndjson(*events))
    assert "3 counted" in said("feedback", "import", file, "--data", tmp_path)
    assert parsed("report", "--data", tmp_path)["total"]["first_clicks"] == first_clicks


def test_ubi_events_come_from_a_cluster(engine, tmp_path):
    record(Journal(open_store(None, tmp_path)), SHOWN)
    index = engine.index([ubi("did_you_mean_complaint", "q1", **PAIR)])

    def rename(request):  # so that this test owns the index that it reads
        request.path = request.path.replace("ubi_events", index)
        reply = engine.send(request.method, request.path, request.body)
        return reply.status, {"Content-Type": "application/json"}, reply.data

    with gateway(engine.url, rename) as front:
        assert parsed("feedback", "import", front.url, "--data", tmp_path)["counted"] == 1
    assert "1  wireles mouse → wireless mouse" in said("report", "--data", tmp_path)


def test_the_remaining_queries_are_sorted_by_cause(built):
    expected = {
        "bean grinder": "wording",
        "wireless toaster": "missing",
        "gasket QF-9999": "missing",
        "蓝牙 自行车": "missing",
        "zxqvwt lamp": "misspelling",
        "copper kettle": "filtered",
        "quorvex lamp": "missing",
        "wireles mouse 7": "misspelling",
    }
    searches = [EmptySearch(index="shop", typed=typed) for typed in ["Bean  grinder", *expected]]
    record(Journal(open_store(None, built)), SHOWN, EmptySearch(index="gone", typed="lost"), *searches)
    found = parsed("causes", "--data", built)
    causes = {query["text"]: cause["name"] for cause in found["causes"] for query in cause["queries"]}
    assert (causes, found["searches"]) == ({**expected, "lost": "unknown"}, 10)
    assert "Other wording: 2. Add a synonym" in said("causes", "--data", built, "--index", "shop")


def test_replay_believes_the_hits_that_the_log_gives(built, tmp_path):
    rows = [
        "wireles mouse,0,3",
        "篮牙耳机,0,2",
        "wireless toaster,0,1",
        "lether bag,7,4",
        "kettle,,10",
        "x,y,z,1",
    ]
    (log := tmp_path / "log.csv").write_text("\n".join(["query,hits,count", *rows]))
    found = parsed("replay", log, "--data", built, "--index", "shop")
    assert [(each["text"], each["count"], each["suggestions"][0]) for each in found["rescues"]] == [
        ("wireles mouse", 3, "wireless mouse"),
        ("篮牙耳机", 2, "蓝牙耳机"),
    ]
    assert (found["zero_rate_before"], found["zero_rate_after"], found["estimated"]) == (0.3, 0.05, 10)
    printed = invoke("replay", log, "--docs", CATALOG)
    assert "from 30.0% to 5.0%" in printed.stdout and "skipped 1 bad line (7)" in printed.stderr


def test_replay_and_explain_heed_the_lists(built, tmp_path):
    shop = ["--data", built, "--index", "shop"]
    (log := tmp_path / "log.txt").write_text("copper kettel\nwool blanket\n")
    assert parsed("replay", log, *shop)["rescued"] == 1
    assert said("explain", "copper kettel", *shop).startswith("copper kettel → copper kettle\n  won ")
    invoke("whitelist", "add", "kettel", *shop)
    assert parsed("replay", log, *shop)["rescued"] == 0
    assert "it changes a whitelisted term" in said("explain", "copper kettel", *shop)
    assert said("explain", "wool blanket", *shop) == "wool blanket has hits, so it is left alone.\n"


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["report", "--days", 0], "1 to 200 days"),
        (["causes", "--days", -1], "1 day or more"),
        (["audit", "show", "--week", "soon"], "a week is written like"),
        (["audit", "judge", 21, "right"], "has no item 21"),
        (["feedback", "import", "absent.jsonl"], "cannot read absent.jsonl"),
        (["replay", "absent.txt"], "cannot read absent.txt"),
        (["explain", " ", "--docs", CATALOG], "1 to 256 characters"),
    ],
)
def test_bad_input_is_explained(tmp_path, arguments, message):
    record(Journal(open_store(None, tmp_path)), SHOWN)
    with pytest.raises(UserError, match=message):
        invoke(*arguments, "--data", tmp_path)


def test_a_folder_with_no_journal_is_an_error_rather_than_an_empty_report(tmp_path):
    assert "the same --data and --redis" in error_line(run("report", "--data", tmp_path))
    assert not list(tmp_path.iterdir())
