"""Proposals of Han characters: for others by sound, shape and script, and for pinyin, initials and Zhuyin."""

import re
from collections import defaultdict
from functools import cached_property, lru_cache
from itertools import product

from rapidfuzz.distance import OSA

from sidecar.languages import costs
from sidecar.languages.chinese.characters import common_form, fuzzy, lookalikes, readings, variants, zhuyin
from sidecar.languages.language import Language, Proposer, Query, Vocabulary
from sidecar.languages.slips import Fit, Kind, Option, Options, pack, unpack
from sidecar.text.fold import fold
from sidecar.text.scripts import Script
from sidecar.text.tokens import Token

MOST_INITIALS = 8
_ZHUYIN = re.compile("[ㄅ-ㄩ]")
_FIRST_STROKES = "丶丨丿乀乛亅亠冖冫亻刂卩宀彳彡忄扌氵灬犭礻纟艹衤讠辶钅阝饣"
"""Strokes and parts that are no word. Handwriting input sends one when a character is left unfinished."""
_USUAL = 1.0
"""The rarity, in nats, of a reading that is still a usual one."""


class HanProposer(Proposer):
    def __init__(self, language: Language, vocabulary: Vocabulary, in_index: bool) -> None:
        super().__init__(language, vocabulary, in_index)
        self._tokens = {vocabulary.spelling(token): token for token in vocabulary.characters("han")}
        self._by_form: dict[str, list[int]] = defaultdict(list)
        for char, token in self._tokens.items():
            self._by_form[common_form(char)].append(token)
        # Mandarin says nothing of a Japanese document: 食塩 is no slip for 実験.
        self._chinese = set(vocabulary.characters(language.name))
        self._by_sound: dict[str, list[tuple[int, str, int]]] = defaultdict(list)
        initials: dict[str, dict[int, Option]] = defaultdict(dict)
        for token in sorted(self._chinese):
            for syllable, rarity in readings(vocabulary.spelling(token)).items():
                self._by_sound[fuzzy(syllable)].append((token, syllable, int(10 * rarity)))
                if rarity < _USUAL:
                    initials[syllable[0]][token] = Option(token, costs.INITIAL, Kind.INITIALS, Fit.EXACT)
        self._initials = {letter: pack(options.values()) for letter, options in initials.items()}
        self._confusions = lru_cache(maxsize=1 << 13)(self._confusions_of)
        self._homophones = lru_cache(maxsize=1 << 10)(self._homophones_of)
        self._syllable = lru_cache(maxsize=1 << 11)(self._syllable_of)

    def propose(self, query: Query) -> None:
        mandarin = query.may_be_in(self.language)
        for token in query.tokens:
            if token.script is Script.HAN:
                query.propose(token.start, token.end, self._confusions(token.text, mandarin))
            elif token.script is Script.LATIN and mandarin and self._by_sound:
                (self._zhuyin if _ZHUYIN.match(token.text) else self._pinyin)(query, token)

    def slip(self, query: Query, typed: Token, entry: int) -> Option | None:
        if typed.script is not Script.HAN:
            return None
        mandarin = query.may_be_in(self.language)
        options, size = self._confusions(typed.text, mandarin), len(Option._fields)
        if entry in (entries := options[::size]):
            return next(iter(unpack(options[size * entries.index(entry) :])))
        if typed.text in _FIRST_STROKES:
            return Option(entry, costs.UNFINISHED_CHARACTER, Kind.CONTEXT)
        if mandarin and entry in self._chinese:
            sounds = product(_usual_readings(typed.text), _usual_readings(self.vocabulary.spelling(entry)))
            if any(OSA.distance(*pair) == 1 for pair in sounds):
                return Option(entry, costs.MISTYPED_PINYIN, Kind.NEAR_SOUND)
        return None

    def _homophones_of(self, syllable: str, rarity: int) -> dict[int, Option]:
        """By token. `rarity` is that of this reading for the typed character."""
        options: dict[int, Option] = {}
        for token, its_syllable, its_rarity in self._by_sound.get(fuzzy(syllable), ()):
            same = its_syllable == syllable
            cost, kind = (
                (costs.HOMOPHONE, Kind.HOMOPHONE) if same else (costs.FUZZY_HOMOPHONE, Kind.NEAR_SOUND)
            )
            option = Option(token, cost + rarity + its_rarity, kind)
            options[token] = min(option, options.get(token, option))
        return options

    def _confusions_of(self, char: str, mandarin: bool) -> Options:
        options: dict[int, Option] = {}
        for syllable, rarity in readings(char).items() if mandarin else ():
            more = self._homophones(syllable, int(10 * rarity))
            options |= more | {token: min(more[token], options[token]) for token in more.keys() & options}
        for other, likeness in lookalikes(fold(char)).items():
            if (token := self._tokens.get(other)) is not None:
                _, by_sound, kind, _ = options.get(token) or Option(token, costs.UNLIKE_SHAPE, Kind.SHAPE)
                cost = min(int(costs.UNLIKE_SHAPE - 100 * likeness), by_sound + costs.SHAPE_AND_SOUND)
                options[token] = Option(token, max(cost, costs.SAME_SHAPE), kind)
        for token in [self._tokens[other] for other in variants(char) if other in self._tokens]:
            options[token] = Option(token, costs.RARE_VARIANT, Kind.VARIANT, Fit.UNUSUAL)
        for token in self._by_form.get(common_form(char), ()):
            kind = Kind.WIDTH if fold(self.vocabulary.spelling(token)) == fold(char) else Kind.SCRIPT
            options[token] = Option(token, costs.VARIANT_CHARACTER, kind, Fit.EXACT)
        options.pop(self._tokens.get(char, -1), None)
        return pack(options.values())

    def _syllable_of(self, syllable: str) -> Options:
        options: dict[int, Option] = {}
        for token, its_syllable, rarity in self._by_sound.get(fuzzy(syllable), ()):
            option = Option(token, costs.FUZZY_PINYIN + rarity, Kind.PINYIN)
            if its_syllable == syllable:
                fit = Fit.EXACT if rarity <= 10 * _USUAL else Fit.UNUSUAL
                option = Option(token, costs.PINYIN + rarity, Kind.PINYIN, fit)
            options[token] = min(option, options.get(token, option))
        return pack(options.values())

    @cached_property
    def _by_zhuyin(self) -> dict[str, str]:
        return {zhuyin(syllable): syllable for each in self._by_sound.values() for _, syllable, _ in each}

    def _zhuyin(self, query: Query, token: Token) -> None:
        """Every syllable in the token, with or without its tone."""
        for start in range(len(token.text)):
            for end in range(start + 1, min(start + 4, len(token.text)) + 1):
                if syllable := self._by_zhuyin.get(token.text[start:end].rstrip("ˉˊˇˋ")):
                    query.propose(token.start + start, token.start + end, self._syllable(syllable))

    def _pinyin(self, query: Query, token: Token) -> None:
        """Every syllable in the token: the beam finds the cuts, and the Latin words that stand among them."""
        typed = fold(token.text).replace("ü", "v").replace("’", "'")
        if len(typed) != len(token.text):
            return
        for start in range(len(typed)):
            for end in range(start + 1, min(start + 7, len(typed)) + 1):
                syllable = typed[start:end].removesuffix("'")  # xi'an
                if fuzzy(syllable) in self._by_sound and (len(syllable) > 1 or syllable in "aeo"):
                    query.propose(token.start + start, token.start + end, self._syllable(syllable))
        if 3 <= len(typed) <= MOST_INITIALS and all(letter in self._initials for letter in typed):
            for i, letter in enumerate(typed, token.start):
                query.propose(i, i + 1, self._initials[letter])


def _usual_readings(char: str) -> list[str]:
    return [syllable for syllable, rarity in readings(char).items() if rarity < _USUAL]
