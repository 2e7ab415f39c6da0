import json
from pathlib import Path

import pytest
from support import Http, gateway, run

from sidecar.logs.read import Log, read_queries


@pytest.fixture(scope="module")
def url(engine):
    """A cluster whose UBI indices are this test's own."""
    searches = [
        {"query_id": f"{user}{i}", "client_id": user, "user_query": text, "query_response_hit_ids": hits}
        | {"timestamp": f"2026-01-01T12:00:0{i}Z"}
        for user in ("ann", "bob", "cy")
        for i, (text, hits) in enumerate([("zephirix", []), ("zephyrix", ["7"])])
    ]
    clicks = [{"action_name": "click", "query_id": f"{user}1"} for user in ("ann", "bob", "cy")]
    names = {"ubi_queries": engine.index(searches), "ubi_events": engine.index(clicks)}

    def rename(request):
        name = request.path.split("/")[1]
        if name in names:
            path = request.path.replace(name, names[name])
            reply = Http(engine.url).send(request.method, path, json.loads(request.body))
            return reply.status, {"Content-Type": "application/json"}, reply.data

    with gateway(engine.url, rename) as front:
        yield front.url


def test_searches_and_events_come_from_the_indices(url):
    log = Log(url)
    assert sorted((each.text, each.hits) for each in log) == [("zephirix", 0)] * 3 + [("zephyrix", 1)] * 3
    assert sorted(each.query_id for each in log.events()) == ["ann1", "bob1", "cy1"]


def test_a_log_option_takes_a_url(url):
    assert len(list(read_queries(Path(url)))) == 6


def test_a_harvest_joins_the_clicks_and_keeps_no_password(url, tmp_path):
    result = run(
        "whitelist", "harvest-logs", url.replace("//", "//ann:sesame@"), "--data", tmp_path, "--json"
    )
    expected = {"added": ["zephyrix"], "removed": [], "proposed": ["zephirix → zephyrix"]}
    assert json.loads(result.stdout) == {"source": f"logs:{url}", "dry_run": False, **expected}
