"""The admin API, the metrics and the log of a real sidecar."""

import json
import re
import shutil
from pathlib import Path

import grpc
import pytest
import servers
from prometheus_client.parser import text_string_to_metric_families
from redis import Redis
from servers import wait_for
from support import Sidecar, match

from sidecar.correct.suggestion import suggestion_id
from sidecar.lists.entries import ListKind, make_entry
from sidecar.quality.events import EmptySearch, ShownOffer
from sidecar.serve import metrics
from sidecar.serve.admin.json_api import METHODS
from sidecar.serve.v1 import admin_pb2 as pb
from sidecar.serve.v1.admin_pb2_grpc import AdminServiceStub

DOCS = Path(__file__).parents[3] / "docs"
PAIR = {"typed": "wireles mouse", "suggested": "wireless mouse"}
TERM = {"kind": "whitelist", "term": "unlisted"}


def metric(shop, name: str, **labels: str) -> float:
    families = text_string_to_metric_families(shop.admin.send("GET", "/metrics").data.decode())
    samples = [each for family in families for each in family.samples if each.name == f"didyoumean_{name}"]
    return sum(each.value for each in samples if labels.items() <= each.labels.items())


def logged(shop, event: str) -> list[dict]:
    lines = [json.loads(line) for line in shop.log.splitlines()]
    return [line for line in lines if line.get("event") == event]


def test_from_a_search_to_the_report_the_audit_and_a_remedy(shop):
    suggested = metric(shop, "corrections_total", outcome="suggested")
    assert [shop.search(PAIR["typed"]) for _ in range(2)] == [[PAIR["suggested"]]] * 2
    assert shop.search("wireless toaster") == shop.search("copper kettle") == []
    events = [
        {"action": "accept", "id": suggestion_id(**PAIR)},
        {"action": "click", "position": 1, **PAIR},
        {"action": "complaint", **PAIR},
    ]
    assert shop.call("SendFeedback", events=events) == {"queued": 3}
    total = shop.await_figures(searches=4, suggested=2, silent=1, complaints=1)
    rates = [
        total[name] for name in ("zero_rate_before", "zero_rate_after", "acceptance", "first_click_rate")
    ]
    assert rates == [0.75, 0.25, 0.5, 1]
    wait_for(lambda: metric(shop, "corrections_total", outcome="suggested") == suggested + 2, 30)
    assert metric(shop, "stage_seconds_count", stage="correct") >= 3

    [cause] = shop.call("GetCauses")["causes"]
    assert (cause["name"], cause["queries"][0]["text"]) == ("missing", "wireless toaster")
    [item] = shop.call("GetAudit")["audit"]["items"]
    assert PAIR.items() <= item.items() and item["first_hit"] == "Wireless mouse with USB receiver"

    assert not shop.call("Judge", number=1, verdict="wrong", remedy="whitelist")["audit"]["alert"]
    assert shop.search(PAIR["typed"]) == []
    assert shop.search("lether wallet") and shop.search("copper kettel")
    shop.await_figures(searches=7, suggested=4, silent=2)
    assert len(shop.call("GetAudit")["audit"]["items"]) == 3
    assert [shop.call("Judge", number=n, verdict="wrong")["audit"]["alert"] for n in (2, 3)] == [False, True]
    wait_for(lambda: metric(shop, "audit_wrong_ratio") == 3 / 20 and logged(shop, "audit_alert"), 30)
    assert "wireles" not in shop.log


def test_the_journal_holds_no_credential_or_filter(shop):
    query = {"bool": {"must": match("lether wallet"), "must_not": {"term": {"tenant": "tenant-4711"}}}}
    shop.ok(
        "POST", f"/{shop.index}/_search", {"query": query}, {"X-Opaque-Id": "user-4711", "Cookie": "s=4711"}
    )
    shop.await_figures(searches=1, suggested=1)
    with Redis.from_url(shop.redis) as client:
        [(_, entry)] = client.xrange("didyoumean:{journal}:v1:searches")
    assert b"lether wallet" in entry[b"v"] and b"4711" not in entry[b"v"].replace(shop.index.encode(), b"")


