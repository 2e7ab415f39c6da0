"""Which scripts a text is written in, and its one-script form."""

from collections.abc import Callable
from functools import partial

import jaconv
import regex

from sidecar.languages.japanese import dictionary, kana
from sidecar.text.fold import bare, encodable, fold
from sidecar.text.scripts import Script

_NAMES = {Script.HAN: "kanji", Script.HANGUL: "latin"}
_PARTICLES = {"wa": "は", "o": "を", "e": "へ"}
_N = regex.compile("n(?=n[aiueoy])")
_GAPS = regex.compile(r"[^\p{L}\p{N}\p{M}]+")
_OUTER_MARKS = regex.compile(r"(?<![\p{L}\p{N}\p{M}])[^\p{L}\p{N}\s]+|[^\p{L}\p{N}\p{M}\s]+(?![\p{L}\p{N}])")


def classify(text: str) -> str:
    """`latin`, `hiragana`, `katakana`, `kanji` or `mixed`. Digits alone count as Latin."""
    found = set() if text.isascii() else {_NAMES.get(s, s.name.lower()) for s in Script if s.occurs_in(text)}
    return "mixed" if len(found) > 1 else found.pop() if found else "latin"


def latin_words(text: str) -> list[str]:
    return _OUTER_MARKS.sub(" ", text).split()


def simplify(text: str) -> str:
    """Case, width and punctuation set aside, and in Japanese the spaces too."""
    text = fold(encodable(text))
    return " ".join(latin_words(text)) if classify(text) == "latin" else _GAPS.sub("", text)


def normalise(text: str, romaji: bool = False) -> str:
    """`simplify`, with kanji and katakana in hiragana: 電気ポット → でんきぽっと.

    So a title, its reading and a wrong conversion of it are one text, and a model has only slips to mend.
    Latin words stay, since the reading of a misspelt one is anybody's guess. With `romaji`, a text that is
    nothing but syllables becomes hiragana as well.
    """
    if Script.HAN.occurs_in(text := fold(text)):
        text = "".join(
            [
                word.reading if Script.HAN.occurs_in(word.text) else word.text
                for word in dictionary.words(text)
            ]
        )
    text = simplify(text)
    if romaji and classify(text) == "latin" and kana.share_by_sound(text.replace(" ", "")) == 1:
        words = [
            _PARTICLES.get(word) or jaconv.alphabet2kana(_N.sub("n'", word)) for word in bare(text).split()
        ]
        return _GAPS.sub("", "".join(words))
    return kana.hiragana(text)


def normaliser(in_japanese: bool) -> Callable[[str], str]:
    """For an index with Japanese documents, or for one without, where `tomato` is no romaji."""
    return partial(normalise, romaji=True) if in_japanese else simplify
