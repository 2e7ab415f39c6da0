"""Chinese: readings, fuzzy pinyin, simplified against traditional, look-alike characters."""

import gzip
import math
import re
from collections import Counter, defaultdict
from functools import cache, lru_cache
from importlib.resources import files

import opencc

from sidecar.text.fold import bare, fold

NUMERALS = "〇零一二三四五六七八九十百千万亿"
SAME_NUMERAL = str.maketrans("壱壹弐贰貳两兩叁柒捌玖萬億", "一一二二二二二三七八九万亿")
UNITS = """
    克 千克 毫克 微克 公克 斤 公斤 吨 噸 磅 盎司 升 毫升 公升 加仑 米 千米 厘米 毫米 微米 纳米 分米 公分 公里
    英里 寸 英寸 吋 尺 英尺 平米 平方米 立方米 亩 瓦 千瓦 伏 安 毫安 赫兹 匹 度 秒 毫秒 分钟 分鐘 小时 小時
    天 周 週 月 年 岁 歲 元 美元 块 塊 角 折 倍 码 碼
""".split()
COUNTERS = (
    "个個只件台条條张張支双雙对對套盒包瓶袋箱片粒颗顆本册冊页頁"
    "章节節卷部集季期届屆级級班代号號楼樓层層室人位次日点點款时"
)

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


def only_chinese(char: str) -> bool:
    """Whether Japanese does without this Han character."""
    return not fold(char).encode("cp932", "ignore")


@cache
def _lookalikes() -> dict[str, str]:
    table = gzip.decompress(files("sidecar.text").joinpath("data/lookalikes.tsv.gz").read_bytes())
    return {line[0]: line[2:] for line in table.decode().splitlines()}


def lookalikes(char: str) -> dict[str, float]:
    """Han characters of a similar shape, each with a similarity from 0 to 1."""
    chars, _, percents = _lookalikes().get(char, "").partition("\t")
    return {other: int(percents[2 * i : 2 * i + 2]) / 100 for i, other in enumerate(chars)}