def test_ubi_events_count_once(shop):
    shop.journal.record(
        EmptySearch(index=shop.index, typed=PAIR["typed"], offers=(ShownOffer(PAIR["suggested"]),))
    )
    shop.journal.flush()
    attributes = {"position": {"ordinal": 1}, "did_you_mean": PAIR}
    click = {"action_name": "click", "query_id": "q1", "event_attributes": attributes}
    batch = [click, {"action_name": "hover"}, {**click, "action_name": "did_you_mean_accept"}]
    assert shop.post("SendUbiEvents", click).json() == {"queued": 1}
    assert shop.post("SendUbiEvents", json.dumps(batch).encode()).json() == {"queued": 2}
    assert shop.await_figures(accepts=1)["first_clicks"] == 1


def test_grpc_has_every_call_and_the_same_answers(shop):
    shop.journal.record(
        EmptySearch(index=shop.index, typed=PAIR["typed"], offers=(ShownOffer(PAIR["suggested"]),))
    )
    shop.journal.record(EmptySearch(index=shop.index, typed="bean grinder"))
    shop.journal.flush()
    entry = pb.Entry(kind="pinned", term="rodent", to="mouse", note="slang")
    shop.store_a_tuning()
    requests = {
        "UndoTuning": {"index": shop.index},
        "Explain": {"index": shop.index, "text": "篮牙耳机"},
        "ChangeEntries": {"action": "add", "entries": [entry]},
        "ImportEntries": {"kind": "whitelist", "content": b"flickr\nzorbix", "dry_run": True},
        "ExportEntries": {"kind": "pinned"},
        "UndoChange": {"id": shop.editor.add([make_entry(ListKind.NEVER, "undone")]).id, "by": "ann"},
        "SendFeedback": {"events": [pb.Feedback(action="accept", **PAIR)]},
        "Judge": {"number": 1, "verdict": "right"},
    }
    with grpc.insecure_channel(shop.grpc) as channel:
        stub, metadata = AdminServiceStub(channel), [("authorization", f"Bearer {shop.token}")]
        replies = {
            name: getattr(stub, name)(
                getattr(pb, f"{name}Request")(**requests.get(name, {})), metadata=metadata
            )
            for name in pb.DESCRIPTOR.services_by_name["AdminService"].methods_by_name
            if name != "SearchSample"  # which only the demo has
        }
        body = json.dumps({"query": match("copper kettel")})
        traced = stub.Explain(pb.ExplainRequest(index=shop.index, body=body), metadata=metadata)
        with pytest.raises(grpc.RpcError) as refusal:
            stub.GetReport(pb.GetReportRequest(days=999), metadata=metadata)
    assert refusal.value.code() is grpc.StatusCode.INVALID_ARGUMENT
    assert replies["GetStatus"].indices == [shop.index]
    assert replies["GetStatus"].health[0].documents == 67 and replies["GetStatus"].nodes[0].up
    assert replies["GetStatus"].health[0].tuning.labels == 200 and "ships" in replies["UndoTuning"].outcome
    assert traced.steps[-1].detail == "“copper kettle”"
    assert replies["ImportEntries"].new == 2 and "rodent,mouse" in replies["ExportEntries"].csv
    assert (replies["UndoChange"].change.removed, replies["UndoChange"].change.by) == (1, "ann")
    assert (best := replies["Explain"].verdicts[0]).text == "蓝牙耳机" and best.shown and best.factors
    assert replies["ListChanges"].changes[0].added == 1 and not replies["RestoreLists"].HasField("change")
    assert replies["GetReport"].total.suggested == 1 and replies["Judge"].audit.judged == 1
    assert not replies["GetReport"].previous.HasField("acceptance")
    assert replies["GetCauses"].causes[0].name == "wording"
    assert [each["to"] for each in shop.call("ListEntries", kind="pinned")["entries"]] == ["mouse"]
    assert logged(shop, "lists_changed")[-1]["action"] == "undo add"
    shop.await_figures(accepts=1)


@pytest.mark.parametrize("header", ["", "Bearer ", "Bearer wrong", "Basic {token}", "{token}"])
def test_every_call_needs_the_token(shop, header):
    header = header.format(token=shop.token)
    replies = [shop.admin.send("POST", f"/v1/{name}", {}, {"Authorization": header}) for name in METHODS]
    assert {reply.status for reply in replies} == {401}
    with grpc.insecure_channel(shop.grpc) as channel, pytest.raises(grpc.RpcError) as refusal:
        AdminServiceStub(channel).GetReport(pb.GetReportRequest(), metadata=[("authorization", header)])
    assert refusal.value.code() is grpc.StatusCode.UNAUTHENTICATED


