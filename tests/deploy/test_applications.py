"""The mappings and queries of real applications, and the wider triggers, through both hooks.

The bodies are model-written reductions of what each application sends.
"""

import json
from types import SimpleNamespace

import pytest
from servers import wait_for
from support import Sidecar, match, ndjson, offered, run

from sidecar.cli.build import build
from sidecar.lists.editor import Editor
from sidecar.lists.entries import ListKind, make_entry

TEXT, BOOLEAN = {"type": "text"}, {"type": "boolean"}
TITLES = [
    *[
        "Samsung Galaxy phone case",
        "Brown leather wallet",
        "Copper kettle",
        "Green velvet sofa",
        "Couch cover",
    ],
    *["Running trainers white", "Passport renewal form", "Swimming lessons for adults", "Cast iron pan"],
    *["Espresso machine", "Garden hose reel", "Wool blanket", "Pocket torch steel", "Mechanical keyboard"],
    *["Bamboo cutting board", "Cattle feed", "Flat television set", "Recycling centre hours"],
]
HIDDEN = ["Walnetta holdings", "Merger timetable", "Blankit project"]
RULES = ["sofa, couch", "trainers, sneakers", "flashlight => torch", "telly, television set"]
ANALYSIS = {
    "filter": {
        "edge": {"type": "edge_ngram", "min_gram": 1, "max_gram": 15},
        "same": {"type": "synonym_graph", "synonyms": RULES},
    },
    "analyzer": {
        "edges": {"tokenizer": "standard", "filter": ["lowercase", "edge"]},
        "synonyms": {"tokenizer": "standard", "filter": ["lowercase", "same"]},
        "filed": {"tokenizer": "standard", "filter": ["lowercase", "filed", "porter_stem"]},
        "html": {"tokenizer": "standard", "filter": ["lowercase"], "char_filter": ["html_strip"]},
    },
}
WIDE = [f"f{number}" for number in range(150)]
PAGE = "本页介绍数据库集群的日常运维。蓝色部署完成以后，请阅读荣誉用户的说明，以及离线格式和物理备份。"
PAGES = [
    *[f"{PAGE} 扩容集群 tikv kubernetes 第{number}页" for number in range(32)],
    *[f"{PAGE * 40} 事务隔离级别 第{number}页" for number in range(2)],
    *[f"{PAGE * 10} 事情 任务 间隔 别的 等级 第{number}页" for number in range(12)],
    "one stray page about tivk",
]


def shop(engine, title, *, more=None, **settings):
    docs = [{"title": each, "open": each in TITLES} for each in [*TITLES, *HIDDEN]]
    analysis = {**ANALYSIS, "filter": {**ANALYSIS["filter"], "filed": {"type": "synonym", **settings}}}
    if not settings:
        analysis["filter"]["filed"]["synonyms"] = []
    return engine.index(docs, {"title": title, "open": BOOLEAN, **(more or {})}, {"analysis": analysis})


def manual(engine, hidden):
    docs = [{"title": each, "open": each in PAGES} for each in [*PAGES, *hidden]]
    return engine.index(docs, {"title": TEXT, "open": BOOLEAN})


@pytest.fixture(scope="module")
def index(node, engine):
    (node.home / "config/synonyms.txt").write_text("\n".join(RULES))
    secrets = ["扩荣集群 kuberntes", *["tivk plans"] * 30, *["kubernets 事物格离"] * 30]
    return SimpleNamespace(
        plain=shop(engine, TEXT),
        counted=shop(engine, TEXT),
        named=shop(engine, {**TEXT, "copy_to": "all"}, more={"all": {**TEXT, "fields": {"plain": TEXT}}}),
        typed=shop(engine, {"type": "search_as_you_type"}),
        edges=shop(engine, {**TEXT, "analyzer": "edges", "search_analyzer": "standard"}),
        synonyms=shop(engine, {**TEXT, "search_analyzer": "synonyms", "analyzer": "standard"}),
        filed=shop(engine, {**TEXT, "analyzer": "filed"}, synonyms_path="synonyms.txt"),
        html=engine.index(
            [
                '<p class="lead">Pickled jalape&ntilde;os</p>',
                "<strong>Cr&#232;me</strong> br&ucirc;l&eacute;e",
            ],
            {"title": {**TEXT, "analyzer": "html"}},
            {"analysis": {"analyzer": {"html": ANALYSIS["analyzer"]["html"]}}},
        ),
        wide=engine.index([dict.fromkeys(WIDE[:2], each) for each in TITLES], dict.fromkeys(WIDE, TEXT)),
        all_words=manual(engine, []),
        all_words_hiding=manual(engine, secrets),
        few_hits=manual(engine, []),
        few_hits_hiding=manual(engine, secrets),
    )


