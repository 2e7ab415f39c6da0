"""What a language gives to the corrector, and what it may ask of it. Every part has a default."""

import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from sidecar.languages.slips import Option, Options
from sidecar.text.fold import fold
from sidecar.text.scripts import Script
from sidecar.text.tokens import Token
from sidecar.text.words import Segmentation

UNLISTED = -20.5
"""The log-probability of a short word that is too rare for the word lists."""
Pairs = Iterable[tuple[str, str]]
Key = tuple[str, str, int]
"""The name of a lexicon, a key in it, and how unusual that key is for its phrase, as a cost."""


class Match(NamedTuple):
    entry: int
    slips: int
    """The cost of those that turn the key into the typed text."""
    rarity: int
    """The cost of the key itself."""
    length: int
    """Of the key."""


class Vocabulary(Protocol):
    """The words and phrases of an index. Each has a number, its entry. A token's entry is its own number."""

    def token(self, word: str) -> int:
        """Of a word in lower case. Negative if there is none."""

    def spelling(self, entry: int) -> str:
        """As the documents most often spell it."""

    def characters(self, group: str) -> list[int]:
        """The one-character tokens of a script, or of a language's documents, by its lower-case name."""

    def similar(self, lexicon: str, typed: str, /, bound: int = 0, *, titles: bool = False) -> list[Match]:
        """Keys that slips costing at most `bound` turn into `typed`. The lexicon `words` has all words."""

    def beginnings(self, lexicon: str, typed: str, /) -> list[Match]:
        """The keys that `typed` begins with."""


class Query(Protocol):
    text: str
    tokens: list[Token]
    letters: int

    def may_be_in(self, language: Language) -> bool:
        """Whether the index has the language, and no token marks one that is registered after it."""

    def is_free(self, start: int, end: int) -> bool:
        """Whether the span may change."""

    def propose(self, start: int, end: int, options: Options) -> None: ...


class Proposer:
    """A language's proposals for one index. Slips in the letters of a word are proposed for all languages."""

    def __init__(self, language: Language, vocabulary: Vocabulary, in_index: bool) -> None:
        self.language, self.vocabulary, self.in_index = language, vocabulary, in_index

    def propose(self, query: Query) -> None:
        pass

    def slip(self, query: Query, typed: Token, entry: int) -> Option | None:
        """For a character that the documents have in place of the typed one. None if they are unrelated."""
        return None


class Numbers(NamedTuple):
    """How a language writes quantities, besides digits and number words."""

    numerals: str = ""
    variants: Mapping[int, int] = {}
    """From other forms of the numerals to those."""
    ordinal_prefix: str = ""
    idiomatic: str = ""
    """Numerals that, before a counter, are as often part of an ordinary word."""
    symbols: Sequence[str] = ()
    """Of units. Up to four letters with no vowel, after a number, are taken for one anyway."""
    units: Sequence[str] = ()
    counters: str = ""


class Language:
    """Subclass it, and pass an instance to `register`."""

    code: str
    """As in BCP 47."""
    name: str
    scripts: tuple[Script, ...] = (Script.LATIN,)
    proposer = Proposer
    numbers = Numbers()
    obscene = ""
    """A pattern for the words that are never suggested. Those with an everyday sense too are left out."""

    # Detection

    def marks(self, token: str, script: Script) -> bool:
        """Whether no other language has this token. With no such tokens, `frequent_words` tells an index."""
        return False

    # The language at large: a real word that the index lacks is no typo

    def bands(self, size: str) -> list[list[str]]:
        """Band i holds the words of frequency 10 ** (-i / 100). `size` is `best` or `small`."""
        import wordfreq

        # Read past wordfreq's own cache, which would keep a second copy.
        bands: list[list[str]] = wordfreq.read_cBpack(wordfreq.available_languages(size)[self.code])
        return bands

    @cached_property
    def words(self) -> dict[str, float]:
        """Each word's log-probability."""
        words: dict[str, float] = {}
        for i, band in enumerate(self.bands("best")):
            words.update(dict.fromkeys(band, -i / 100 * math.log(10)))
        return words

    spelt = "[a-zà-ÿ]{3,}"
    """The frequent words that show what a word in letters looks like."""

    def frequent_words(self) -> Iterator[str]:
        return (word for band in self.bands("small") for word in band)

    def listed_form(self, word: str) -> str:
        """As the word list would have it."""
        return fold(word)

    def log_probability(self, token: str, script: Script) -> float | None:
        """None for a script that it says nothing about."""
        return self.words.get(fold(token)) if script.is_spaced else None

    def segment(self, run: str) -> Segmentation | None:
        """The likeliest cut of unspaced characters into words. None if the language has spaces."""
        return None

    particles = ""
    """The characters that are ordinary words by themselves."""

    def number_words(self) -> Iterable[str]:
        return ()

    # Keys

    same_letters: Mapping[int, str] = {}
    """Letters that the key of a word does not tell apart, for `str.translate`."""
    stop_words: frozenset[str] = frozenset()

    def stem(self, word: str) -> str:
        return word

    def singular(self, word: str) -> str:
        """A guess that also serves for a misspelt word. Empty if it does not look like a plural."""
        return ""

    def inflections(self, word: str) -> Iterable[str]:
        """The other forms of a word, for an index that does not stem."""
        return ()

    def sound_key(self, word: str) -> str:
        """The same for words that sound alike."""
        return word

    # Lexicons

    def phrases(self, fields: Sequence[str]) -> Iterable[tuple[str, Iterable[Key]]]:
        """The texts that its proposer is to find by a key, from its documents' fields, shortest first."""
        return ()

    def parts(self, token: Token) -> list[str]:
        """Those into which a dictionary analyzer cuts a compound."""
        return []

    # Slips

    alphabet = ""
    """The letters outside ASCII that have slips of their own."""

    def confusions(self) -> Iterable[tuple[Pairs, int]]:
        """Letters that are typed for others, with the cost. A later one overrides an earlier one."""
        return ()

    weak_letters: Mapping[str, tuple[int, int]] = {}
    """Letters that are easily left out or added, with both costs."""

    def mistyped(self, token: Token, rng: random.Random) -> str:
        """With an everyday slip, for `doctor` to try. As it is, if it has no room for one."""
        if len(text := token.text) < 5:
            return text
        i = rng.randrange(1, len(text) - 1)
        return (
            text[:i]
            + rng.choice([text[i + 1], text[i + 1] + text[i], text[i] * 2 + text[i + 1]])
            + text[i + 2 :]
        )

    def share_by_sound(self, text: str) -> float:
        """How much of a text could spell out the sound of other characters."""
        return 0.0

    def pronounce(self, text: str) -> str:
        """In letters, of which similar sounds share many."""
        return self.sound_key(text)

    def likeness(self, char: str, other: str) -> float:
        """Of the shapes of two characters, from 0 to 1."""
        return 0.0

    def says(self, text: str, number: str, unit: str) -> bool:
        """Whether the text has the sound of a quantity."""
        return False

    def resembles(self, char: str, other: str) -> bool:
        """Whether one character is easily typed for the other."""
        return False