def test_the_token_is_never_logged_and_kept_private(shop):
    assert shop.token not in shop.log and (shop.data / "token").stat().st_mode & 0o077 == 0
    for path in ("/", "/app.js", "/healthz", "/readyz", "/metrics"):
        reply = shop.admin.send("GET", path)
        assert reply.status == 200 and shop.token.encode() not in reply.data


@pytest.mark.parametrize(
    "method, body, status, message",
    [
        ("Nothing", {}, 404, "the methods are"),
        ("GetReport", b"{", 400, "not a GetReportRequest"),
        ("GetReport", b"[1]", 400, "not a GetReportRequest"),
        ("GetReport", b"\xff", 400, "not a GetReportRequest"),
        ("GetReport", {"dayz": 1}, 400, "dayz"),
        ("GetReport", b" " * (2**21 + 1), 413, "is over"),
        ("GetAudit", {"week": "2027-W99"}, 400, "a week is written like"),
        ("Explain", {"index": "absent", "text": "a"}, 400, "no snapshot of absent"),
        ("Explain", {"text": "a" * 257}, 400, "1 to 256 characters"),
        ("ListEntries", {"kind": "greylist"}, 400, "one of whitelist"),
        ("ChangeEntries", {"action": "add"}, 400, "1 to 1000 entries"),
        ("ChangeEntries", {"action": "restore", "entries": [{}]}, 400, "the action is"),
        (
            "ChangeEntries",
            {"action": "add", "entries": [{"kind": "pinned", "term": "a"}]},
            400,
            "needs its fix",
        ),
        ("ChangeEntries", {"action": "add", "entries": [{**TERM, "expires": 1e9}]}, 400, "already passed"),
        ("ChangeEntries", {"action": "add", "entries": [{**TERM, "term": "a\nb"}]}, 400, "several lines"),
        ("ChangeEntries", {"action": "edit", "entries": [TERM]}, 409, "no longer listed"),
        ("ListEntries", {"state": "lost"}, 400, "one of active"),
        ("ImportEntries", {"kind": "whitelist"}, 400, "the paste holds no entries"),
        ("ImportEntries", {"kind": "pinned", "name": "../p.csv", "content": "/w=="}, 400, "../p.csv is not"),
        ("ImportEntries", {"kind": "whitelist", "content": "YQoK" * 30_000}, 400, "over 50,000 lines"),
        ("UndoTuning", {"index": "absent"}, 400, "has a tuning"),
        ("UndoChange", {}, 400, "no change with the id"),
        ("SearchSample", {"text": "a"}, 400, "only didyoumean demo"),
        ("SendFeedback", {"events": [{"action": "click", **PAIR}]}, 400, "needs the position"),
        ("SendFeedback", {"events": [{"action": "accept", "id": "1"}]}, 400, "16 hex digits"),
        ("SendUbiEvents", b"[", 400, "not JSON"),
        ("SendUbiEvents", {"user_query": "a"}, 400, "action_name"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_gets_one_line(shop, method, body, status, message):
    reply = shop.post(method, body)
    [line] = reply.json()["error"].splitlines()
    assert reply.status == status and message in line


def test_with_no_cluster_and_redis_down_it_names_its_snapshots_and_the_trouble(shop, tmp_path):
    shutil.copytree(shop.data / "snapshots", tmp_path / "snapshots")
    redis = f"redis://127.0.0.1:{servers.free_port()}"
    with Sidecar(tmp_path, "--redis", redis, "--token", shop.token) as other:

        def post(method: str):
            return other.admin.send("POST", f"/v1/{method}", {}, {"Authorization": f"Bearer {shop.token}"})

        wait_for(lambda: post("GetStatus").json().get("indices") == [shop.index])
        wait_for(lambda: "cannot use Redis" in post("GetStatus").json()["journal_problem"])
        assert post("GetReport").status == 503 and shop.token not in other.log


def test_the_metrics_are_those_that_the_manual_and_the_alert_rules_name(shop):
    def named(text: str) -> set[str]:
        return {re.sub("_(total|bucket)$", "", name) for name in re.findall(r"didyoumean_[a-z_]+", text)}

    defined = named("\n".join(re.findall("# TYPE (.*)", metrics.exposition().decode())))
    defined = {name for name in defined if not name.endswith("_created")}
    assert named((DOCS / "alerts.yml").read_text()) <= defined == named((DOCS / "quality.md").read_text())
    assert [metric(shop, name) for name in ("ready", "lists_current", "journal_writable")] == [1, 1, 1]
