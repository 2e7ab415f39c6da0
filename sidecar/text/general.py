"""The language at large, from wordfreq's lists: a real word that is not stocked is no typo."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from sidecar.text import chinese, japanese
from sidecar.text.fold import fold
from sidecar.text.tokens import Script

LATIN_LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl"]
UNLISTED = -20.5
"""The log-probability of a short word that is too rare for the lists."""
_COMMON = -15.0
_SPELT = re.compile("[a-zà-ÿ]{3,}|[ァ-ヶー]{2,}")
_LONGEST_WORD = {"zh": 5, "ja": 10}


def _bands(language: str, size: str = "best") -> list[list[str]]:
    """Words by frequency: band i holds those of frequency 10 ** (-i / 100)."""
    import wordfreq

    # Read past wordfreq's own cache, which would keep a second copy.
    bands: list[list[str]] = wordfreq.read_cBpack(wordfreq.available_languages(size)[language])
    return bands


@cache
def word_list(language: str) -> dict[str, float]:
    """Each word's log-probability."""
    words: dict[str, float] = {}
    for i, band in enumerate(_bands(language)):
        words.update(dict.fromkeys(band, -i / 100 * math.log(10)))
    return words


@cache
def _characters(language: str) -> dict[str, float]:
    shares: dict[str, float] = defaultdict(float)
    for i, band in enumerate(_bands(language, "small")):
        share = 10 ** (-i / 100) / 1.6  # a word has about 1.6 characters
        for char in "".join(band):
            shares[char] += share
    return {char: math.log(share) for char, share in shares.items()}


def spellings(languages: tuple[str, ...]) -> Iterator[str]:
    """The spelling keys of common words in Latin letters or katakana."""
    for language in languages:
        words = (word for band in _bands(language, "small") for word in band) if language != "zh" else ()
        yield from map(japanese.spelling_key, filter(_SPELT.fullmatch, words))


@lru_cache(maxsize=1 << 14)
def is_common(word: str, languages: tuple[str, ...]) -> bool:
    forms = {"zh": "".join(map(chinese.simplified, word))}
    return any(word_list(each).get(forms.get(each, fold(word)), UNLISTED) > _COMMON for each in languages)


@cache
def number_words(languages: tuple[str, ...]) -> frozenset[str]:
    """Cardinals and ordinals in Latin letters, as Unicode's CLDR spells them."""
    from unicode_rbnf import FormatPurpose, RbnfEngine

    spelt = (
        text.replace("\xad", "").lower()
        for engine in [RbnfEngine.for_language(each) for each in languages if each in LATIN_LANGUAGES]
        for number in [*range(101), 10**3, 10**6, 10**9]
        for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL)
        for text in engine.format_number(number, purpose).text_by_ruleset.values()
    )
    return frozenset(re.findall(r"\w{3,}", " ".join(spelt)))


def latin_languages(words: list[str]) -> list[str]:
    """English, and the language that fits a corpus's commonest words best if that is another."""

    def fit(language: str) -> int:
        return len(wanted.intersection(word for band in _bands(language, "small") for word in band))

    wanted = set(words)
    if fit("en") >= 0.6 * len(wanted):
        return ["en"]
    return list(dict.fromkeys(["en", max(LATIN_LANGUAGES, key=fit)]))


@lru_cache(maxsize=1 << 15)
def token_log_probability(token: str, script: int, languages: tuple[str, ...]) -> float:
    """How common one lower-case token is, in whichever of the languages it is commonest."""
    if script == Script.LATIN:
        word = fold(token)
        unlisted = UNLISTED - 0.6 * max(len(word) - 5, 0)
        return max(word_list(each).get(word, unlisted) for each in languages if each in LATIN_LANGUAGES)
    if script == Script.KATAKANA:
        return segment(token, "ja")[0] if "ja" in languages else UNLISTED
    forms = {"zh": chinese.simplified(token), "ja": token}
    return max(
        (_characters(each).get(forms[each], -16.0) for each in languages if each in forms), default=-16.0
    )


@lru_cache(maxsize=1 << 12)
def segment(run: str, language: str) -> tuple[float, tuple[int, ...]]:
    """The likeliest cut of unspaced text into words: its log-probability, and where each word ends."""
    words, longest = word_list(language), _LONGEST_WORD[language]
    same = chinese.simplified if language == "zh" else fold
    text = "".join([same(char)[0] for char in run])
    best, starts = [0.0], [0]
    for end in range(1, len(text) + 1):
        top, top_start = best[-1] + words.get(text[end - 1], UNLISTED), end - 1
        for start in range(max(end - longest, 0), end - 1):
            found = words.get(text[start:end])
            if found is not None and best[start] + found > top:
                top, top_start = best[start] + found, start
        best.append(top)
        starts.append(top_start)
    if language == "ja" and best[-1] < UNLISTED + 3 and japanese.readings(run):
        return UNLISTED + 3, (len(run),)  # a term or a name that only the dictionary knows: 異動届
    ends = [len(text)]
    while starts[ends[-1]]:
        ends.append(starts[ends[-1]])
    return best[-1], tuple(reversed(ends))
