"""Indices with the same visible documents and different hidden ones give a caller the same suggestions."""

import random
from itertools import product

import pytest
from servers import wait_for
from support import Sidecar, match, ndjson, offered, run

from sidecar.cli.build import build

VISIBLE = [
    *["Leather wallet", "Copper kettle", "Wool blanket", "Garden hose reel", "Cattle feed", "Glass teapot"],
    *["Security gate locks", "Paper supply box", "Ceramic burger press", "Bamboo cutting board"],
    *["Wireless keyboard", "Zorblatt desk lamp", "Kitchen timer", "Travel pillow", "Cotton curtains"],
    *["无线蓝牙耳机", "不锈钢保温杯", "差旅费用报销流程", "儿童自行车", "室外篮球架"],
    *["バックアップ 手順", "電子レンジ", "レーザープリンター", "異動届の書き方"],
]
SECRETS = [
    # Words of their own, typos of visible words, rivals of visible words, and visible words in other company.
    [
        *["Merger timetable", "Layoff budget", "Acquisition of Quorvex", "裁员名单", "リストラ 計画"],
        *["Copper kettel", "Leahter samples", "Wirless audit", "篮牙耳机", "バッグアップ 手順", "移動届"],
        *["Valet parking", "Walnet holdings", "Blankit project", "Zorblett lamp", "保温被"],
        *["Leather kettle", "Glass blanket", "Copper cattle", "Securing gate locks"],
    ],
    [
        *["Lawsuit settlement", "Bankruptcy filing", "Takeover of Plimbat", "收购方案", "リコール 一覧"],
        *["Garden hoze", "Keybord defects", "Bambo imports", "报消流程", "電子レンシ", "自形车"],
        *["Kettler contract", "Pillar review", "Tiner account", "Curtails memo", "保温碑"],
        *["Wool wallet", "Cotton teapot", "Kitchen tiger", "Paper supplier box"],
        # Words that a visible document holds apart, side by side.
        *["Security locks", "Bamboo board", "Garden reel", "Ceramic press"],
    ],
    [],
]
TYPOS = ["walet", "ketle", "blankt", "zorblat", "pilow", "curtans", "保温悲"]
REAL_WORDS = ["security looks", "bamboo beard", "garden real", "ceramic dress"]


def probes():
    titles = [title.lower() for hidden in SECRETS for title in hidden]
    words = sorted({word for title in titles for word in title.split()})
    slipped = [word[:2] + word[3:] for word in words if len(word) > 4]
    pairs = [f"{typo} {word}" for typo, word in product(TYPOS, words)]
    in_company = [" ".join(w[:2] + w[3:] for w in title.split()) for title in titles if title.isascii()]
    return [*titles, *words, *TYPOS, *REAL_WORDS, *slipped, *in_company, *random.Random(0).sample(pairs, 80)]


@pytest.fixture(scope="module")
def served(node, engine, tmp_path_factory):
    """By analyzer, an alias for each set of secrets that shows only the visible documents."""
    data, aliases = tmp_path_factory.mktemp("data"), {"standard": [], "english": []}
    for analyzer, hidden in product(aliases, SECRETS):
        docs = [{"title": title, "open": title in VISIBLE} for title in [*VISIBLE, *hidden]]
        index = engine.index(
            docs, {"title": {"type": "text", "analyzer": analyzer}, "open": {"type": "boolean"}}
        )
        build(data, index, engine.url)
        aliases[analyzer].append(engine.alias(index, "open", filter={"term": {"open": True}}))
    names = [alias for each in aliases.values() for alias in each]
    with Sidecar(data, "--cluster", engine.url, grpc=node.sidecars[0]) as sidecar:
        assert run("install", "--cluster", engine.url, "--index", ",".join(names)).returncode == 0
        sidecar.wait_until_ready()
        for hook, name in product((engine, sidecar), names):
            wait_for(lambda hook=hook, name=name: hook.suggestions(name, match("leather walet")))
        yield sidecar, aliases


@pytest.fixture(params=["plugin", "proxy"])
def hook(request, engine, served):
    return engine if request.param == "plugin" else served[0]


def suggestions(hook, alias, texts, operator):
    found = []
    for start in range(0, len(texts), 8):
        lines = [
            line
            for text in texts[start : start + 8]
            for line in ({}, {"query": match(text, operator=operator)})
        ]
        found += map(offered, hook.ok("POST", f"/{alias}/_msearch", ndjson(*lines))["responses"])
    return dict(zip(texts, found, strict=True))


@pytest.mark.parametrize("operator", ["or", "and"])
@pytest.mark.parametrize("analyzer", ["standard", "english"])
def test_hidden_documents_have_no_say(served, hook, analyzer, operator):
    first, second, without = (suggestions(hook, alias, probes(), operator) for alias in served[1][analyzer])
    assert len(without) > 200 and sum(map(bool, without.values())) > 20
    differing = {text: (first[text], second[text], without[text]) for text in without}
    assert {text: each for text, each in differing.items() if not each[0] == each[1] == each[2]} == {}


@pytest.mark.parametrize(
    ("analyzer", "operator", "text", "first"),
    [
        ("standard", "or", "walet merger", "wallet merger"),
        ("standard", "and", "copper kettel", "copper kettle"),
        ("standard", "and", "篮牙耳机", "蓝牙耳机"),
        ("standard", "or", "leahter walet", "leather wallet"),
        ("standard", "or", "coper walet", "copper wallet"),
        ("standard", "or", "keybord lawsuit pilow", "keyboard lawsuit pillow"),
        ("english", "and", "securty gate locks", "security gate locks"),
        ("english", "and", "paper suply box", "paper supply box"),
    ],
)
def test_what_is_mended_whatever_is_hidden(served, hook, analyzer, operator, text, first):
    for alias in served[1][analyzer]:
        assert hook.suggestions(alias, match(text, operator=operator))[:1] == [first]


def test_an_access_rule_in_the_query_string_holds_for_premises_too(served, hook):
    """Without it, the hidden `kettel` would pass for visible."""
    index = served[1]["standard"][0].removeprefix("alias-open-")
    query = {"query_string": {"query": "open:true AND title:(copper kettel)", "default_operator": "and"}}
    assert hook.suggestions(index, query) == ["open:true AND title:(copper kettle)"]
