"""Proposals for Japanese: readings in kana or romaji, wrong conversions, hiragana slips, keys typed with the IME on."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

import numpy as np
import regex

from sidecar.corpus.lexicon import LONGEST_KEY, near, prefixes
from sidecar.corpus.ragged import code_points
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.kinds import Kind
from sidecar.correct.lattice import Lattice, arcs
from sidecar.kernels import Ints
from sidecar.text import japanese, slips
from sidecar.text.tokens import Script, Token

READING_COST = 20
CONVERSION_COST = 45
SCRIPT_COST = 20
INPUT_MODE_COST = 20
LONGEST_CONVERSION = 5

_HALF_CONVERTED = regex.compile(
    r"(?=.*[ぁ-ゖァ-ヺ])(?=.*[a-zａ-ｚ])[ぁ-ゖァ-ヺーa-zａ-ｚ]+", regex.IGNORECASE
)
_KANA_ALONE = regex.compile("[ぁ-ゖァ-ヺー]{2,}")


def reading_budget(length: int) -> int:
    """What a reading of this many romaji letters may differ by: the dictionary misreads one name in five."""
    return 0 if length < 6 else min(16 * length, 420)


class JapaneseProposer:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._kana = {
            kana: token
            for kana in [*japanese.KANA, "ー"]
            if (token := snapshot.token_ids.get(kana)) is not None
        }
        self._kana_slips = lru_cache(maxsize=256)(self._kana_slips_of)
        self._conversions = lru_cache(maxsize=1 << 14)(self._conversions_of)

    def propose(self, lattice: Lattice) -> None:
        tokens, text = lattice.tokens, lattice.text
        for run in _unspaced(tokens):
            self._input_mode(lattice, run)
        if "ja" not in self._snapshot.facts.languages:
            return
        long_enough = sum(len(token.text) for token in tokens) > 2
        for i, token in enumerate(tokens):
            if len(token.text) == 1 and token.script in (Script.HIRAGANA, Script.KATAKANA) and long_enough:
                lattice.propose(token.start, token.end, self._kana_slips(token.text))
            for last in tokens[i : i + LONGEST_CONVERSION]:
                span = text[token.start : last.end]
                if (
                    token.script == Script.HAN
                    and last.script <= Script.HIRAGANA
                    and len(span) <= LONGEST_CONVERSION
                ):
                    lattice.propose(token.start, last.end, self._conversions(span))
        for free, group in groupby(tokens, lambda token: lattice.is_free(token.start, token.end)):
            if free:
                self._readings(lattice, list(group))

    def _kana_slips_of(self, kana: str) -> Ints:
        costs = slips.COST_IF_WRONG[slips.symbol(ord(japanese.hiragana(kana)))]
        rows = [
            (token, costs[slips.symbol(ord(meant))], Kind.SPELLING)
            for meant, token in self._kana.items()
            if meant != kana
        ]
        return np.array([row for row in rows if row[1] < slips.WRONG], np.int32).reshape(-1, 3)

    def _conversions_of(self, word: str) -> Ints:
        found = [near(self._snapshot.readings, code_points(key), 0) for key in japanese.readings(word)]
        return arcs(np.concatenate([np.empty((0, 3), np.int32), *found]), Kind.CONVERSION, CONVERSION_COST)

    def _readings(self, lattice: Lattice, tokens: list[Token]) -> None:
        """The tokens as one title, and what is written by sound among them as titles or words."""
        start, end = tokens[0].start, tokens[-1].end
        self._title(lattice, start, end, any(token.script == Script.HAN for token in tokens))
        for run in _unspaced(tokens):
            for is_kanji, group in groupby(run, lambda token: token.script == Script.HAN):
                if not is_kanji:
                    spoken = list(group)
                    self._words(lattice, spoken[0].start, spoken[-1].end)

    def _title(self, lattice: Lattice, start: int, end: int, has_kanji: bool) -> None:
        text = lattice.text[start:end]
        if len(text) > LONGEST_KEY:
            return
        # As written, and with kanji, numbers and English words (`no dance`) as the dictionary reads them.
        keys = {japanese.sound_key("".join(word.reading for word in japanese.words(text)))}
        if not has_kanji:
            keys.add(japanese.sound_key(text))
        for key in keys:
            found = near(
                self._snapshot.readings, code_points(key), 0 if has_kanji else reading_budget(len(key))
            )
            rows = (
                arcs(found, Kind.CONVERSION, CONVERSION_COST)
                if has_kanji
                else arcs(found, Kind.READING, READING_COST)
            )
            lattice.propose(start, end, rows)
        if _KANA_ALONE.fullmatch(text):
            found = near(self._snapshot.words, code_points(japanese.spelling_key(text)), 0)
            lattice.propose(start, end, arcs(found, Kind.SCRIPT, SCRIPT_COST))

    def _words(self, lattice: Lattice, start: int, end: int) -> None:
        text = lattice.text[start:end]
        if len(text) > LONGEST_KEY // 2:
            return
        key = japanese.sound_key(text)
        typed, offsets = code_points(key), {0: start}  # from the key to the text, wherever both can be cut
        for i in range(1, len(text) + 1):
            if key.startswith(head := japanese.sound_key(text[:i])) and head:
                offsets[len(head)] = start + i
        for first, first_offset in offsets.items():
            found = prefixes(self._snapshot.readings, typed, first)
            found = found[found[:, 1] == 0]
            for last in offsets.keys() & found[:, 2].tolist():
                rows = found[found[:, 2] == last]
                if last - first < 3:  # one syllable can be a particle, but not any of a hundred kanji
                    rows = rows[:1]
                lattice.propose(first_offset, offsets[last], arcs(rows, Kind.READING, READING_COST))

    def _input_mode(self, lattice: Lattice, run: list[Token]) -> None:
        for is_kanji, group in groupby(run, lambda token: token.script == Script.HAN):
            tokens = list(group)
            start, end = tokens[0].start, tokens[-1].end
            text = lattice.text[start:end]
            if is_kanji or len(text) > LONGEST_KEY // 2:
                continue
            # Letters left among kana show that the IME could not read the keys. All kana may be just Japanese.
            if (mixed := _HALF_CONVERTED.fullmatch(text)) or _KANA_ALONE.fullmatch(text):
                for keys in japanese.keystrokes(text):
                    found = near(
                        self._snapshot.words, code_points(keys), 80 if mixed and len(keys) > 4 else 0
                    )
                    lattice.propose(
                        start, end, arcs(found, Kind.INPUT_MODE, INPUT_MODE_COST + (0 if mixed else 40))
                    )


def _unspaced(tokens: list[Token]) -> Iterator[list[Token]]:
    run = [tokens[0]]
    for token in tokens[1:]:
        if token.start > run[-1].end:
            yield run
            run = []
        run.append(token)
    yield run
