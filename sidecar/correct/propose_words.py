"""Proposals for Latin words and runs of katakana: slips, sound-alikes, wrong splits and joins."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from sidecar.corpus.lexicon import near, prefixes
from sidecar.corpus.ragged import code_points
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.kinds import Kind
from sidecar.correct.lattice import Lattice, arcs
from sidecar.kernels import Ints
from sidecar.text import english, japanese
from sidecar.text.fold import fold
from sidecar.text.slips import ONE_SLIP
from sidecar.text.tokens import Script, Token

VARIANT_COST = 20
SOUND_COST = 110
PIECE_COST = 25
JOIN_COST = 40
LONGEST = 48


def slip_budget(length: int) -> int:
    """What a word of this length may have suffered: one slip up to four letters, two from six."""
    return min(max(30 * length + 10, 80), 230)


class WordProposer:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._respellings = lru_cache(maxsize=1 << 14)(self._respellings_of)

    def propose(self, lattice: Lattice, known: list[bool]) -> None:
        short = sum(len(token.text) for token in lattice.tokens) <= 2
        for token, is_known in zip(lattice.tokens, known, strict=True):
            if token.script < Script.KATAKANA or len(token.text) > LONGEST:
                continue
            free = lattice.is_free(token.start, token.end)
            rows = self._respellings(token.text.lower(), is_known, free and not short)
            lattice.allow(token.start, token.end, rows if free else rows[rows[:, 2] == Kind.WIDTH])
            if len(token.text) >= 4 and not short:
                self._split(lattice, token, is_known)
        for first, second in pairwise(lattice.tokens):
            if first.script == second.script >= Script.KATAKANA and second.start - first.end == 1:
                key = japanese.spelling_key(first.text + second.text)
                found = near(self._snapshot.words, code_points(key), 95 if len(key) >= 7 else 0)
                # `a lamp` is not `lamp` with a slip.
                found = found[found[:, 2] > max(len(first.text), len(second.text)) + (found[:, 1] > 0)]
                lattice.propose(first.start, second.end, arcs(found, Kind.JOIN, JOIN_COST))

    def _respellings_of(self, word: str, known: bool, slips: bool) -> Ints:
        snapshot, key = self._snapshot, japanese.spelling_key(word)
        budget = slip_budget(len(key)) if slips and len(key) > 1 else 0
        found = near(snapshot.words, code_points(key), min(budget, ONE_SLIP) if known else budget).tolist()
        options = {entry: (cost, Kind.SPELLING) for entry, cost, _ in found}
        if budget and len(key) > 3 and key.isascii():
            sound = code_points(english.sound_key(key))
            for entry, _, end in prefixes(snapshot.sounds, sound, 0).tolist():
                if end == len(sound) and entry in options:
                    options[entry] = (min(options[entry][0], SOUND_COST), Kind.NEAR_SOUND)
                elif end == len(sound) > 2 and not known:
                    options[entry] = (budget, Kind.NEAR_SOUND)
        for entry, cost, _ in found:
            if cost == 0:
                spelling = snapshot.spellings.at(entry)
                options[entry] = (VARIANT_COST, Kind.WIDTH if fold(spelling) == fold(word) else Kind.SCRIPT)
        options.pop(snapshot.token_ids.get(word), None)
        rows = [
            (entry, *option)
            for entry, option in options.items()
            if option[1] == Kind.WIDTH or not any(map(str.isdigit, snapshot.spellings.at(entry)))
        ]
        return np.array(rows, np.int32).reshape(-1, 3)

    def _split(self, lattice: Lattice, token: Token, known: bool) -> None:
        """Words run together. In an unknown word, the first or the last of them may have a slip too."""
        key, words = japanese.spelling_key(token.text), self._snapshot.words
        if len(key) != len(token.text):
            return
        typed, n = code_points(key), len(key)
        for start in range(n - 1):
            found = prefixes(words, typed, start)
            for end in set(found[:, 2].tolist()):
                if not 2 <= end - start < n or start == 1 or end == n - 1:
                    continue
                rows = arcs(found[found[:, 2] == end], Kind.SPLIT, PIECE_COST)
                lattice.propose(token.start + start, token.start + end, rows)
                rest = (end, n) if start == 0 else (0, start) if end == n else (0, 0)
                if not known and end - start >= 4 and rest[1] - rest[0] >= 4:
                    slipped = near(words, typed[rest[0] : rest[1]], 80)
                    rows = arcs(slipped[slipped[:, 1] > 0], Kind.SPLIT, PIECE_COST)
                    lattice.propose(token.start + rest[0], token.start + rest[1], rows)
