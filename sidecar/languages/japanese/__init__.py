"""Japanese: kanji, both kinds of kana, and romaji."""

from collections.abc import Iterable, Sequence

from sidecar.languages import costs
from sidecar.languages.japanese import dictionary, kana
from sidecar.languages.japanese.lexicons import phrases_by_reading
from sidecar.languages.japanese.propose import JapaneseProposer
from sidecar.languages.language import Key, Numbers, Pairs
from sidecar.languages.unspaced import UnspacedLanguage
from sidecar.text.scripts import Script
from sidecar.text.tokens import Token

_UNITS = """
    グラム キログラム ミリグラム マイクログラム キロ ミリ センチ トン メートル キロメートル センチメートル
    ミリメートル インチ リットル ミリリットル ワット ボルト アンペア ヘルツ バイト ギガ メガ テラ パーセント
    ドル 円 歳 才 時間 週間 ヶ月 か月 畳 坪 丁目
"""
_OBSCENE = """
    (?<![\\p{Katakana}ー])(?:チンコ|チンポ|オ?マンコ|フェラ|フェラチオ|ザーメン|オナニー)(?![\\p{Katakana}ー])
    (?<![\\p{Katakana}ー])(?:パイズリ|ヤリマン|キチガイ|ファック)(?![\\p{Katakana}ー])
    おまんこ ちんぽ おちんこ 中出し 手コキ 肉便器 きちがい 気違い くたばれ
"""


class Japanese(UnspacedLanguage):
    code, name = "ja", "japanese"
    scripts = (Script.HAN, Script.HIRAGANA, Script.KATAKANA)
    proposer = JapaneseProposer
    longest_word = 10
    spelt = f"{UnspacedLanguage.spelt}|[ァ-ヶー]{{2,}}"
    particles = "的のとをにはがで"
    obscene = "|".join(_OBSCENE.split())
    numbers = Numbers(units=_UNITS.split(), counters="巻話回枚階番丁時分型条項")
    same_letters = kana.TO_HIRAGANA
    alphabet = "".join(kana.KANA) + "ー"
    weak_letters = {"ーっ": costs.LENGTH_MARK}

    def marks(self, token: str, script: Script) -> bool:
        """Kana, or a form of a kanji that Chinese does without: 験, 駅."""
        if script is not Script.HAN:
            return script in self.scripts
        return bool(token.encode("shift_jis", "ignore")) and not (
            token.encode("gb2312", "ignore") or token.encode("big5", "ignore")
        )

    def log_probability(self, token: str, script: Script) -> float | None:
        return self.segment(token)[0] if script is Script.KATAKANA else super().log_probability(token, script)

    def is_in_dictionary(self, run: str) -> bool:
        return bool(dictionary.readings(run))

    def phrases(self, fields: Sequence[str]) -> Iterable[tuple[str, Iterable[Key]]]:
        return phrases_by_reading(fields)

    def parts(self, token: Token) -> list[str]:
        """レーザープリンター → レーザー, プリンター."""
        words = dictionary.words(token.text) if token.script is Script.KATAKANA else []
        return [part.text for word in words for part in word.parts or [word]]

    def confusions(self) -> Iterable[tuple[Pairs, int]]:
        return kana.confusions()

    def share_by_sound(self, text: str) -> float:
        return kana.share_by_sound(text)

    def pronounce(self, text: str) -> str:
        return kana.sounds(text if kana.share_by_sound(text) == 1 else dictionary.spoken(text))

    def says(self, text: str, number: str, unit: str) -> bool:
        spoken = dictionary.spoken(text)
        sounds = f"{kana.sound_key(spoken)} {kana.sound_key(text)} {kana.sounds(spoken)}"
        keys = [kana.sounds(number + unit), kana.sound_key(dictionary.spoken(number + unit))]
        keys += [a + b for a in dictionary.readings(number) for b in dictionary.readings(unit) if unit]
        return any(key in sounds for key in keys if len(key) > 1)
