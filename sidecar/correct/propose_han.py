"""Proposals of Han characters: for others by sound, shape and script, and for pinyin and initials."""

from collections import defaultdict
from functools import lru_cache
from itertools import product

from rapidfuzz.distance import OSA

from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.kinds import Kind
from sidecar.correct.lattice import Lattice, Option, Packed, pack
from sidecar.text import chinese
from sidecar.text.fold import fold
from sidecar.text.tokens import Script, Token

VARIANT_COST = 10
HOMOPHONE_COST = 45
FUZZY_COST = 62
MISTYPED_PINYIN_COST = 85
CONTEXT_COST = 115
PINYIN_COST = 10
FUZZY_PINYIN_COST = 40
INITIAL_COST = 20
MOST_INITIALS = 8

Options = dict[int, Option]
"""By entry."""


class HanProposer:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._tokens = {snapshot.spellings.at(token): token for token in snapshot.vocabulary.han.tolist()}
        self._by_form: dict[str, list[int]] = defaultdict(list)
        for char, token in self._tokens.items():
            self._by_form[chinese.common_form(char)].append(token)
        # Mandarin says nothing of a Japanese document: 食塩 is no slip for 実験.
        self._chinese = set(snapshot.vocabulary.chinese.tolist())
        self._by_sound: dict[str, list[tuple[int, str, int]]] = defaultdict(list)
        initials: dict[str, Options] = defaultdict(dict)
        for token in sorted(self._chinese):
            for syllable, rarity in chinese.readings(snapshot.spellings.at(token)).items():
                self._by_sound[chinese.fuzzy(syllable)].append((token, syllable, int(10 * rarity)))
                if rarity < 1:
                    initials[syllable[0]][token] = (token, INITIAL_COST, Kind.INITIALS)
        self._initials = {letter: pack(options.values()) for letter, options in initials.items()}
        self._confusions = lru_cache(maxsize=1 << 13)(self._confusions_of)
        self._sounding = lru_cache(maxsize=1 << 10)(self._sounding_of)
        self._syllable = lru_cache(maxsize=1 << 11)(self._syllable_of)

    def propose(self, lattice: Lattice) -> None:
        mandarin = lattice.mandarin
        for token in lattice.tokens:
            if token.script == Script.HAN:
                lattice.propose(token.start, token.end, self._confusions(token.text, mandarin))
            elif token.script == Script.LATIN and mandarin and self._by_sound:
                self._pinyin(lattice, token)

    def slip(self, typed: str, token: int, mandarin: bool) -> tuple[int, Kind]:
        """The cost and kind of typing one Han character for any other."""
        options = self._confusions(typed, mandarin)
        if token in (entries := options[::3]):
            i = 3 * entries.index(token)
            return options[i + 1], Kind(options[i + 2])
        if mandarin and token in self._chinese:
            sounds = product(_usual_readings(typed), _usual_readings(self._snapshot.spellings.at(token)))
            if any(OSA.distance(*pair) == 1 for pair in sounds):
                return MISTYPED_PINYIN_COST, Kind.NEAR_SOUND
        return CONTEXT_COST, Kind.CONTEXT

    def _sounding_of(self, syllable: str, costs: tuple[int, int], kinds: tuple[Kind, Kind]) -> Options:
        """The costs and kinds are those of the same sound, and of one that is only fuzzily the same."""
        options: Options = {}
        for token, its_syllable, rarity in self._by_sound.get(chinese.fuzzy(syllable), ()):
            option = token, costs[its_syllable != syllable] + rarity, kinds[its_syllable != syllable]
            options[token] = min(option, options.get(token, option))
        return options

    def _confusions_of(self, char: str, mandarin: bool) -> Packed:
        options: Options = {}
        for syllable, rarity in chinese.readings(char).items() if mandarin else ():
            costs = HOMOPHONE_COST + int(10 * rarity), FUZZY_COST + int(10 * rarity)
            more = self._sounding(syllable, costs, (Kind.HOMOPHONE, Kind.NEAR_SOUND))
            options |= more | {token: min(more[token], options[token]) for token in more.keys() & options}
        for other, likeness in chinese.lookalikes(fold(char)).items():
            if (token := self._tokens.get(other)) is not None:
                _, by_sound, kind = options.get(token, (token, CONTEXT_COST + 20, Kind.SHAPE))
                options[token] = (token, max(min(int(135 - 100 * likeness), by_sound - 15), 25), kind)
        for token in self._by_form.get(chinese.common_form(char), ()):
            same = fold(self._snapshot.spellings.at(token)) == fold(char)
            options[token] = (token, VARIANT_COST, Kind.WIDTH if same else Kind.SCRIPT)
        options.pop(self._tokens.get(char, -1), None)
        return pack(options.values())

    def _syllable_of(self, syllable: str) -> Packed:
        return pack(
            self._sounding(syllable, (PINYIN_COST, FUZZY_PINYIN_COST), (Kind.PINYIN, Kind.PINYIN)).values()
        )

    def _pinyin(self, lattice: Lattice, token: Token) -> None:
        """Every syllable in the token: the beam finds the cuts, and the Latin words that stand among them."""
        typed = fold(token.text).replace("ü", "v").replace("’", "'")
        if len(typed) != len(token.text):
            return
        for start in range(len(typed)):
            for end in range(start + 1, min(start + 7, len(typed)) + 1):
                syllable = typed[start:end].removesuffix("'")  # xi'an
                if chinese.fuzzy(syllable) in self._by_sound and (len(syllable) > 1 or syllable in "aeo"):
                    lattice.propose(token.start + start, token.start + end, self._syllable(syllable))
        if 3 <= len(typed) <= MOST_INITIALS and all(letter in self._initials for letter in typed):
            for i, letter in enumerate(typed, token.start):
                lattice.propose(i, i + 1, self._initials[letter])


def _usual_readings(char: str) -> list[str]:
    return [syllable for syllable, rarity in chinese.readings(char).items() if rarity < 1]