@pytest.fixture(scope="module")
def sidecar(node, engine, index, tmp_path_factory):
    data, names = tmp_path_factory.mktemp("data"), vars(index)
    for name in names.values():
        build(data, name, engine.url)
    pins = [
        make_entry(ListKind.PINNED, "plimsolls", "sneakers"),
        make_entry(ListKind.PINNED, "k8s", "kubernetes"),
    ]
    Editor(None, data).add(pins, by="a test")
    options = [f"--words-in-filter={index.named}=all"]
    options += [f"--trigger={names[e]}={e.removesuffix('_hiding')}" for e in names if "_" in e]
    with Sidecar(data, "--cluster", engine.url, *options, grpc=node.sidecars[0]) as sidecar:
        assert run("install", "--cluster", engine.url, "--index", ",".join(names.values())).returncode == 0
        sidecar.wait_until_ready()
        for hook in (engine, sidecar):
            wait_for(lambda hook=hook: hook.suggestions(index.all_words, {"match": {"title": "扩荣集群"}}))
        yield sidecar


@pytest.fixture(params=["plugin", "proxy"])
def hook(request, engine, sidecar):
    return engine if request.param == "plugin" else sidecar


def first(hook, index, query):
    visible = {"bool": {"must": query, "filter": {"term": {"open": True}}}}
    return next(iter(hook.suggestions(index, visible)), None)


def search_box(text):
    fields = ["title", "title._2gram", "title._3gram"]
    return {"multi_match": {"query": text, "type": "bool_prefix", "operator": "and", "fields": fields}}


def phrase_prefix(text):
    return {"match_phrase_prefix": {"title": text}}


def nextcloud(text, occur="should"):
    each = [[phrase_prefix(word), {"wildcard": {"title": f"*{word}*"}}] for word in text.split()]
    return {"bool": {occur: [{"bool": {"should": clauses}} for clauses in each]}}


def haystack(text):
    return {"query_string": {"default_field": "title", "default_operator": "AND", "query": f"({text})"}}


def repeated(text, field="all"):
    words = {"bool": {"should": [match(text, field), match(text, f"{field}.plain")]}}
    return {"bool": {"filter": words, "should": {"multi_match": {"query": text, "fields": ["title^2"]}}}}


