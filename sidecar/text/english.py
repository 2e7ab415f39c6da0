"""English and other Latin text: the keyboard, sound-alikes, stems."""

from collections.abc import Iterator
from itertools import permutations

import jellyfish
import Stemmer

VOWELS = "aeiouy"
STOP_WORDS = frozenset(
    "a an and are as at be but by for if in into is it no not of on or such that the their then there "
    "these they this to was will with".split()
)
"""The words that the engines' `english` analyzer drops."""

UNIT_SYMBOLS = "oz in yd mi gal iu ug um mah ah amp meq mol mmol psi".split()
"""Those with a vowel. Up to four letters with none, after a number, are taken for a unit anyway."""
UNITS = [
    prefix + unit
    for prefix in ["", *"kilo centi milli micro nano mega giga tera".split()]
    for unit in "gram meter metre liter litre watt volt amp hertz byte bit second".split()
]
UNITS += "inch foot feet yard mile ounce pound ton gallon quart pint minute hour day week month year".split()

_KEY_AT = {
    key: (row, column + row * 0.35)
    for row, keys in enumerate(["qwertyuiop", "asdfghjkl", "zxcvbnm"])
    for column, key in enumerate(keys)
}
_SOUND_ALIKE = [VOWELS, "ckq", "csz", "fv", "gj", "mn", "dt", "bp", "bv", "lr", "uw", "il"]
_STEMMER = Stemmer.Stemmer("porter", 0)


def keyboard_neighbours() -> Iterator[tuple[str, str]]:
    for (a, (row_a, x_a)), (b, (row_b, x_b)) in permutations(_KEY_AT.items(), 2):
        if abs(row_a - row_b) <= 1 and abs(x_a - x_b) < 1.1:
            yield a, b


def sound_alikes() -> Iterator[tuple[str, str]]:
    for group in _SOUND_ALIKE:
        yield from permutations(group, 2)


def sound_key(word: str) -> str:
    """The same for `fone` and `phone`."""
    return jellyfish.metaphone(word)


def singular(word: str) -> str:
    """A guess that also serves for a misspelt word. Empty if it does not look like a plural."""
    if len(word) < 5 or not word.endswith("s") or word.endswith("ss"):
        return ""
    return word[:-3] + "y" if word.endswith("ies") else word[:-1]


def stem(word: str) -> str:
    """As the engines' `english` analyzer stems a lower-case word."""
    return str(_STEMMER.stemWord(word.removesuffix("'s").removesuffix("’s")))
