"""The header of a list of terms, or of terms and their fixes. It is optional, so it may pass for an entry.

People head such columns with a few kinds of words, in any combination: `wrong spelling`, `纠错前`.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence

from rapidfuzz.distance import OSA

from sidecar.files.lines import BadLines
from sidecar.files.tables import Row, column_name

TERM, FIX = "term", "to"
"""What `named_columns` calls the two columns."""

_WORDS = {
    "wrong": """typed typo wrong incorrect bad error mistake misspelling misspelled misspelt mistyped
        original from before old input raw 错 錯 误 誤 別 别 原 前 旧 舊 输入 輸入 入力 元 間違い
        誤り タイポ""",
    "right": """meant right correct corrected correction good fix fixed expected target gold to after new
        output suggestion suggested suggest replacement intended 正 对 對 后 後 新 纠正 糾正 纠错 糾錯 修正
        更正 改 修改 訂正 标准 標準 目标 目標 建议 建議 替换 替換 置換 fixes 正解 正しい 候補""",
    "term": """term word query queries keyword phrase spelling text name brand entry entries whitelist
        allowlist blacklist blocklist 词 詞 字 语 語 查询 查詢 写法 寫法 拼写 拼寫 文本 名称 名稱 品牌 白名单
        白名單 黑名单 黑名單 表記 単語 用語 語句 ワード キーワード クエリ 名前 ブランド ホワイトリスト""",
    "other": """source search user product list protected banned blocked the of 确 確 始 搜索 搜尋 检索 検索
        关键 關鍵 用户 的 为 為 汇 条 组 术 敏感 屏蔽 禁用 保护 禁止 の""",
}
_KIND = {word: kind for kind, words in _WORDS.items() for word in words.split()}
_WORD = re.compile(f"({'|'.join(sorted(_KIND, key=lambda word: (-len(word), word)))})(?:s(?![a-z]))?")
_TERM_ENDINGS = ("词", "詞", *(word for word in _WORDS["term"].split() if len(word) > 1))
_REMARK = re.compile(r"\(.*?\)|[:*]+$")
_NUMBERED = re.compile(r"(?:col|column|field|列|字段)(?: \w|\d)")
_HEADER_ROWS, _COMPARED_ROWS = 40, 50


def named_columns(cells: Sequence[str]) -> list[str]:
    """A row as column names, with TERM and FIX for the columns that it clearly calls so."""
    names = [column_name(unicodedata.normalize("NFKC", cell)) for cell in cells]
    kinds = [_kinds(name) if _is_heading(name) else set() for name in names]

    def places(kind: str, unless: str = "") -> list[int]:
        return [i for i, each in enumerate(kinds) if kind in each and unless not in each]

    def called(*words: str) -> list[int]:
        return [i for i, name in enumerate(names) if name in words]

    fix = called(FIX, "meant") or places("right", unless="wrong")
    term = called(TERM, "typed") or called("query") + places("wrong") or places("term", unless="right")
    for name, found in ((TERM, term or (called("source") if fix else [])), (FIX, fix)):
        for i in found:
            names[i] = name if len(found) == 1 else ""
    return names


def header_above(rows: Sequence[Row], suffices: Callable[[list[str]], bool]) -> tuple[int, list[str]]:
    """The header's place in `rows` and its `named_columns`, or -1 and none. Titles may stand above it."""
    found: tuple[int, list[str]] = -1, []
    for i, (_, cells) in enumerate(rows[:_HEADER_ROWS]):
        if suffices(names := named_columns(cells)):
            found = i, names
            if {TERM, "typed"}.intersection(map(column_name, cells)) or len(cells) == 1:
                break  # Any other may have its translation below it.
        elif found[1] or (len(cells) > 1 and cells[1] and _is_alike(*cells[:2])):
            break
    return found


def refuse_unknown_header(rows: Sequence[Row], bad: BadLines, names: Sequence[str]) -> None:
    """For rows with no header that `named_columns` understands. `names` are one that it would."""
    if rows and _looks_like_a_header([cells for _, cells in rows[:_COMPARED_ROWS]]):
        number, cells = rows[0]
        bad.add(
            number,
            f"{', '.join(cells)[:100]} looks like a header: "
            f"write the header `{', '.join(names)}` in its place, or above it if it is an entry",
        )


def _looks_like_a_header(rows: list[list[str]]) -> bool:
    first, *others = ([column_name(unicodedata.normalize("NFKC", cell)) for cell in row] for row in rows)
    if others and first != others[0] and _without_numbers(first) == _without_numbers(others[0]):
        return False  # `brand1` above `brand2`
    if len(first) == 1:
        return _names_terms(first[0]) or bool(_NUMBERED.fullmatch(first[0]))
    left, right = first[:2]
    if all(_is_heading(name) or _NUMBERED.fullmatch(name) for name in (left, right)):
        return True
    # `wrong product title, right product title`
    differing = _kinds(left, apart_from=right), _kinds(right, apart_from=left)
    if any("wrong" in a and "right" in b for a, b in (differing, differing[::-1])):
        return True
    counts = [row[2][:1].isdecimal() for row in (first, *others) if len(row) > 2 and row[2]]
    if len(counts) > 1 and all(counts[1:]) and "".join(first[2:3]):
        return not counts[0]
    if _is_respelling(left, right):
        return False
    # In any language: the one row that is no respelling.
    changed = [row for row in others if row[:1] != row[1:2]] or others
    respellings = sum(len(row) > 1 and _is_respelling(*row[:2]) for row in changed)
    return _is_heading(left) or _is_heading(right) or respellings > len(changed) / 2


def _without_numbers(row: list[str]) -> list[str]:
    return [re.sub(r"\d+", "", cell) for cell in row]


def _names_terms(name: str) -> bool:
    """`protected brands`, `words to keep` and `不纠错的词` do. `brand x`, `语雀` and `英语` do not."""
    name = _REMARK.sub("", name).strip()
    if _is_heading(name):
        return "term" in _kinds(name)
    if not name.isascii():
        return name.endswith(_TERM_ENDINGS)
    first, last = name.partition(" ")[0], name.rpartition(" ")[2]
    return "term" in _kinds(f"{first} {last}" if first.endswith("s") else last)


def _is_heading(name: str) -> bool:
    name = _REMARK.sub("", name).strip()
    return bool(name) and not _WORD.sub("", name).strip(" /")


def _kinds(name: str, apart_from: str = "") -> set[str]:
    """The kinds of the heading words in a name. A Latin word counts only if it is made up of them."""

    def words(text: str) -> set[str]:
        parts = re.findall(r"[a-z]+|[^a-z]+", _REMARK.sub("", text))
        return {w for part in parts if not part.isascii() or _is_heading(part) for w in _WORD.findall(part)}

    return {_KIND[word] for word in words(name) - words(apart_from)}


def _is_alike(typed: str, fix: str) -> bool:
    length = max(len(typed), len(fix))
    most = max(min(length // 2, 3), min(length // 3, 20))
    return OSA.distance(typed, fix, score_cutoff=most) <= most


def _is_respelling(typed: str, fix: str) -> bool:
    """Alike in letters or in sound, or else in different scripts, as a reading and its word are."""
    if _is_alike(typed, fix) or _script(typed) != _script(fix):
        return True
    if typed in fix or fix in typed or sorted(typed) == sorted(fix):
        return True
    if typed.isascii():
        return False
    from sidecar.languages import languages_of

    return languages_of(("en", "zh")).sound_distance(typed, fix) < 0.4


def _script(text: str) -> set[str]:
    return {unicodedata.name(char, "").partition(" ")[0] for char in text if char.isalpha()}
