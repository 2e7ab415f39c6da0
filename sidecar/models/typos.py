"""Synthetic typos for the catalog model, from the keyboards and confusions that the ranker prices."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial

import jaconv
from rapidfuzz.distance import Levenshtein

from sidecar.corpus.priors import Pair
from sidecar.languages import english
from sidecar.languages.japanese import dictionary, kana
from sidecar.models import scripts
from sidecar.text.scripts import Script

Slip = Callable[[str, random.Random], str]
"""Gives the text back as it is if it has no place for this kind of slip."""

_SECOND_SLIP = 0.15
_ROMAJI = 0.2
_ROMAJI_HABITS = [
    [("ou", "o"), ("uu", "u"), ("oo", "o")],
    [("shi", "si"), ("chi", "ti"), ("tsu", "tu"), ("fu", "hu"), ("ji", "zi")],
    [(" ha ", " wa "), (" wo ", " o "), (" he ", " e ")],
]


def _table(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    table = defaultdict(list)
    for typed, meant in pairs:
        table[meant].append(typed)
        if typed in kana.KANA or meant in kana.KANA:
            table[jaconv.hira2kata(meant)].append(jaconv.hira2kata(typed))
    return dict(table)


def _substitute(table: dict[str, list[str]], text: str, rng: random.Random) -> str:
    places = [i for i, char in enumerate(text) if char in table]
    if not places:
        return text
    i = rng.choice(places)
    return text[:i] + rng.choice(table[text[i]]) + text[i + 1 :]


def _at_a_letter(change: Callable[[str, str], str], text: str, rng: random.Random) -> str:
    """`change` rewrites a letter and the character after it. Digits are never slips."""
    places = [i for i, char in enumerate(text) if char.isalpha() and not text[i + 1 : i + 2].isdigit()]
    if len(places) < 3:
        return text
    i = rng.choice(places)
    return text[:i] + change(text[i], text[i + 1 : i + 2]) + text[i + 2 :]


def romanise(text: str, rng: random.Random) -> str:
    """東京タワー → `toukyou tawaa`, `tokyotawa` and the like."""
    words = [
        scripts.normalise(word.text if word.text.isascii() else word.reading)
        for word in dictionary.words(text)
    ]
    romaji = jaconv.kana2alphabet(" ".join(filter(None, words)).replace("っ ", "っ"))
    long_vowels = rng.random() < 0.4
    romaji = "".join(romaji[i - 1] * long_vowels if char in "ー-" else char for i, char in enumerate(romaji))
    for habit in _ROMAJI_HABITS:
        for spelling, other in habit if rng.random() < 0.3 else ():
            romaji = romaji.replace(spelling, other)
    return romaji if rng.random() < 0.5 else romaji.replace(" ", "")


class Priors:
    """The slips of real users, each after the character it followed: (ん, が) was typed か."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        self._typed: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for typed, meant, count in pairs:
            typed, meant = kana.spelling_key(typed), kana.spelling_key(meant)
            if Levenshtein.distance(typed, meant) > 2:  # another wording, not a slip
                continue
            for edit in Levenshtein.opcodes(meant, typed):
                if edit.tag != "equal" and edit.src_end - edit.src_start <= 1:
                    context = meant[: edit.src_start][-1:], meant[edit.src_start : edit.src_end]
                    self._typed[context][typed[edit.dest_start : edit.dest_end]] += count

    def __call__(self, text: str, rng: random.Random) -> str:
        keys = kana.hiragana(text)
        options = [
            (text[:i] + typed + text[end:], count)
            for i in range(len(text) + 1 if self._typed else 0)
            for end in range(i, min(i + 1, len(text)) + 1)
            for typed, count in self._typed.get((keys[:i][-1:], keys[i:end]), {}).items()
        ]
        return rng.choices(options, [count for _, count in options])[0][0] if options else text


def _misconversions(kanji: Iterable[str]) -> dict[str, list[str]]:
    by_reading = defaultdict(list)
    for char in kanji:
        for reading in dictionary.readings(char):
            by_reading[reading].append(char)
    return _table((a, b) for chars in by_reading.values() for a in chars[:20] for b in chars if a != b)


class Typos:
    """Each kind of slip that a text has a place for is as likely as any other."""

    def __init__(self, letters: str, pairs: Iterable[Pair] = ()) -> None:
        """`letters` are the catalog's characters, commonest first."""
        tables = {
            "qwerty": _table([*english.keyboard_neighbours(), *kana.rhyming_pairs()]),
            "sound": _table(english.sound_alikes()),
            "flick": _table(kana.flick_neighbours()),
            "voicing": _table(kana.voicing_pairs()),
            "kana size": _table(kana.size_pairs()),
            "conversion": _misconversions(char for char in letters if Script.HAN.occurs_in(char)),
        }
        self.slips: dict[str, Slip] = {
            **{name: partial(_substitute, table) for name, table in tables.items()},
            "deletion": partial(_at_a_letter, lambda _, after: after),
            "repetition": partial(_at_a_letter, lambda letter, after: letter * 2 + after),
            "transposition": partial(_at_a_letter, lambda letter, after: after + letter),
            "space removal": partial(_substitute, {" ": [""]}),
            "prior": Priors(pairs),
        }

    def __call__(self, text: str, rng: random.Random) -> str:
        if scripts.classify(text) != "latin":
            chance = rng.random()
            if chance < _ROMAJI:
                return romanise(text, rng)
            if chance > 0.7:  # typed by its reading, and not converted
                text = scripts.normalise(text)
        for _ in range(1 + (rng.random() < _SECOND_SLIP)):
            slips = rng.sample(list(self.slips.values()), len(self.slips))
            text = next((typed for slip in slips if (typed := slip(text, rng)) != text), text)
        return text
