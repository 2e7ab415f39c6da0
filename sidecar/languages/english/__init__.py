"""English: the keyboard, sound-alikes, stems. Other languages in its letters add only their words."""

import re
from collections.abc import Iterable, Iterator
from itertools import permutations

import jellyfish
import Stemmer

from sidecar.languages import costs
from sidecar.languages.language import UNLISTED, Language, Numbers, Pairs
from sidecar.text.scripts import LETTER

_VOWELS = "aeiouy"
_KEY_AT = {
    key: (row, column + row * 0.35)
    for row, keys in enumerate(["qwertyuiop", "asdfghjkl", "zxcvbnm"])
    for column, key in enumerate(keys)
}
_SOUND_ALIKE = [_VOWELS, "ckq", "csz", "fv", "gj", "mn", "dt", "bp", "bv", "lr", "uw", "il"]
_STEMMER = Stemmer.Stemmer("porter", 0)
_ENDINGS = [
    pair.split(">")
    for pair in ">s s>ses x>xes z>zes ch>ches sh>shes o>oes y>ies f>ves fe>ves man>men "
    "child>children foot>feet tooth>teeth mouse>mice >'s >ed e>ed y>ied >ing e>ing".split()
]
_BASE = -15.0
"""The least log-probability of a word that others are forms of."""
_UNITS = [
    prefix + unit
    for prefix in ["", *"kilo centi milli micro nano mega giga tera".split()]
    for unit in "gram meter metre liter litre watt volt amp hertz byte bit second".split()
]
_UNITS += "inch foot feet yard mile ounce pound ton gallon quart pint minute hour day week month year".split()
_OBSCENE = r"""
    \w*fuck\w* (?:bull|horse|dip|ape)?shit(?:s|ty|ted|ting|head|heads|hole|holes|e)? cunts? bitch(?:es|y|ing)?
    ass(?:es|holes?)? arse(?:holes?)? dickheads? cocksuck\w+ twats? wank(?:s|ers?|ing)? whores? slut(?:s|ty)?
    pussy pussies tits titties blowjobs? handjobs? cumshots? jizz gangbangs? porno?s? hentai milfs?
    nigg(?:ers?|as?) faggots? fags? kikes? spics? wetbacks?
"""


def keyboard_neighbours() -> Iterator[tuple[str, str]]:
    for (a, (row_a, x_a)), (b, (row_b, x_b)) in permutations(_KEY_AT.items(), 2):
        if abs(row_a - row_b) <= 1 and abs(x_a - x_b) < 1.1:
            yield a, b


def sound_alikes() -> Iterator[tuple[str, str]]:
    for group in _SOUND_ALIKE:
        yield from permutations(group, 2)


class European(Language):
    def __init__(self, code: str = "en") -> None:
        self.code = self.name = code

    def number_words(self) -> Iterable[str]:
        """Cardinals and ordinals, as Unicode's CLDR spells them."""
        from unicode_rbnf import FormatPurpose, RbnfEngine

        engine = RbnfEngine.for_language(self.code)
        spelt = (
            text.replace("\xad", "").lower()
            for number in [*range(101), 10**3, 10**6, 10**9]
            for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL)
            for text in engine.format_number(number, purpose).text_by_ruleset.values()
        )
        return re.findall(r"\w{3,}", " ".join(spelt))


class English(European):
    numbers = Numbers(
        symbols="oz in yd mi gal iu ug um mah ah amp meq mol mmol psi".split(),
        units=[rf"{unit}(?:e?s)?(?!{LETTER})" for unit in _UNITS],
    )
    obscene = rf"(?<!{LETTER})(?:{'|'.join(_OBSCENE.split())})(?!{LETTER})"
    stop_words = frozenset(
        "a an and are as at be but by for if in into is it no not of on or such that the their then there "
        "these they this to was will with".split()
    )
    """Those that the engines' `english` analyzer drops."""
    weak_letters = {_VOWELS + "h": costs.VOWEL, "'": costs.APOSTROPHE}

    def stem(self, word: str) -> str:
        """As the engines' `english` analyzer stems a lower-case word."""
        return str(_STEMMER.stemWord(word.removesuffix("'s").removesuffix("’s")))

    def singular(self, word: str) -> str:
        if len(word) < 5 or not word.endswith("s") or word.endswith("ss"):
            return ""
        return word[:-3] + "y" if word.endswith("ies") else word[:-1]

    def inflections(self, word: str) -> Iterable[str]:
        """By its ending, as far as the word list knows the result."""
        bases = {
            word,
            *(word.removesuffix(ending) + base for base, ending in _ENDINGS if word.endswith(ending)),
        }
        bases |= {base[:-1] for base in bases - {word} if base[-2:-1] == base[-1:]}  # stopped
        bases = {
            base
            for base in bases
            if len(base) > 2 and (base == word or self.words.get(base, UNLISTED) > _BASE)
        }
        forms = {
            base.removesuffix(old) + new for base in bases for old, new in _ENDINGS if base.endswith(old)
        }
        return sorted(form for form in (bases | forms) - {word} if form in self.words and word in self.words)

    def sound_key(self, word: str) -> str:
        return jellyfish.metaphone(word)

    def confusions(self) -> Iterable[tuple[Pairs, int]]:
        return [(keyboard_neighbours(), costs.NEIGHBOURING_KEY), (sound_alikes(), costs.SOUND_ALIKE_LETTER)]
