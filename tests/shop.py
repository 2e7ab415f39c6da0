"""A small shop with two tenants, and the searches that both hooks must treat alike."""

import json
from pathlib import Path
from urllib.parse import quote

from support import Engine, match

from sidecar.lists.editor import Editor
from sidecar.lists.entries import ListKind, make_entry

TYPO, RIGHT = {"query": match("leather walet")}, {"query": match("leather wallet")}
PINNED = {"query": match("billfold")}
FIXED = ["leather wallet"]
TITLES = {
    "acme": [
        "Leather wallet",
        "Copper kettle",
        "University guide",
        "裁剪 员工 名片 订单",
        "Wool blanket",
        "蓝牙耳机",
    ],
    "zenith": ["Merger timetable", "Universe atlas", "裁员名单"],
}
LEFT_ALONE = [
    ("_search?size=0", TYPO),
    ("_search", {**TYPO, "size": "0"}),
    ("_count", TYPO),
    ("_search?track_total_hits=false&from=10", TYPO),
    ("_search?q=absentword", TYPO),
    ("_search?scroll=1s", {**TYPO, "slice": {"id": 0, "max": 2}}),
    ("_search", {"suggest": {"s": {"text": "walet", "term": {"field": "title"}}}}),
    ("_search", {**TYPO, "suggest": {"did_you_mean": {"text": "x", "term": {"field": "title"}}}}),
    ("_search", {"query": match("leather walet " + "x" * 300)}),
    ("_search", {"query": {"match_phrase_prefix": {"title": "copper walle"}}}),
    ("_search", {"query": {"bool": {"must": RIGHT["query"], "filter": {"term": {"tenant": "acmee"}}}}}),
    ("_search?unknown=1", TYPO),
    ("_search", b"{not json"),
]
RESCUED = [
    ("_search?pretty", TYPO),
    ("_search?rest_total_hits_as_int=true", TYPO),
    ("_search?track_total_hits=false", TYPO),
    ("_search?size=5", {**TYPO, "size": 0}),
    ("_search?scroll=1s", TYPO),
    ("_search?q=leather+walet&df=title&default_operator=AND", RIGHT),
    (f"_search?source={quote(json.dumps(TYPO))}&source_content_type=application/json", None),
    ("_search", {**TYPO, "_source": False, "from": 20, "aggs": {"t": {"terms": {"field": "tenant"}}}}),
    ("_search", {**TYPO, "suggest": {"own": {"text": "x", "term": {"field": "title"}}}}),
    (
        "_search",
        {"query": {"combined_fields": {"query": "leather walet", "fields": ["title"], "operator": "and"}}},
    ),
    ("_search/template", {"source": {"query": match("{{q}}")}, "params": {"q": "leather walet"}}),
]
ONLY_BY_THE_PLUGIN = [
    ("_search?filter_path=hits,_shards,timed_out", TYPO),
    ("_search?format=yaml", TYPO),
    ("_search", b"/* comment */" + json.dumps(TYPO).encode()),
    ("_search", json.dumps(TYPO).encode() + b" " * (1 << 21)),
]
"""The engine reads and writes these for the plugin. The proxy passes them through."""
HIDDEN_WORDS = [
    (match("timetabel"), "timetable"),
    ({"match": {"title": "kettel timetabel"}}, "timetable"),
    (match("univrese"), "universe"),
    (match("裁员名丹"), "裁员名单"),
]
"""Queries whose correction holds a word that only the tenant zenith has."""


def open_shop(engine: Engine) -> str:
    docs = [{"title": title, "tenant": tenant} for tenant, titles in TITLES.items() for title in titles]
    return engine.index(
        docs, {"title": {"type": "text", "analyzer": "english"}, "tenant": {"type": "keyword"}}
    )


def pin(data: Path) -> None:
    """Gives PINNED a fix that replace mode applies."""
    Editor(None, data).add([make_entry(ListKind.PINNED, "billfold", "wallet")], by="a test")


def short(value: object) -> str:
    """A row's name in a test's id."""
    return str(value)[:50]
