"""Proposals for Latin words and runs of katakana: slips, sound-alikes, wrong splits and joins."""

from collections import defaultdict
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import OSA

from sidecar.corpus.lexicon import beginnings, similar
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.guard import Span
from sidecar.correct.kinds import Kind
from sidecar.correct.lattice import Lattice, Option, Packed, pack
from sidecar.text import english, general, japanese
from sidecar.text.fold import fold
from sidecar.text.slips import LIKELY_SLIP, ONE_SLIP, WRONG
from sidecar.text.tokens import Script, script_of

VARIANT_COST = 20
SOUND_COST = 110
PIECE_COST = 25
JOIN_COST = 40
PLURAL_COST = 15
LONGEST = 48
_EVERYDAY = -10.0
"""A word with this log-probability in the language is hardly a slip itself, so only near words compete."""


def is_everyday(word: str, languages: tuple[str, ...]) -> bool:
    return general.token_log_probability(word.lower(), script_of(word), languages) > _EVERYDAY


def slip_budget(length: int) -> int:
    """What a word of this length may have suffered: one slip up to four letters, two from five."""
    return min(30 * length + 20, 230)


def far_slip(typed: str, meant: str) -> int | None:
    """The cost of a respelling that needs sound or context to justify it (`wode` → `word`), if any can."""
    slips = OSA.distance(japanese.spelling_key(typed), japanese.spelling_key(meant))
    return WRONG * slips if 0 < slips <= min(len(typed) // 2, 3) and meant.isalpha() else None


class WordProposer:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._options = lru_cache(maxsize=1 << 14)(self._options_of)

    def propose(self, lattice: Lattice) -> None:
        for token in lattice.tokens:
            if token.script >= Script.KATAKANA and len(token.text) <= LONGEST:
                for (start, end), options in self._options(token.text.lower(), lattice.letters > 2):
                    lattice.propose(token.start + start, token.end - end, options)
        for first, second in pairwise(lattice.tokens):
            if first.script == second.script >= Script.KATAKANA and second.start - first.end == 1:
                lattice.propose(first.start, second.end, self._joined(first.text, second.text))

    def _options_of(self, word: str, slips: bool) -> list[tuple[Span, Packed]]:
        """By how many letters they leave out at the word's start and at its end."""
        snapshot, key = self._snapshot, japanese.spelling_key(word)
        known = is_everyday(word, snapshot.facts.languages)
        budget = min(slip_budget(len(key)), ONE_SLIP if known else 1000) if slips and len(key) > 1 else 0
        options = [((0, 0), pack(self._respellings(word, key, budget, known)))]
        if len(key) == len(word) >= 4:
            options += [
                ((start, len(key) - end), pack(each))
                for (start, end), each in self._pieces(key, known).items()
            ]
        return options

    def _respellings(self, word: str, key: str, budget: int, known: bool) -> list[Option]:
        snapshot = self._snapshot
        costs = {entry: cost for entry, cost, _ in similar(snapshot.words, key, budget)}
        if budget and not known and snapshot.facts.analysis.stems and (singular := english.singular(key)):
            # The documents may lack the plural, and the index does not mind: gardinias → gardenia.
            for entry, cost, _ in similar(snapshot.words, singular, slip_budget(len(singular)) - PLURAL_COST):
                costs[entry] = min(cost + PLURAL_COST, costs.get(entry, budget))
        alike = {}
        if budget and len(key) > 3 and key.isascii():
            for entry, _, _ in similar(snapshot.sounds, english.sound_key(key)):
                if costs.get(entry, 0) > SOUND_COST:
                    alike[entry] = SOUND_COST
                elif not (known or entry in costs) and (far := far_slip(word, snapshot.spellings.at(entry))):
                    alike[entry] = min(far * 2 // 3, budget)
        same = english.stem if snapshot.facts.analysis.stems else str  # `blinds` finds all that `blind` does
        options: list[Option] = []
        for entry, cost in (costs | alike).items():
            spelling = snapshot.spellings.at(entry).lower()
            if same(spelling) == same(word):
                continue
            if cost == 0:
                options.append(
                    (entry, VARIANT_COST, Kind.WIDTH if fold(spelling) == fold(word) else Kind.SCRIPT)
                )
            elif not any(map(str.isdigit, spelling)):
                options.append((entry, cost, Kind.NEAR_SOUND if entry in alike else Kind.SPELLING))
        return options

    def _pieces(self, key: str, known: bool) -> dict[Span, list[Option]]:
        """Words run together. In an unknown word, the first or the last of them may have a slip too."""
        words, n = self._snapshot.words, len(key)
        pieces: dict[Span, list[Option]] = defaultdict(list)
        for start in range(n - 1):
            if known and start and (0, start) not in pieces:
                continue
            for entry, _, length in beginnings(words, key[start:]):
                if 2 <= length < n and start != 1 and start + length != n - 1:
                    pieces[start, start + length].append((entry, PIECE_COST, Kind.SPLIT))
        for start, end in [] if known else list(pieces):
            first, last = (end, n) if start == 0 else (0, start) if end == n else (0, 0)
            if end - start >= 4 and last - first >= 4:
                slipped = similar(words, key[first:last], LIKELY_SLIP)
                pieces[first, last] += [
                    (entry, PIECE_COST + cost, Kind.SPLIT) for entry, cost, _ in slipped if cost
                ]
        return pieces

    def _joined(self, first: str, second: str) -> Packed:
        key, longer = japanese.spelling_key(first + second), max(len(first), len(second))
        found = similar(self._snapshot.words, key, LIKELY_SLIP if len(key) >= 7 else 0)
        # `a lamp` is not `lamp` with a slip.
        return pack(
            (entry, JOIN_COST + cost, Kind.JOIN)
            for entry, cost, length in found
            if length > longer + bool(cost)
        )
