"""Kana and romaji: their keys, and which are typed for which."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import permutations

import jaconv

from sidecar.languages import costs
from sidecar.languages.language import Pairs
from sidecar.text.fold import bare

KANA = [chr(point) for point in range(ord("ぁ"), ord("ゖ") + 1)]
_SMALL = dict(zip("ぁぃぅぇぉっゃゅょゎゕゖ", "あいうえおつやゆよわかけ", strict=True))
_FLICK_KEYS = (
    "あいうえお かきくけこ さしすせそ たちつてと なにぬねの はひふへほ まみむめも やゆよ らりるれろ わをんー"
)
TO_HIRAGANA = {ord(kana) + 0x60: kana for kana in KANA}
_ROMAJI = {kana: "x" * (kana in _SMALL) + jaconv.kana2alphabet(_SMALL.get(kana, kana)) for kana in KANA}
_TO_ROMAJI = str.maketrans(_ROMAJI | {"ゔ": "vu", "を": "wo", "っ": "ッ", "ー": "-"})
_GLIDE = re.compile(r"(?<=[^aiueo])[aiueo]x(?=y?[aiueo])")
_DOUBLING = re.compile("ッ+(.)?|([aiueo])-+")
_SILENT = re.compile(r"[\W_]+")
_GLIDING = re.compile(r"(?<=[iue])[yw](?=[ao])|(?<=[aiueo])u(?=[ieo])|(?<![aiueo])u(?=[ieo])|w(?=[ieo])")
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


def hiragana(text: str) -> str:
    return text.translate(TO_HIRAGANA)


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


def confusions() -> list[tuple[Pairs, int]]:
    long_vowels = [pair for vowel in "あいうえおぁぃぅぇぉっ" for pair in [(vowel, "ー"), ("ー", vowel)]]
    return [
        (rhyming_pairs(), costs.RHYMING_KANA),
        (flick_neighbours(), costs.NEIGHBOURING_KEY),
        (long_vowels, costs.LONG_VOWEL),
        (voicing_pairs(), costs.VOICING),
        (size_pairs(), costs.KANA_SIZE),
    ]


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


def loanword_key(text: str) -> str:
    """The same for the usual ways to write one foreign word: ビューアー and ビューワ."""
    return _DOUBLED.sub(
        "", _GLIDING.sub("", sound_key(text)).replace("ti", "te").replace("di", "de").replace("hu", "h")
    )


def consonants(text: str) -> str:
    """What a foreign word and its katakana tend to share."""
    return _DOUBLED.sub(
        "", re.sub("[aiueoywh]", "", sounds(text.lower().replace("x", "ks").replace("ph", "f")))
    )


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
    with_h = re.sub("(?<=[td])exy?(?=[aiueo])", "h", keys)  # てょ is typed `tho`.
    # A small vowel is typed with `l` (へっぉ, `hello`), or is part of a syllable (ふぃぇ, `file`).
    return {
        re.sub("x(?=[xaiueo])", "l", _GLIDE.sub("", each, glides))
        for each in (keys, kunrei, with_h)
        for glides in (-1, 1)
    }
