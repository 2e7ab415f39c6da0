"""Which scripts a text is written in, and its one-script form."""

from collections.abc import Callable
from functools import partial

import jaconv
import regex

from sidecar.text import japanese
from sidecar.text.fold import bare, encodable, fold
from sidecar.text.tokens import CJK

_SCRIPTS = {
    "latin": regex.compile(rf"[\p{{L}}--[{CJK}]]", regex.V1),
    "hiragana": regex.compile(r"\p{Hiragana}"),
    "katakana": regex.compile(r"\p{Katakana}"),
    "kanji": regex.compile(r"\p{Han}"),
}
_PARTICLES = {"wa": "は", "o": "を", "e": "へ"}
_N = regex.compile("n(?=n[aiueoy])")
_GAPS = regex.compile(r"[^\p{L}\p{N}\p{M}]+")
_OUTER_MARKS = regex.compile(r"(?<![\p{L}\p{N}\p{M}])[^\p{L}\p{N}\s]+|[^\p{L}\p{N}\p{M}\s]+(?![\p{L}\p{N}])")


def classify(text: str) -> str:
    """`latin`, `hiragana`, `katakana`, `kanji` or `mixed`. Digits alone count as Latin."""
    found = [name for name, letter in _SCRIPTS.items() if letter.search(text)] if not text.isascii() else []
    return "mixed" if len(found) > 1 else found[0] if found else "latin"


def has(script: str, text: str) -> bool:
    return bool(_SCRIPTS[script].search(text))


def latin_words(text: str) -> list[str]:
    return _OUTER_MARKS.sub(" ", text).split()


def simplify(text: str) -> str:
    """Case, width and punctuation set aside, and in Japanese the spaces too."""
    text = fold(encodable(text))
    return " ".join(latin_words(text)) if classify(text) == "latin" else _GAPS.sub("", text)


def normalise(text: str, romaji: bool = False) -> str:
    """`simplify`, with kanji and katakana in hiragana: 未来警察ウラシマン → みらいけいさつうらしまん.

    So a title, its reading and a wrong conversion of it are one text, and a model has only slips to mend.
    Latin words stay, since the reading of a misspelt one is anybody's guess. With `romaji`, a text that is
    nothing but syllables becomes hiragana as well.
    """
    if has("kanji", text := fold(text)):
        text = "".join(
            [word.reading if has("kanji", word.text) else word.text for word in japanese.words(text)]
        )
    text = simplify(text)
    if romaji and classify(text) == "latin" and japanese.share_by_sound(text.replace(" ", "")) == 1:
        words = [
            _PARTICLES.get(word) or jaconv.alphabet2kana(_N.sub("n'", word)) for word in bare(text).split()
        ]
        return _GAPS.sub("", "".join(words))
    return japanese.hiragana(text)


def normaliser(in_japanese: bool) -> Callable[[str], str]:
    """For an index with Japanese documents, or for one without, where `tomato` is no romaji."""
    return partial(normalise, romaji=True) if in_japanese else simplify
