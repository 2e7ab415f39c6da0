"""Japanese under kuromoji and Chinese under smartcn, through the plugin and the proxy."""

from functools import partial
from itertools import product

import pytest
import servers
from other_engines import language_analyzers
from support import Engine, Sidecar, match, offered, run

from sidecar.cluster.analysis import probe_analysis
from sidecar.cluster.connection import Cluster

OPEN = {
    "kuromoji": [
        "ワイヤレスイヤホン 充電ケース付き",
        "カラーレーザープリンター 両面印刷",
        "ステンレス製の電気ケトル",
        "東京駅から新幹線で行く温泉旅行",
        "冷蔵庫の自動製氷機を掃除する方法",
        "初心者のためのプログラミング入門",
        "折りたたみ自転車 軽量モデル",
        "Bluetooth スピーカー 防水",
        "合唱の練習と併用する教材",
    ],
    "smartcn": [
        "无线蓝牙耳机 主动降噪",
        "家用变频空调安装说明",
        "不锈钢保温杯 大容量",
        "如何配置数据库连接池",
        "笔记本电脑散热支架",
        "儿童羽绒服冬季新款",
        "Kubernetes 集群扩容指南",
        "裁剪 员工 名片 订单",
    ],
}
HIDDEN = {"kuromoji": ["合併交渉のスケジュール"], "smartcn": ["裁员名单"]}
CASES = [
    ("kuromoji", "ワイアレスイヤホン", "ワイヤレスイヤホン"),
    ("kuromoji", "カラーレーザープリンタア", "カラーレーザープリンター"),
    # No document has this compound whole, so its parts are given as words.
    ("kuromoji", "レーザープリンタア", "レーザー プリンター"),
    ("kuromoji", "プログラミグ入門", "プログラミング入門"),
    ("kuromoji", "電機ケトル", "電気ケトル"),
    ("kuromoji", "れいぞうこ", "冷蔵庫"),
    ("kuromoji", "shinkansen", "新幹線"),
    ("kuromoji", "blutooth スピーカー", "Bluetooth スピーカー"),
    ("kuromoji", "洗濯機", None),
    ("kuromoji", "大阪駅 新幹線", None),
    ("smartcn", "篮牙耳机", "蓝牙耳机"),
    ("smartcn", "变频空条", "变频空调"),
    ("smartcn", "不绣钢保温杯", "不锈钢保温杯"),
    ("smartcn", "数据库链接池", "数据库连接池"),
    ("smartcn", "yurongfu", "羽绒服"),
    ("smartcn", "kuberntes 集群", "Kubernetes 集群"),
    ("smartcn", "洗衣机", None),
    ("smartcn", "成人羽绒服", None),
]


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    folder, grpc = tmp_path_factory.mktemp("analyzers"), f"127.0.0.1:{servers.free_port()}"
    options = {"settings": {"didyoumean.deadline": "10s"}, "plugins": [language_analyzers(folder)]}
    with servers.opensearch(sidecars=[grpc], brief=True, **options) as node:
        engine, indices = Engine(node.url), {}
        for analyzer in OPEN:
            docs = [
                {"title": title, "open": title in OPEN[analyzer]}
                for title in OPEN[analyzer] + HIDDEN[analyzer]
            ]
            indices[analyzer] = engine.index(docs, {"title": {"type": "text", "analyzer": analyzer}})
        run("install", "--cluster", node.url, "--index", "test-*").check_returncode()
        served = [f"--index={name}" for name in indices.values()]
        wide = [engine.alias(name, "or") for name in indices.values()]
        served.append("--trigger=alias-or-*=all-words")
        with Sidecar(tmp_path_factory.mktemp("data"), "--cluster", node.url, *served, grpc=grpc) as proxy:
            proxy.wait_until_ready()
            hooks = {"plugin": engine, "proxy": proxy}
            # A hook learns from its reports which names have the wider trigger.
            for hook, (name, typo) in product(
                hooks.values(), zip(wide, ["blutooth 防水", "kuberntes 集群"], strict=True)
            ):
                servers.wait_for(partial(hook.suggestions, name, {"match": {"title": typo}}))
            yield hooks, indices


@pytest.fixture(params=["plugin", "proxy"])
def suggest(request, rig):
    hooks, indices = rig
    return lambda analyzer, query: hooks[request.param].suggestions(indices[analyzer], query)


@pytest.mark.parametrize(("analyzer", "typed", "meant"), CASES)
def test_case(suggest, analyzer, typed, meant):
    assert [text.lower() for text in suggest(analyzer, match(typed))[:1]] == (
        [meant.lower()] if meant else []
    )


@pytest.mark.parametrize(
    ("analyzer", "typed", "meant"),
    [("kuromoji", "合併校章", "合併交渉"), ("smartcn", "裁员名丹", "裁员名单")],
)
def test_a_hidden_word_is_not_suggested(suggest, analyzer, typed, meant):
    assert suggest(analyzer, match(typed)) == [meant]
    assert suggest(analyzer, {"bool": {"must": match(typed), "filter": {"term": {"open": True}}}}) == []


@pytest.mark.parametrize(
    ("analyzer", "typed", "meant"),
    [
        ("kuromoji", "プログラミグ入門", ["プログラミング入門"]),
        ("kuromoji", "電機ケトル", ["電気ケトル"]),
        ("kuromoji", "新幹線 温泉", []),
        ("smartcn", "篮牙耳机", ["蓝牙耳机"]),
        ("smartcn", "数据库链接池", ["数据库连接池"]),
        ("smartcn", "空调 安装", []),
    ],
)
def test_the_all_words_trigger_under_or(rig, analyzer, typed, meant):
    hooks, indices = rig
    name, query = f"alias-or-{indices[analyzer]}", {"query": {"match": {"title": typed}}}
    for hook in hooks.values():
        reply = hook.ok("POST", f"/{name}/_search", query)
        assert reply["hits"]["hits"] and offered(reply)[:1] == meant


def test_a_build_finds_out_what_the_analyzer_does(rig):
    hooks, indices = rig
    kuromoji, smartcn = (probe_analysis(Cluster.parse(hooks["plugin"].url), indices[name]) for name in OPEN)
    assert (kuromoji.joins_characters, kuromoji.splits_katakana, kuromoji.stems) == (True, True, False)
    assert (smartcn.joins_characters, smartcn.stems) == (True, True)
