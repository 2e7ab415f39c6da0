"""Which Japanese words and titles can be found by their reading, and under which keys."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise, product

import regex

from sidecar.text import japanese
from sidecar.text.tokens import CJK

LONGEST_TITLE = 60
"""A field of up to this many characters is a title, and can be typed as its reading."""
OTHER_READING = 20
"""The cost of a reading that is in the dictionary, but is not the one chosen for the context."""
MOST_VARIED = 100_000
"""Only so many titles, the shortest, get such readings too. A long one is near enough to its likeliest."""
_MOST_VARIANTS = 8

_KANJI = regex.compile(r"\p{Han}")
_JAPANESE = regex.compile(f"[{CJK}]")
_is_japanese = lru_cache(maxsize=1 << 16)(_JAPANESE.search)
# Long text is read in these chunks, which repeat so often that few of them need the dictionary.
_CHUNK = regex.compile(r"\p{Han}{1,20}\p{Hiragana}{0,2}|[\p{Katakana}ー]{2,30}")
_CLAUSE = regex.compile(r"[\p{L}\p{N}]+")


def phrases_by_reading(fields: Iterable[str]) -> Iterator[tuple[str, Iterable[tuple[str, int]]]]:
    """Each phrase with its keys and their costs, commonest phrase first. The shortest fields come first."""
    titles: Counter[str] = Counter()
    chunks: Counter[str] = Counter()
    for field in fields:
        if len(field) <= LONGEST_TITLE:
            titles[field.strip()] += 1
        else:
            chunks.update(_CHUNK.findall(field))
    counts: Counter[str] = Counter()
    keys: dict[str, dict[str, int]] = defaultdict(dict)
    spoken: dict[tuple[str, str], int] = defaultdict(int)
    for place, (text, count) in enumerate(chain(titles.items(), chunks.items())):
        words = japanese.words(text)
        for word in words:
            for each in (word, *word.parts):
                spoken[each.text, each.reading] += count
        if text in titles:
            counts[text] += count
            for key, cost in chain(_title_keys(words), _misreadings(words) if place < MOST_VARIED else ()):
                keys[text].setdefault(key, cost)
            for clause in () if _CLAUSE.fullmatch(text) else _clauses(words):
                said = "".join([word.text for word in clause]), "".join([word.reading for word in clause])
                spoken[said] += count
    for (text, reading), count in spoken.items():
        if _JAPANESE.search(text):
            counts[text] += count
            keys[text][japanese.sound_key(reading)] = 0
    for kanji in sorted(filter(_KANJI.match, set("".join(counts)))):
        counts[kanji] += 0
    for text, _ in counts.most_common():
        own = keys.pop(text, {})
        for key in japanese.readings(text) if len(text) <= 4 and _KANJI.search(text) else ():
            own.setdefault(key, OTHER_READING)
        yield text, own.items()


def _title_keys(words: list[japanese.Word]) -> Iterator[tuple[str, int]]:
    """The likeliest reading, and the same with Latin words and numbers as written."""
    likeliest = "".join([word.reading for word in words])
    written = "".join([word.reading if _is_japanese(word.text) else word.text for word in words])
    return ((japanese.sound_key(each), 0) for each in dict.fromkeys([likeliest, written]))


def _misreadings(words: list[japanese.Word]) -> Iterator[tuple[str, int]]:
    """The title's keys if the dictionary has misread one word."""
    readings = [word.reading for word in words]
    others = [
        (rank, i, other)
        for i, word in enumerate(words)
        if _KANJI.search(word.text)
        for rank, other in enumerate(japanese.readings(word.text))
    ]
    for _, i, other in sorted(others)[: _MOST_VARIANTS + len(words)]:
        yield japanese.sound_key("".join([*readings[:i], other, *readings[i + 1 :]])), OTHER_READING
    # A coinage that the dictionary lacks falls into single kanji, and each may be misread: 声彩.
    for i, (first, second) in enumerate(pairwise(words)):
        if _KANJI.fullmatch(first.text) and _KANJI.fullmatch(second.text):
            for pair in product(japanese.readings(first.text)[:4], japanese.readings(second.text)[:4]):
                yield japanese.sound_key("".join([*readings[:i], *pair, *readings[i + 2 :]])), OTHER_READING


def _clauses(words: list[japanese.Word]) -> Iterator[list[japanese.Word]]:
    """A title's stretches between spaces and punctuation, where they have several words."""
    clause: list[japanese.Word] = []
    for word in [*words, japanese.Word(" ", "", [])]:
        if _CLAUSE.fullmatch(word.text):
            clause.append(word)
            continue
        if 1 < len(clause) < len(words):
            yield clause
        clause = []
