"""Chinese, simplified and traditional. Its proposals by shape and form serve Japanese kanji too."""

import random
from itertools import islice

from sidecar.languages.chinese import characters
from sidecar.languages.chinese.propose import HanProposer
from sidecar.languages.language import Numbers
from sidecar.languages.unspaced import UnspacedLanguage
from sidecar.text.fold import fold
from sidecar.text.scripts import Script
from sidecar.text.tokens import Token

_COMMON_WORDS = 5000
_UNITS = """
    克 千克 毫克 微克 公克 斤 公斤 吨 磅 盎司 升 毫升 公升 加仑 米 千米 厘米 毫米 微米 纳米 分米 公分 公里
    英里 寸 英寸 吋 尺 英尺 平米 平方米 立方米 亩 瓦 千瓦 伏 安 毫安 赫兹 匹 度 秒 毫秒 分钟 小时 天 周 月 年
    岁 元 美元 块 角 折 倍 码
"""
_OBSCENE = """
    傻逼 傻屄 傻比 煞笔 操你妈 操你媽 草你妈 草泥马 肏 屄 鸡巴 雞巴 他妈的 他媽的 你妈逼 婊子 贱人 賤人 狗日的
    王八蛋 骚货 騷貨 荡妇 蕩婦 黑鬼 (?<![出入港路进進接窗户])口交(?![易通换換流界给給叉]) 肛交 轮奸 輪姦
"""


class Chinese(UnspacedLanguage):
    code, name = "zh", "chinese"
    scripts = (Script.HAN,)
    proposer = HanProposer
    longest_word = 5
    spelt = ""
    particles = "的和与"
    obscene = "|".join(_OBSCENE.split())
    numbers = Numbers(
        numerals="〇零一二三四五六七八九十百千万亿",
        variants=str.maketrans(
            "壱壹弐贰貳两兩叁柒捌玖萬億個條張雙對顆冊頁節屆級號樓層點噸鐘時週歲塊碼",
            "一一二二二二二三七八九万亿个条张双对颗册页节届级号楼层点吨钟时周岁块码",
        ),
        ordinal_prefix="第",
        idiomatic="一",
        units=_UNITS.split(),
        counters="个只件台条张支双对套盒包瓶袋箱片粒颗本册页章节卷部集季期届级班代号楼层室人位次日点款",
    )

    def marks(self, token: str, script: Script) -> bool:
        """A character that Japanese does without."""
        return script is Script.HAN and not fold(token).encode("cp932", "ignore")

    def listed_form(self, word: str) -> str:
        return "".join(map(characters.simplified, word))

    def mistyped(self, token: Token, rng: random.Random) -> str:
        """A homophone, as an input method offers them."""
        if token.script is not Script.HAN:
            return super().mistyped(token, rng)
        common, sound = set("".join(islice(self.words, _COMMON_WORDS))), characters.pinyin(token.text)
        alike = [char for char in common if Script.HAN.occurs_in(char) and characters.pinyin(char) == sound]
        return rng.choice(sorted({*alike} - {self.listed_form(token.text)}) or [token.text])

    def pronounce(self, text: str) -> str:
        return characters.pinyin(text)

    def likeness(self, char: str, other: str) -> float:
        return characters.lookalikes(char).get(other, 0.0)

    def says(self, text: str, number: str, unit: str) -> bool:
        syllables = [*map(characters.pinyin, text)]
        return characters.pinyin(number) in (syllables if number.isascii() else "".join(syllables))

    def resembles(self, char: str, other: str) -> bool:
        sounds = {characters.fuzzy(characters.pinyin(each)) for each in (char, other)}
        return len(sounds) == 1 or other in characters.lookalikes(char)
