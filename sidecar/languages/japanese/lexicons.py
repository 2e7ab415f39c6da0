"""Which Japanese words and titles can be found by their reading, and under which keys."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise, product

import regex

from sidecar.languages.costs import OTHER_READING, UNLISTED_VARIANT
from sidecar.languages.japanese import dictionary, kana
from sidecar.languages.language import Key
from sidecar.text.scripts import UNSPACED
from sidecar.text.tokens import pieces

LONGEST_TITLE = 60
"""A field of up to this many characters is a title, and can be typed as its reading."""
MOST_VARIED = 100_000
"""Only so many titles, the shortest, get such readings too. A long one is near enough to its likeliest."""
LONGEST_WORD = 24
FEWEST_CONSONANTS = 4
_MOST_VARIANTS = 8

_KANJI = regex.compile(r"\p{Han}")
_KATAKANA = regex.compile(r"[\p{Katakana}ー・ ]+")
_ENGLISH = re.compile(r"(?<![\w.'])[a-z]{3,}(?![\w.'])", re.ASCII)
_JAPANESE = regex.compile(f"[{UNSPACED}]")
_is_japanese = lru_cache(maxsize=1 << 16)(_JAPANESE.search)
# Long text is read in these chunks, which repeat so often that few of them need the dictionary.
_CHUNK = regex.compile(r"\p{Han}{1,20}\p{Hiragana}{0,2}|[\p{Katakana}ー]{2,30}")
_CLAUSE = regex.compile(r"[\p{L}\p{N}]+")


def phrases_by_reading(fields: Sequence[str]) -> Iterator[tuple[str, Iterable[Key]]]:
    """Commonest first. The lexicon `readings` goes by `sound_key`, and `titles` by `title_key`."""
    titles: Counter[str] = Counter()
    chunks: Counter[str] = Counter()
    whole = {field.strip() for field in fields if not field.isascii()}
    for field in fields:
        if len(field) <= LONGEST_TITLE:
            titles[field.strip().rstrip(" :：")] += 1  # The colon after a label is not part of its name.
        else:
            chunks.update(_CHUNK.findall(field))
    counts: Counter[str] = Counter()
    keys: dict[str, dict[str, int]] = defaultdict(dict)
    spoken: dict[tuple[str, str], int] = defaultdict(int)
    for place, (text, count) in enumerate(chain(titles.items(), chunks.items())):
        words = dictionary.words(text)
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
            keys[text][kana.sound_key(reading)] = 0
    english = Counter(word for field in fields for word in _ENGLISH.findall(field.lower()))
    for word, _ in english.most_common():
        yield word, [("variants", form, 0) for form in dictionary.normal_forms(word) if not form.isascii()]
    for kanji in sorted(filter(_KANJI.match, set("".join(counts)))):
        counts[kanji] += 0
    for text, _ in counts.most_common():
        own = keys.pop(text, {})
        for key in dictionary.readings(text) if len(text) <= 4 and _KANJI.search(text) else ():
            own.setdefault(key, OTHER_READING)
        found = [("readings", key, cost) for key, cost in own.items()]
        found += [("variants", *each) for each in variant_keys(text)]
        if (
            text in whole
            and _KATAKANA.fullmatch(text)
            and len(key := kana.consonants(text)) >= FEWEST_CONSONANTS
        ):
            found.append(("consonants", key, 0))
        if text in whole and len(pieces(text)) > 1:
            found.append(("titles", kana.title_key(text), 0))
        yield text, found


def variant_keys(word: str) -> list[tuple[str, int]]:
    """Those of the lexicon `variants`, which the spellings of one word share, with their costs."""
    if not 1 < len(word) <= LONGEST_WORD:
        return []
    loanword = (
        [(kana.loanword_key(word), UNLISTED_VARIANT)] if len(word) > 2 and _KATAKANA.fullmatch(word) else []
    )
    return [*((form, 0) for form in dictionary.normal_forms(word)), *loanword]


def _title_keys(words: list[dictionary.Word]) -> Iterator[tuple[str, int]]:
    """The likeliest reading, and the same with Latin words and numbers as written."""
    likeliest = "".join([word.reading for word in words])
    written = "".join([word.reading if _is_japanese(word.text) else word.text for word in words])
    return ((kana.sound_key(each), 0) for each in dict.fromkeys([likeliest, written]))


def _misreadings(words: list[dictionary.Word]) -> Iterator[tuple[str, int]]:
    """The title's keys if the dictionary has misread one word."""
    readings = [word.reading for word in words]
    others = [
        (rank, i, other)
        for i, word in enumerate(words)
        if _KANJI.search(word.text)
        for rank, other in enumerate(dictionary.readings(word.text))
    ]
    for _, i, other in sorted(others)[: _MOST_VARIANTS + len(words)]:
        yield kana.sound_key("".join([*readings[:i], other, *readings[i + 1 :]])), OTHER_READING
    # A coinage that the dictionary lacks falls into single kanji, and each may be misread.
    for i, (first, second) in enumerate(pairwise(words)):
        if _KANJI.fullmatch(first.text) and _KANJI.fullmatch(second.text):
            for pair in product(dictionary.readings(first.text)[:4], dictionary.readings(second.text)[:4]):
                yield kana.sound_key("".join([*readings[:i], *pair, *readings[i + 2 :]])), OTHER_READING


def _clauses(words: list[dictionary.Word]) -> Iterator[list[dictionary.Word]]:
    """A title's stretches between spaces and punctuation, where they have several words."""
    clause: list[dictionary.Word] = []
    for word in [*words, dictionary.Word(" ", "", [])]:
        if _CLAUSE.fullmatch(word.text):
            clause.append(word)
            continue
        if 1 < len(clause) < len(words):
            yield clause
        clause = []
