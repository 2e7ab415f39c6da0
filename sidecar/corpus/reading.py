"""Which Japanese words and titles can be found by their reading, and under which keys."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, product

import regex

from sidecar.text import japanese
from sidecar.text.tokens import CJK

LONGEST_TITLE = 60
"""A field of up to this many characters is a title, and can be typed as its reading."""
OTHER_READING = 20
"""The cost of a reading that is in the dictionary, but is not the one chosen for the context."""
_MOST_VARIANTS = 8

_KANJI = regex.compile(r"\p{Han}")
_JAPANESE = regex.compile(f"[{CJK}]")
# Long text is read in these chunks, which repeat so often that few of them need the dictionary.
_CHUNK = regex.compile(r"\p{Han}{1,20}\p{Hiragana}{0,2}|[\p{Katakana}ー]{2,30}")
_CLAUSE = regex.compile(r"[\p{L}\p{N}]+")


def phrases_by_reading(fields: Iterable[str]) -> dict[str, dict[str, int]]:
    """Each phrase's keys with their costs, commonest phrase first."""
    titles: Counter[str] = Counter()
    chunks: Counter[str] = Counter()
    for field in fields:
        if len(field) <= LONGEST_TITLE:
            titles[field.strip()] += 1
        else:
            chunks.update(_CHUNK.findall(field))
    counts: Counter[str] = Counter()
    keys: dict[str, dict[str, int]] = defaultdict(dict)
    spoken: Counter[tuple[str, str]] = Counter()
    for text, count in [*titles.items(), *chunks.items()]:
        words = japanese.words(text)
        for word in words:
            for each in (word, *word.parts):
                spoken[each.text, each.reading] += count
        if text in titles:
            counts[text] += count
            for key, cost in _title_keys(words):
                keys[text].setdefault(key, cost)
            for clause in _clauses(words):
                spoken["".join(word.text for word in clause), "".join(word.reading for word in clause)] += (
                    count
                )
    for (text, reading), count in spoken.items():
        if _JAPANESE.search(text):
            counts[text] += count
            keys[text][japanese.sound_key(reading)] = 0
    for kanji in sorted(set(_KANJI.findall("".join(counts)))):
        counts[kanji] += 0
    for text in counts:
        if len(text) <= 4 and _KANJI.search(text):
            for key in japanese.readings(text):
                keys[text].setdefault(key, OTHER_READING)
    return {text: keys[text] for text, _ in counts.most_common()}


def _title_keys(words: list[japanese.Word]) -> Iterator[tuple[str, int]]:
    """The likeliest reading, then with Latin words and numbers as written, then with one word misread."""
    readings = [word.reading for word in words]
    yield japanese.sound_key("".join(readings)), 0
    yield japanese.sound_key("".join(w.reading if _JAPANESE.search(w.text) else w.text for w in words)), 0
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