CASES = [
    ("plain", phrase_prefix("expresso"), "espresso"),
    ("plain", phrase_prefix("leather walet"), "leather wallet"),
    ("plain", phrase_prefix("leathr wal"), "leather wal"),
    ("plain", phrase_prefix("copper cattl"), None),
    ("plain", phrase_prefix("wool blanki"), "wool blanket"),  # Only a hidden word begins so.
    ("typed", search_box("samsng gala"), "samsung gala"),
    ("typed", search_box("garden hoze"), "garden hose"),
    ("edges", match("samsng gala"), "samsung gala"),
    ("edges", match("sams galaxxy pho"), "sams galaxy pho"),
    ("edges", match("swiming less"), "swimming less"),
    ("edges", match("swiming gala"), None),
    ("edges", match("timetabel mer"), None),
    ("plain", nextcloud("pasport"), "passport"),
    ("plain", nextcloud("pasport renewel"), "passport renewal"),
    ("plain", nextcloud("ketle blankt"), "kettle blanket"),
    ("plain", nextcloud("pass renewel", "must"), "pass renewal"),
    ("plain", nextcloud("castiron pan", "must"), "cast iron pan"),
    ("plain", nextcloud("timetabel"), None),
    ("plain", haystack("recyling centre"), "recycling centre"),
    ("plain", haystack("recyling) AND (centre"), "(recycling) AND (centre)"),
    ("named", repeated("leather walet"), "leather wallet"),
    ("named", {"constant_score": {"filter": match("walet", "all")}}, "wallet"),
    ("named", repeated("leather walet", "title"), None),
    ("plain", repeated("leather walet", "title"), None),
    *[
        (name, match(typed), fixed)
        for name in ("synonyms", "filed")
        for typed, fixed in [
            ("velvit couch", "velvet couch"),
            ("sneakres", "sneakers"),
            ("runing sneakers", "running sneakers"),
            ("steel flashligth", "steel flashlight"),
            ("plimsolls", "sneakers"),
            ("velvit sneakers", None),
        ]
    ],
    ("synonyms", match("flatt telly"), "flat telly"),
    ("plain", match("plimsolls"), None),
]


@pytest.mark.parametrize(("name", "query", "fixed"), CASES, ids=lambda value: str(value)[-60:])
def test_what_applications_send(hook, index, name, query, fixed):
    assert first(hook, getattr(index, name), query) == fixed


@pytest.mark.parametrize(
    ("typed", "fixed"), [("jalapeñso", ["jalapeños"]), ("crème brûleé", ["crème brûlée"]), ("stronng", [])]
)
def test_html_is_read_as_the_analyzer_reads_it(hook, index, typed, fixed):
    assert hook.suggestions(index.html, match(typed)) == fixed


@pytest.mark.parametrize(
    ("typed", "options", "fixed"),
    [
        ("walet", {}, "wallet"),
        ("leathr walet", {}, "leather wallet"),
        ("samsng galxy phoen zzzzqq qqqxx xxxzz", {}, "samsung galaxy phone zzzzqq qqqxx xxxzz"),
        ("samsng galaxy phone case", {"operator": "and"}, "samsung galaxy phone case"),
        ("samsng galxy phone case", {"minimum_should_match": "75%"}, "samsung galaxy phone case"),
    ],
)
def test_checks_over_many_fields_stay_under_the_clause_limit(hook, index, typed, options, fixed):
    assert hook.suggestions(index.wide, {"multi_match": {"query": typed, "fields": WIDE, **options}})[:1] == [
        fixed
    ]


@pytest.mark.parametrize("hiding", ["", "_hiding"])
@pytest.mark.parametrize(
    ("typed", "operator", "by_all_words", "by_few_hits"),
    [
        ("扩荣集群", "or", "扩容集群", "扩容集群"),
        ("扩荣集群", "and", "扩容集群", "扩容集群"),
        ("事物格离", "or", "事务隔离", "事务隔离"),
        ("事务格离级别", "and", "事务隔离级别", "事务隔离级别"),
        ("kuberntes 上怎么扩容 tikv", "or", *["kubernetes 上怎么扩容 tikv"] * 2),
        ("kubernets tikv", "or", "kubernetes tikv", "kubernetes tikv"),
        ("请问扩荣集群失败了怎么办", "or", *["请问扩容集群失败了怎么办"] * 2),
        ("tivk", "and", None, "tikv"),
        ("kubernets stray", "or", "kubernetes stray", "kubernetes stray"),
        ("扩容集群 tikv", "or", None, None),
        ("请问事务隔离怎么配置", "or", None, None),
    ],
)
def test_the_wider_triggers_whatever_is_hidden(
    hook, index, hiding, typed, operator, by_all_words, by_few_hits
):
    names = [getattr(index, trigger + hiding) for trigger in ("all_words", "few_hits")]
    found = [first(hook, name, match(typed, operator=operator)) for name in names]
    assert found == [by_all_words, by_few_hits]


