"""A folder for each language, registered here. The rest of the sidecar knows them only as `Languages`."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache

import regex
from rapidfuzz.distance import OSA

from sidecar.languages.chinese import Chinese
from sidecar.languages.english import English, European
from sidecar.languages.japanese import Japanese
from sidecar.languages.language import UNLISTED, Language
from sidecar.languages.letters import LetterCosts, letter_costs
from sidecar.text.fold import bare, fold
from sidecar.text.scripts import Script
from sidecar.text.tokens import Token, touching
from sidecar.text.words import Segmentation, Written, cut_words

REGISTERED: dict[str, Language] = {}
"""By code. Every index has the first, whose stems, stop words and sound-alikes serve for all alphabets."""
_COMMON = -15.0
_UNLISTED_CHARACTER = -16.0


class Languages:
    """Those of one index."""

    def __init__(self, codes: Sequence[str]) -> None:
        self.all = list(REGISTERED.values())
        self.own = [each for each in self.all if each.code in codes]
        self.marking = [each for each in self.all if type(each).marks is not Language.marks]
        """Those that have tokens of their own."""
        self.first = self.all[0]
        self._same_letters = {old: new for each in self.all for old, new in each.same_letters.items()}
        self.log_probability = lru_cache(maxsize=1 << 15)(self._log_probability)
        self._sound = lru_cache(maxsize=1 << 12)(lambda language, text: language.pronounce(text))
        self.is_common = lru_cache(maxsize=1 << 14)(self._is_common)

    def spelling_key(self, word: str) -> str:
        """A word with case, width, accents and the kind of kana set aside."""
        return bare(word).translate(self._same_letters)

    def _log_probability(self, token: str, script: Script) -> float:
        """How common one lower-case token is, in whichever of the languages it is commonest."""
        found = [value for each in self.own if (value := each.log_probability(token, script)) is not None]
        if script.is_spaced:
            return max(found, default=UNLISTED - 0.6 * max(len(fold(token)) - 5, 0))
        return max(found, default=UNLISTED if script.is_word else _UNLISTED_CHARACTER)

    def _is_common(self, word: str) -> bool:
        return any(each.words.get(each.listed_form(word), UNLISTED) > _COMMON for each in self.own)

    def segment(self, run: str) -> Segmentation:
        """Characters of a language that the index lacks are each a word."""
        cuts = [cut for each in self.own if (cut := each.segment(run))]
        return max(cuts) if cuts else (UNLISTED * len(run), tuple(range(1, len(run) + 1)))

    def cut(self, tokens: Sequence[Written], touching: Sequence[bool]) -> tuple[float, list[range]]:
        return cut_words(tokens, touching, self.segment, self.log_probability)

    def words(self, tokens: list[Token]) -> list[range]:
        return self.cut(tokens, touching(tokens))[1]

    def sound_distance(self, typed: str, meant: str) -> float:
        """From 0 to 1, in whichever language they sound most alike. Plain letters are left to the first."""
        speaking = [self.first] if (typed + meant).isascii() else self.own[1:] or self.own
        return min([OSA.normalized_distance(self._sound(e, typed), self._sound(e, meant)) for e in speaking])

    def share_by_sound(self, text: str) -> float:
        return max([each.share_by_sound(text) for each in self.all])

    def is_obscene(self, text: str) -> bool:
        return self._obscene.search(fold(text)) is not None

    @cached_property
    def _obscene(self) -> regex.Pattern[str]:
        return regex.compile("|".join([each.obscene for each in self.all if each.obscene]), regex.V1)

    @cached_property
    def letter_costs(self) -> LetterCosts:
        return letter_costs(self.all)


@cache
def languages_of(codes: tuple[str, ...] = ()) -> Languages:
    return Languages(codes)


def register(*languages: Language) -> None:
    """Where a document has the marks of two languages, the later one gets it."""
    REGISTERED.update((each.code, each) for each in languages)
    languages_of.cache_clear()


register(English(), *map(European, ["de", "fr", "es", "it", "pt", "nl"]), Chinese(), Japanese())
