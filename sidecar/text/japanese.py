"""Japanese: kana confusions, readings, romaji."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import permutations
from typing import Any, NamedTuple

import jaconv

from sidecar.text.fold import bare, encodable

KANA = [chr(point) for point in range(ord("ぁ"), ord("ゖ") + 1)]
UNITS = """
    グラム キログラム ミリグラム マイクログラム キロ ミリ センチ トン メートル キロメートル センチメートル
    ミリメートル インチ リットル ミリリットル ワット ボルト アンペア ヘルツ バイト ギガ メガ テラ パーセント
    ドル 円 歳 才 時間 週間 ヶ月 か月 畳 坪 丁目
""".split()
COUNTERS = "巻話回枚階番丁時分型条項"
_SMALL = dict(zip("ぁぃぅぇぉっゃゅょゎゕゖ", "あいうえおつやゆよわかけ", strict=True))
_FLICK_KEYS = (
    "あいうえお かきくけこ さしすせそ たちつてと なにぬねの はひふへほ まみむめも やゆよ らりるれろ わをんー"
)
_HIRAGANA = {ord(kana) + 0x60: kana for kana in KANA}
_ROMAJI = {kana: "x" * (kana in _SMALL) + jaconv.kana2alphabet(_SMALL.get(kana, kana)) for kana in KANA}
_TO_ROMAJI = str.maketrans(_ROMAJI | {"ゔ": "vu", "を": "wo", "っ": "ッ", "ー": "-"})
_GLIDE = re.compile(r"(?<=[^aiueo])[aiueo]x(?=y?[aiueo])")
_DOUBLING = re.compile("ッ+(.)?|([aiueo])-+")
_SILENT = re.compile(r"[\W_]+")
_DOUBLED = re.compile(r"([a-z])(?=\1)")
# Hepburn and Kunrei, and the particles は, へ and を, meet in one spelling.
_SAME_SOUND = [
    pair.split(">")
    for pair in "chy>ch shy>sh tch>tty cch>tty ssh>ssy sh>sy syi>si ch>ty tyi>ti jy>zy j>zy "
    "zyi>zi ts>t du>zu ha>wa he>e wo>o f>h v>b l>r c>k mb>nb mp>np x> ou>oo ei>ee".split()
]
_SYLLABLE = re.compile(
    r"[ぁ-ゖー]|(?:([kstpc])\1?|[kgnhbpmrstz]y|t?ch|s?sh|t?ts|[nhmrgzdbjfwy])?[aiueoāīūēō]|m(?=[bpm])|n'?"
)
_KUNREI = [("shi", "si"), ("chi", "ti"), ("tsu", "tu"), ("fu", "hu"), ("ji", "zi")]
_DIGITS = ["", "いち", "に", "さん", "よん", "ご", "ろく", "なな", "はち", "きゅう"]
_PLACES = ["", "じゅう", "ひゃく", "せん"]


class Word(NamedTuple):
    text: str
    reading: str
    parts: list["Word"]
    """Its parts, if it is a compound."""


def hiragana(text: str) -> str:
    return text.translate(_HIRAGANA)


def spelling_key(word: str) -> str:
    """A word with case, width, accents and the kind of kana set aside."""
    return hiragana(bare(word))


def title_key(text: str) -> str:
    """`spelling_key`, with spaces and punctuation set aside too."""
    return _SILENT.sub("", spelling_key(text))


def _unvoiced(kana: str) -> str:
    return unicodedata.normalize("NFD", kana)[0]


def voicing_pairs() -> Iterator[tuple[str, str]]:
    return ((a, b) for a, b in permutations(KANA, 2) if _unvoiced(a) == _unvoiced(b))


def size_pairs() -> Iterator[tuple[str, str]]:
    for pair in _SMALL.items():
        yield from permutations(pair)


def flick_neighbours() -> Iterator[tuple[str, str]]:
    """Kana on one key of a phone, under the same voicing mark. On QWERTY they differ in the vowel alone."""
    key = {kana: group for group in _FLICK_KEYS.split() for kana in group}
    place = {kana: (key[_SMALL.get(_unvoiced(kana), _unvoiced(kana))], unicodedata.normalize("NFD", kana)[1:])
             for kana in [*KANA, "ー"] if kana not in "ゐゑ"}  # fmt: skip
    return ((a, b) for a, b in permutations(place, 2) if place[a] == place[b])


def rhyming_pairs() -> Iterator[tuple[str, str]]:
    """Kana that differ in the consonant alone: one wrong key on QWERTY."""
    return ((a, b) for a, b in permutations(KANA, 2) if _ROMAJI[a][-1] == _ROMAJI[b][-1])


def _romaji(text: str) -> str:
    return spelling_key(text).translate(_TO_ROMAJI)


def sounds(text: str) -> str:
    """The same for しゃしん, シャシン, `shashin` and `syasin`, and for とう, トー and `too`."""
    keys = _GLIDE.sub("", _romaji(text))
    keys = _SILENT.sub("", _DOUBLING.sub(_double, keys) if "ッ" in keys or "-" in keys else keys)
    for spelling, sound in _SAME_SOUND:
        if spelling in keys:
            keys = keys.replace(spelling, sound)
    return keys


def sound_key(text: str) -> str:
    """`sounds` with long vowels and doubled consonants set aside, as romaji often has it: `tokyo`."""
    return _DOUBLED.sub("", sounds(text))


def _double(found: re.Match[str]) -> str:
    return (found[1] or found[2] or "") * 2


def share_by_sound(text: str) -> float:
    """How much of a text is hiragana, or reads as romaji."""
    return 1 - len(_SYLLABLE.sub("", text.lower())) / max(len(text), 1)


def keystrokes(text: str) -> set[str]:
    """What may have been typed for an IME to show `text`: どｃけｒ → `docker`."""
    keys = _DOUBLING.sub(_double, _romaji(text))
    kunrei = keys
    for hepburn, other in _KUNREI:
        kunrei = kunrei.replace(hepburn, other)
    # A small vowel is typed with `l` (へっぉ, `hello`), or is part of a syllable (ふぃぇ, `file`).
    return {
        re.sub("x(?=[xaiueo])", "l", _GLIDE.sub("", each, glides))
        for each in (keys, kunrei)
        for glides in (-1, 1)
    }


@cache
def _dictionary() -> Any:
    import sudachipy

    return sudachipy.Dictionary()


@lru_cache(maxsize=64)
def _tokenizer(thread: int) -> tuple[Any, Any]:
    """Two threads cannot share one."""
    from sudachipy import SplitMode

    return _dictionary().tokenizer(), SplitMode.A


def words(text: str) -> list[Word]:
    """The words of a short text, each with its likeliest reading. Punctuation has an empty one."""
    tokenizer, shortest = _tokenizer(threading.get_ident())
    return [
        _word(each, [_word(part, []) for part in each.split(shortest)])
        for each in tokenizer.tokenize(encodable(text))
    ]


def _word(morpheme: Any, parts: list[Word]) -> Word:
    if (text := morpheme.surface()).isdecimal():
        return Word(text, number(text), parts)
    return Word(text, morpheme.reading_form() if text.isalpha() or any(map(str.isalnum, text)) else "", parts)


def spoken(text: str) -> str:
    """The likeliest reading of a short text."""
    return "".join([word.reading for word in words(text)])


def number(digits: str) -> str:
    """2000 → にせん"""
    if len(digits) > len(_PLACES) or not int(digits):
        return digits
    places = reversed([*zip(map(int, reversed(digits)), _PLACES, strict=False)])
    return "".join(
        ("" if digit == 1 and place else _DIGITS[digit]) + place for digit, place in places if digit
    )


@lru_cache(maxsize=1 << 16)
def readings(word: str) -> tuple[str, ...]:
    """The sound keys of every reading that the dictionary has for `word`: none, if it is no word."""
    return tuple(
        dict.fromkeys(sound_key(entry.reading_form()) for entry in _dictionary().lookup(encodable(word)))
    )


def only_japanese(char: str) -> bool:
    """Whether this Han character has a form that Chinese does without: 験, 駅."""
    return bool(char.encode("shift_jis", "ignore")) and not (
        char.encode("gb2312", "ignore") or char.encode("big5", "ignore")
    )
