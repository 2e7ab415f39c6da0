"""Han characters: readings, fuzzy pinyin, simplified against traditional, look-alike characters."""

import gzip
import math
import re
from collections import Counter, defaultdict
from functools import cache, lru_cache
from importlib.resources import files

import opencc

from sidecar.text.fold import bare, fold

_FUZZY = re.compile(r"(?<=^[zcs])h|(?<=[aei]n)g$|^[nr](?=.)|(?<=^[jqxy])v")
_FUZZY_TO = {"h": "", "g": "", "n": "l", "r": "l", "v": "u"}
_converter = cache(opencc.OpenCC)


@cache
def _readings_in_words() -> dict[str, Counter[str]]:
    from pypinyin.phrases_dict import phrases_dict

    counts: dict[str, Counter[str]] = defaultdict(Counter)
    pairs = Counter(
        (char, spoken[0])
        for word, all_spoken in phrases_dict.items()
        for char, spoken in zip(word, all_spoken, strict=False)
    )
    for (char, spoken), count in pairs.items():
        counts[char][toneless(spoken)] += count
    return dict(counts)


@cache
def toneless(syllable: str) -> str:
    return bare(re.sub("[üǖǘǚǜ]", "v", syllable))


@lru_cache(maxsize=1 << 15)
def readings(char: str) -> dict[str, float]:
    """Toneless pinyin, each with how unusual it is for this character, in nats: 调 → diao and tiao."""
    from pypinyin.pinyin_dict import pinyin_dict

    char = simplified(char)[0]
    listed = [toneless(spoken) for spoken in pinyin_dict.get(ord(char), "").split(",") if spoken]
    counts = Counter(listed[:1] * 3) + _readings_in_words().get(char, Counter())
    most = max(counts.values(), default=1)
    return {spoken: min(math.log(most / counts[spoken]) / 2, 2) if counts[spoken] else 3 for spoken in listed}


def pinyin(text: str) -> str:
    """With each Han character in its likeliest reading."""
    return "".join([next(iter(readings(char)), char) for char in fold(text)])


@lru_cache(maxsize=1 << 15)
def fuzzy(syllable: str) -> str:
    """The same for syllables that many speakers do not tell apart: z/zh, in/ing, n/l."""
    return _FUZZY.sub(lambda found: _FUZZY_TO[found[0]], syllable)


@lru_cache(maxsize=1 << 15)
def simplified(char: str) -> str:
    return str(_converter("t2s").convert(fold(char)))


@lru_cache(maxsize=1 << 15)
def common_form(char: str) -> str:
    """The same for a character's simplified, traditional and Japanese forms: 发, 發, 髮 and 発."""
    return simplified(_converter("jp2t").convert(fold(char)))


def zhuyin(syllable: str) -> str:
    from pypinyin.style.bopomofo import converter

    return str(converter.to_bopomofo(f"{syllable}1"))


@cache
def _table(name: str) -> dict[str, str]:
    """Each line's first character, with the rest of the line."""
    table = gzip.decompress(files("sidecar.languages.chinese").joinpath(f"data/{name}").read_bytes())
    return {line[0]: line[1:].lstrip("\t") for line in table.decode().splitlines()}


def variants(char: str) -> str:
    """Other ways to write it, besides the simplified, traditional and Japanese forms: 髙 for 高."""
    return _table("variants.txt.gz").get(char, "")


@lru_cache(maxsize=1 << 12)
def lookalikes(char: str) -> dict[str, float]:
    """Han characters of a similar shape, each with a similarity from 0 to 1."""
    chars, _, percents = _table("lookalikes.tsv.gz").get(char, "").partition("\t")
    return {other: int(percents[2 * i : 2 * i + 2]) / 100 for i, other in enumerate(chars)}
