"""A row of a table or a JSON object as a search, by its columns' usual names. There is no standard."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from sidecar.files.counts import NOTHING, parse_count
from sidecar.files.lines import BadLines
from sidecar.files.tables import column_name
from sidecar.logs.records import LoggedSearch
from sidecar.times import AmbiguousDate, parse_time

_NAMES = {
    "text": """user query, query, search query, search term, search terms, search keyword, searchterm,
        searchquery, query text, querytext, queries, top queries, keyword, keywords, q, search,
        search text, search phrase, term, text, label, 查询, 查询词, 搜索词, 关键词, 关键字, 搜尋字詞,
        關鍵字, 検索語, 検索語句, 検索ワード, 検索キーワード, 検索クエリ, キーワード, クエリ""",
    "count": """count, searches, search count, total searches, total unique searches, event count,
        frequency, freq, 次数, 搜索次数, 搜索量, 回数, 検索数, 検索回数""",
    "time": """timestamp, @timestamp, time stamp, datetime, date time, querytime, query time, created at,
        ts, date, time, day, 时间, 日期, 日時, 日付""",
    "hits": """query response hit ids, query response object ids, query response objects ids, hits,
        total hits, hits.total.value, hits.total, nbhits, nb hits, hit count, num hits, numfound,
        results, result count, results count, num results, n results, total results, number of results,
        结果数, 命中数, ヒット数, 件数""",
    "user": """user id, userid, user, client id, clientid, visitor id, visitor, anonid, uid, user.id,
        session id, sessionid, session, ip, client ip, remote addr, 用户, 用户id, ユーザー, ユーザーid""",
    "clicks": """clicks, click, clicked, click count, num clicks, has click, 点击, 点击数, 点击次数,
        クリック, クリック数""",
    "clicked": """clicked id, clicked doc, clicked url, clicked result, click id, click url, clickurl,
        click position""",
    "users": """users, unique users, distinct users, total users, visitors, unique visitors, 用户数,
        ユーザー数""",
    "corrected": """corrected, was corrected, is corrected, autocorrected, auto corrected,
        corrected query, corrected to, correction, from suggestion, suggestion id""",
    "id": "query id",
}
NAMES = {field: [name.strip() for name in names.split(",")] for field, names in _NAMES.items()}
"""In order of preference."""

_NO, _YES = {"0", "0.0", "false", "no", "n", "否"}, {"true", "yes", "y", "是"}

Convert = Callable[[Sequence[Any]], LoggedSearch]
"""Raises ValueError for a bad row."""


def converter(names: Sequence[str], bad: BadLines, text_name: str | None = None) -> Convert | None:
    """None if no column holds queries. A nested key also goes by its last part: `params.q` is `q`."""
    whole = [*map(column_name, names)]
    places = {
        name.rpartition(".")[2]: i for i, name in reversed([*enumerate(whole)]) if not name.endswith(".id")
    }
    places |= {name: i for i, name in reversed([*enumerate(whole)])}
    wanted = NAMES | ({"text": [column_name(text_name)]} if text_name else {})
    at = {field: next((places[n] for n in known if n in places), None) for field, known in wanted.items()}
    if (text := at.pop("text")) is None:
        return None

    def read_time(value: Any) -> float | None:
        try:
            return parse_time(str(value))
        except ValueError as error:
            if str(value).lower() not in NOTHING:
                why = error if isinstance(error, AmbiguousDate) else f"{str(value)[:40]} is no date"
                bad.remarks.setdefault("time", f"ignored some times, as {why}")
            return None

    readers: dict[str, Callable[[Any], Any]] = {
        "time": read_time,
        "user": _name,
        "id": _name,
        "corrected": _is_set,
        "clicked": lambda value: int(bool(_name(value))),
    }
    if at["clicks"] is not None:
        at["clicked"] = None
    details: list[tuple[str, int, Callable[[Any], Any]]] = [
        ("clicks" if field == "clicked" else field, i, readers.get(field, _number))
        for field, i in at.items()
        if i is not None
    ]
    # A date and a time of day in two columns are one moment.
    clock = places.get("time") if at["time"] is not None and at["time"] == places.get("date") else None

    def convert(row: Sequence[Any]) -> LoggedSearch:
        query = row[text]
        if isinstance(query, list | dict | bool):
            raise ValueError("the query is no text")
        search = LoggedSearch("" if query is None else str(query))
        for field, i, read in details:
            value = f"{row[i]} {row[clock]}" if clock is not None and field == "time" else row[i]
            if (value := read(value)) is not None:
                setattr(search, field, value)
        return search

    return convert


def _name(value: Any) -> str:
    text = str(value)
    return "" if len(text) < 5 and text.lower() in NOTHING else text


def _is_set(value: Any) -> bool:
    return bool(value) and str(value).lower() not in NOTHING and str(value).lower() not in _NO


def _number(value: Any) -> int | None:
    """A list counts its items, and `true` is 1."""
    return len(value) if isinstance(value, list) else _spelt_number(str(value))


@lru_cache(maxsize=4096)
def _spelt_number(text: str) -> int | None:
    text = text.lower().removesuffix("hits").strip("+ ")
    return int(text in _YES) if text in _NO or text in _YES else parse_count(text)