def test_few_hits_counts_only_what_the_caller_sees(hook, index):
    few = {"ids": {"values": [0, 1, 2, len(PAGES) - 1]}}
    assert hook.suggestions(index.few_hits, {"bool": {"must": match("tivk"), "filter": few}}) == []


def test_a_pin_holds_beside_a_word_with_hits(hook, index):
    assert first(hook, index.all_words, match("k8s")) == "kubernetes"


def test_a_word_that_is_newer_than_the_snapshot_is_left_alone(hook, engine, index):
    query = {"match": {"title": "kuberentes tikv"}}
    assert hook.suggestions(index.all_words, query) == ["kubernetes tikv"]
    engine.ok("PUT", f"/{index.all_words}/_doc/new?refresh", {"title": "kuberentes"})
    assert hook.suggestions(index.all_words, query) == []
    engine.ok("DELETE", f"/{index.all_words}/_doc/new?refresh")


def test_well_known_words_cost_no_check(hook, engine, index):
    def checks():
        stats = engine.ok("GET", f"/{index.few_hits}/_stats/search?groups=didyoumean-check")
        return (
            stats["_all"]["total"]["search"].get("groups", {}).get("didyoumean-check", {}).get("query_total")
        )

    before = checks()
    for text in ("数据库集群", "kubernetes 的日常运维", "tikv 部署"):
        reply = hook.ok("POST", f"/{index.few_hits}/_search", {"query": {"match": {"title": text}}})
        assert reply["hits"]["hits"] and "suggest" not in reply
    assert checks() == before


def test_one_msearch_cannot_fill_the_report(engine, sidecar, index):
    def figures():
        headers = {"Authorization": f"Bearer {sidecar.token}"}
        totals = sidecar.admin.ok("POST", "/v1/GetReport", {"index": name}, headers)["total"]
        return [totals.get(name) for name in ("searches", "empty", "suggested")]

    name = index.counted
    for hook in (engine, sidecar):
        replies = hook.ok("POST", f"/{name}/_msearch", ndjson(*[{}, {"query": match("walet")}] * 9))[
            "responses"
        ]
        assert [*map(offered, replies)] == [["wallet"]] * 9
    wait_for(lambda: figures() == [8, 8, 8], 20)


def test_explain_says_which_step_dropped_what(engine, sidecar, index):
    def explain(name, body, *options):
        place = ["--data", sidecar.data, "--index", name, "--cluster", engine.url, "--json"]
        found = json.loads(run("explain", *place, *options, json.dumps(body)).stdout)
        return {each["name"]: each["detail"] for each in found["steps"][::-1]}, found["verdicts"]

    steps, verdicts = explain(
        index.plain, {"bool": {"must": match("timetabel"), "filter": {"term": {"open": True}}}}
    )
    assert (
        steps["check"]
        == "“timetable” is dropped: no hit has “timetable” letter for letter in a searched field"
    )
    assert (steps["shown"], verdicts[0]["text"], verdicts[0]["shown"]) == ("nothing", "timetable", False)
    steps, _ = explain(index.all_words, {"query": {"match": {"title": "扩荣集群"}}})
    assert steps["search"] == "it has 46 hits"
    assert steps["trigger"] == "zero-hits leaves it alone, and --trigger all-words would suggest “扩容集群”"
    steps, verdicts = explain(index.named, repeated("leather walet"), "--words-in-filter=all")
    assert (steps["shown"], verdicts[0]["shown"]) == ("“leather wallet”", True)


def test_a_search_with_hits_costs_one_call(hook, sidecar, index):
    """It is made while the search runs, and its answer serves for the checks too."""
    before = sidecar.calls()
    assert hook.suggestions(index.all_words, {"match": {"title": "kuberntes 扩容"}}) == ["kubernetes 扩容"]
    assert sidecar.calls() == before + 1
