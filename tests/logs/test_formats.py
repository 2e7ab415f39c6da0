import gzip
import json

import pytest

from sidecar.errors import UserError
from sidecar.logs.read import LONGEST_QUERY, Log, read_queries

NOON = 1767268800  # 2026-01-01T12:00:00Z


@pytest.fixture
def log(tmp_path):
    def make(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Log(tmp_path / name, **options)

    return make


def seen(log, *fields):
    return [(each.text, *(getattr(each, name) for name in fields)) if fields else each.text for each in log]


def jsonl(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def request(target, status=200, agent="Mozilla/5.0", referrer="/search?q=spiderman"):
    when = "01/Jan/2026:13:00:00 +0100"
    return f'10.0.0.7 - - [{when}] "GET {target} HTTP/1.1" {status} 12 "{referrer}" "{agent}"\n'


def source(text):
    return json.dumps({"query": {"match": {"title": {"query": text}}}}, separators=(",", ":"))


def shard_line(text, shard, hits, phase="query", id=""):
    return (
        f"[2026-01-01T12:00:00,000][WARN ][i.s.s.{phase}  ] [node-1] [shop][{shard}] took[1ms], "
        f"took_millis[1], total_hits[{hits} hits], stats[], search_type[QUERY_THEN_FETCH], total_shards[2], "
        f"source[{source(text)}], id[{id}], \n"
    )


def test_plain_lines_are_queries_whatever_they_hold(log):
    queries = ["search", 'tv 55" stand', "bag, leather", "{curly}", "# 2 pencil", "蓝牙耳机"]
    assert seen(log("q.txt", "\n".join(queries) + "\n\n")) == queries


@pytest.mark.parametrize(
    "name, content",
    [
        ("q.csv", "query,count\nwalet,1200\n蓝牙,3\n"),
        ("q.csv", '# Site search\n# 2026\n\nSearch Term,Event count\nwalet,"1,200"\n蓝牙,3\n'),
        ("q.csv", "sep=;\r\nSearches;Keyword\r\n1.200;walet\r\n;\r\n3;蓝牙\r\n"),
        ("q.csv", "query,count\nwalet,1200\nquery,count\n蓝牙,3\n"),
        ("q.csv", "Label\tSearches\nwalet\t1200\n蓝牙\t3\n".encode("utf-16")),
        ("q.csv", "query,count\nwalet,1200\n蓝牙,3\nTotal,1203\n"),
        ("q.tsv", "walet\t1200\n蓝牙\t3\n"),
        ("q.log", "搜索词,次数\nwalet,1200\n蓝牙,3\n"),
        ("q.txt", "   1200 walet\n      3 蓝牙\n"),
        ("q.jsonl", jsonl({"params": {"q": "walet"}, "count": 1200}, {"query": "蓝牙", "count": "3"})),
        ("q.json", json.dumps([{"q": "walet", "count": 1200}, {"q": "蓝牙", "count": 3}], indent=2)),
        ("q.csv.gz", gzip.compress("\ufeffquery,count\nwalet,1200\n蓝牙,3".encode(), mtime=0)),
    ],
    ids=range(12),
)
def test_a_report_reads_the_same_however_it_was_saved(log, name, content):
    read = log(name, content)
    assert seen(read, "count") == [("walet", 1200), ("蓝牙", 3)]
    assert read.bad.summary() == ""


def test_a_search_has_its_time_user_hits_and_clicks(log):
    read = log(
        "q.csv", "Date,Time,User ID,Query,Results,Clicked\n2026/1/1,12:00,ann,walet,0,no\n,,,bag,,yes\n"
    )
    assert seen(read, "time", "user", "hits", "clicks") == [
        ("walet", NOON, "ann", 0, 0),
        ("bag", None, "", None, 1),
    ]


def test_an_ambiguous_date_is_not_guessed(log):
    read = log("q.csv", "date,query\n01/02/2026,walet\n")
    assert seen(read, "time") == [("walet", None)]
    assert "01/02/2026 could be day/month or month/day" in read.bad.summary()


def test_an_unusual_column_has_to_be_named(log):
    with pytest.raises(UserError, match="no column named query: it begins with asked, shop"):
        seen(log("q.csv", "asked,shop\nwalet,uk\n"))
    assert seen(log("q.csv", "asked,shop\nwalet,uk\n", field="Asked")) == ["walet"]


def test_user_behavior_insights(log):
    query = {"query_id": "q1", "client_id": "ann", "timestamp": NOON * 1000, "query": source("x")}
    click = {"action_name": "Click", "query_id": "q1", "event_attributes": {"position": {"ordinal": 2}}}
    lines = jsonl(
        {"index": {"_index": "ubi_queries"}},
        query | {"user_query": "walet", "query_response_hit_ids": []},
        {"_source": query | {"user_query": "wallet", "query_response_object_ids": ["7", "8"]}},
        query,
        click,
    )
    read = log("ubi.ndjson", lines)
    assert seen(read, "hits", "user", "time", "id") == [
        ("walet", 0, "ann", NOON, "q1"),
        ("wallet", 2, "ann", NOON, "q1"),
    ]
    assert [(each.action, each.query_id, each.position) for each in read.events()] == [("click", "q1", 2)]


def test_an_access_log(log):
    lines = [
        request("/search?page=2&q=lether+bag"),
        request("/search?q=%E8%93%9D%E7%89%99"),
        request(r"/search?q=\xE8\x80\xB3\xE6\x9C\xBA"),
        request("/logo.png"),
        request("/search?q=broken", status=500),
        request("/search?q=crawled", agent="Googlebot/2.1"),
        request("/search?q=%C0%B6%D1%C0"),
    ]
    read = log("access.log", "".join(lines))
    assert seen(read, "time", "user") == [(text, NOON, "10.0.0.7") for text in ("lether bag", "蓝牙", "耳机")]
    assert "(7): the query is not utf-8 text (name its encoding" in read.bad.summary()
    assert seen(log("access.log", lines[-1], encoding="gbk")) == ["蓝牙"]


def test_a_shard_slow_log_gives_each_search_once(log):
    lines = [
        *(shard_line("walet", shard, 0) for shard in (0, 1)),
        *(shard_line("a [red] bag", shard, shard, phase) for phase in ("query", "fetch") for shard in (0, 1)),
        shard_line("one shard only", 0, 0),
        shard_line("wallet", 0, 1, id="didyoumean-check"),
    ]
    expected = [("walet", 0), ("a [red] bag", 1), ("one shard only", None)]
    assert seen(log("slowlog.log", "".join(lines)), "hits") == expected


def test_request_slow_logs_and_those_in_json(log):
    text = (
        "[2026-01-01T12:00:00,000][TRACE][c.s.r.slowlog] [node-1] took[9ms], took_millis[9], "
        "phase_took_millis[{query=5}], total_hits[10000+ hits], search_type[QUERY_THEN_FETCH], "
        f"shards[{{total: 2, successful: 2, skipped: 0, failed: 0}}], source[{source('bag')}], id[]\n"
    )
    assert seen(log("slow.log", text), "hits", "time") == [("bag", 10000, NOON)]
    details = {"took_millis": 1, "search_type": "QUERY_THEN_FETCH", "total_hits": "0 hits", "total_shards": 1}
    details |= {"message": "[shop][0]", "source": source("walet").replace('"', '\\"')}
    elastic = {"@timestamp": "2026-01-01T12:00:00Z"} | {
        f"elasticsearch.slowlog.{key}": value for key, value in details.items()
    }
    assert seen(log("slow.json", jsonl(elastic)), "hits", "time") == [("walet", 0, NOON)]


@pytest.mark.parametrize(
    "name, good, bad",
    [
        ("q.jsonl", b'{"query": "walet"}\n', b'{"query": "cut\n'),
        ("q.jsonl", b'{"query": "walet"}\n', b'{"other": 1}\n'),
        ("q.csv", b"walet,1\n", b'"stray,1\n'),
        ("q.csv", b"walet,1\n", b"bag,many\n"),
        ("q.txt", b"walet\n", b"caf\xe9\n"),
        ("access.log", request("/?q=walet").encode(), b"nonsense\n"),
    ],
)
def test_bad_lines_are_skipped_and_reported_by_number(log, name, good, bad):
    first = b"query,count\n" if name == "q.csv" else b"\n"
    read = log(name, first + good * 20 + bad + good * 30 + bad)
    assert seen(read) == ["walet"] * 50
    assert "skipped 2 bad lines (22, 53)" in read.bad.summary()


@pytest.mark.parametrize("encoding, text", [("gbk", "蓝牙耳机"), ("shift_jis", "東京タワー")])
def test_another_encoding_has_to_be_named(log, encoding, text):
    with pytest.raises(UserError, match="--encoding"):
        seen(log("q.txt", text.encode(encoding)))
    assert seen(log("q.txt", text.encode(encoding), encoding=encoding)) == [text]


def test_an_overlong_query_is_left_out_and_said_to_be(log):
    read = log("q.txt", "x" * (LONGEST_QUERY + 1) + "\nwalet\n")
    assert seen(read) == ["walet"] and "over 1,000 characters" in read.bad.summary()


@pytest.mark.parametrize(
    "name, content", [("q.txt", ""), ("q.csv", "query,count\n"), ("q.jsonl", '{"a": 1}')]
)
def test_a_log_with_no_query_is_an_error(log, name, content):
    with pytest.raises(UserError, match="holds no queries"):
        seen(log(name, content))


def test_build_and_train_get_each_query_with_its_count(tmp_path, capsys):
    (path := tmp_path / "q.csv").write_text("query,count\nwalet,2\nbag,x\nlamp,99999999999\n")
    assert list(read_queries(path)) == [("walet", 2, None), ("lamp", 99999999999, None)]
    assert "skipped 1 bad line (3)" in capsys.readouterr().err


CONSOLES = {
    "docker logs": lambda line: line,
    "with time stamps": lambda line: f"2026-01-01T12:00:00.123456789Z {line}",
    "compose": lambda line: f"opensearch-node1  | {line}",
    "compose in colour": lambda line: f"\x1b[36msearch-1  | \x1b[0m2026-01-01T12:00:00.123456789Z {line}",
    "kubectl": lambda line: f"[pod/search-0/opensearch] {line}",
    "docker's file": lambda line: json.dumps({"log": line + "\n", "stream": "stdout", "time": "2026"}),
    "containerd's file": lambda line: f"2026-01-01T13:00:00.123456789+01:00 stdout F {line}",
}
START_UP = [
    "Enabling OpenSearch Security Plugin",
    *["WARNING: Using incubator modules: jdk.incubator.vector"] * 250,
    *["[2026-01-01T11:59:00,000][INFO ][o.o.p.PluginsService     ] [node-1] loaded module [geo]"] * 2500,
]


@pytest.mark.parametrize("shown", CONSOLES.values(), ids=CONSOLES)
def test_a_log_from_a_containers_console(log, shown):
    def console(*lines):
        return log("console.log", "".join(shown(line.rstrip("\n")) + "\n" for line in lines))

    slow = [shard_line("walet", 0, 0), "\tat java.base/java.lang.Thread.run", shard_line("walet", 1, 0)]
    for start_up in (START_UP, START_UP[:9]):
        read = console(*start_up, *slow)
        assert (seen(read, "hits", "time"), read.bad.summary()) == ([("walet", 0, NOON)], "")
    with pytest.raises(UserError, match="no search in it: turn the slow log on"):
        seen(console(*START_UP))
    nginx = console("/docker-entrypoint.sh: Configuration complete", request("/?q=walet"))
    assert seen(nginx, "user") == [("walet", "10.0.0.7")]
    assert seen(console('{"query": "walet", "hits": 0}'), "hits") == [("walet", 0)]


def test_a_console_in_json(log):
    line = {"timestamp": "2026-01-01T12:00:00Z", "component": "o.e.n.Node", "node.name": "n", "message": "up"}
    slow = {
        "took_millis": 1,
        "search_type": "QUERY_THEN_FETCH",
        "total_hits": "0 hits",
        "source": source("walet"),
    }
    assert seen(log("console.log", jsonl(*[line] * 300, line | slow)), "hits") == [("walet", 0)]


def test_a_nodes_message_that_somebody_searched_for_is_a_query(log):
    queries = ["walet", " ".join(START_UP[-1].split()), "tv | stand"]
    assert seen(log("q.txt", "\n".join(queries))) == queries
