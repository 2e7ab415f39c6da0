"""Proposals for Japanese: readings, wrong conversions, hiragana slips, keys typed with the IME on."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

import regex

from sidecar.corpus.lexicon import LONGEST_KEY, beginnings, similar
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.guard import Span
from sidecar.correct.kinds import Kind
from sidecar.correct.lattice import Lattice, Option, Packed, pack
from sidecar.text import general, japanese, slips
from sidecar.text.tokens import Script, Token

READING_COST = 20
CONVERSION_COST = 45
SCRIPT_COST = 20
INPUT_MODE_COST = 20
ALL_KANA_INPUT_MODE_COST = 60
LONGEST_CONVERSION = 5
LONGEST_STRETCH = 48
SHORTEST_TITLE = 5

_HALF_CONVERTED = regex.compile(
    r"(?=.*[ぁ-ゖァ-ヺ])(?=.*[a-zａ-ｚ])[ぁ-ゖァ-ヺーa-zａ-ｚ]+", regex.IGNORECASE
)
_KANA_ALONE = regex.compile("[ぁ-ゖァ-ヺー]{2,}")
_HIRAGANA = regex.compile("[ぁ-ゖ]")


def reading_budget(length: int) -> int:
    """What a reading of this many romaji letters may differ by: the dictionary misreads one name in five."""
    return 0 if length < 6 else min(16 * length, 420)


class JapaneseProposer:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._kana = {
            kana: snapshot.token_ids[kana] for kana in [*japanese.KANA, "ー"] if kana in snapshot.token_ids
        }
        self._kana_slips = lru_cache(maxsize=256)(self._kana_slips_of)
        self._conversions = lru_cache(maxsize=1 << 14)(self._conversions_of)

    def propose(self, lattice: Lattice) -> None:
        tokens, text = lattice.tokens, lattice.text
        stretches = (
            []
            if text.isascii() and "ja" not in self._snapshot.facts.languages
            else list(_without_kanji(tokens))
        )
        for start, end in stretches:  # an IME can be left on before any index
            lattice.propose(start, end, self._keystrokes(text[start:end]))
        if "ja" not in self._snapshot.facts.languages:
            return
        for start, end in stretches:
            lattice.propose(start, end, self._katakana(text[start:end]))
            for (first, last), options in self._words(text[start:end]).items():
                lattice.propose(start + first, start + last, pack(options))
        for i, token in enumerate(tokens):
            if (
                len(token.text) == 1
                and token.script in (Script.HIRAGANA, Script.KATAKANA)
                and lattice.letters > 2
            ):
                lattice.propose(token.start, token.end, self._kana_slips(token.text))
            for last_token in tokens[i : i + LONGEST_CONVERSION] if token.script == Script.HAN else ():
                if last_token.end - token.start <= LONGEST_CONVERSION:
                    lattice.propose(
                        token.start, last_token.end, self._conversions(text[token.start : last_token.end])
                    )
        for free, group in groupby(tokens, lambda token: lattice.is_free(token.start, token.end)):
            title = list(group)
            if free and (end := title[-1].end) - (start := title[0].start) <= LONGEST_KEY:
                has_kanji = any(token.script == Script.HAN for token in title)
                lattice.propose(start, end, pack(self._titles(text[start:end], has_kanji)))

    def _kana_slips_of(self, kana: str) -> Packed:
        costs = slips.COST_IF_WRONG[slips.symbol(ord(japanese.hiragana(kana)))]
        options = (
            (token, int(costs[slips.symbol(ord(meant))]), Kind.SPELLING)
            for meant, token in self._kana.items()
            if meant != kana
        )
        return pack(option for option in options if option[1] < slips.WRONG)

    def _conversions_of(self, word: str) -> Packed:
        found = (row for key in japanese.readings(word) for row in similar(self._snapshot.readings, key))
        at = self._snapshot.spellings.at
        others = (
            (entry, cost) for entry, cost, _ in found if (new := at(entry)) != word and not new.isascii()
        )
        return pack((entry, CONVERSION_COST + cost, Kind.CONVERSION) for entry, cost in others)

    def _titles(self, text: str, has_kanji: bool) -> Iterator[Option]:
        # As written, and with kanji, numbers and English words (`no dance`) as the dictionary reads them.
        # But `key board` is not read as キーボード where the documents have `keyboard` too.
        joined = text.lower().replace(" ", "")
        is_english = (
            text.isascii() and joined in self._snapshot.token_ids and general.is_common(joined, ("en",))
        )
        keys = set() if is_english and " " in text else {japanese.sound_key(japanese.spoken(text))}
        if not has_kanji:
            keys.add(japanese.sound_key(text))
        spelling = japanese.spelling_key(text)
        extra, kind = (CONVERSION_COST, Kind.CONVERSION) if has_kanji else (READING_COST, Kind.READING)
        for key in sorted(keys):
            for entry, cost, _ in similar(
                self._snapshot.readings, key, 0 if has_kanji else reading_budget(len(key)), titles=True
            ):
                title = self._snapshot.spellings.at(entry)
                if japanese.spelling_key(title) == spelling:
                    yield from [(entry, SCRIPT_COST, Kind.SCRIPT)] * (title.lower() != text.lower())
                elif not (title.isascii() and (has_kanji or text.isascii())):
                    yield entry, cost + extra, kind
        # A slip can fall between two tokens, or change where they are cut: ダおメやじ → ダメおやじ.
        if len(key := japanese.title_key(text)) >= SHORTEST_TITLE and not text.isascii():
            for entry, cost, _ in similar(self._snapshot.titles, key, slips.ONE_SLIP, titles=True):
                if cost:
                    yield entry, cost, Kind.SPELLING

    def _katakana(self, text: str) -> Packed:
        """Hiragana for katakana, also with a slip: ぷろばてぃ → プロパティ."""
        if not (_KANA_ALONE.fullmatch(text) and _HIRAGANA.search(text)):
            return pack([])
        found = similar(
            self._snapshot.words, japanese.spelling_key(text), slips.LIKELY_SLIP if len(text) > 4 else 0
        )
        return pack(
            (entry, SCRIPT_COST + cost, Kind.SPELLING if cost else Kind.SCRIPT) for entry, cost, _ in found
        )

    def _words(self, text: str) -> dict[Span, list[Option]]:
        """The words that stand in a stretch of kana or romaji."""
        words: dict[Span, list[Option]] = defaultdict(list)
        if text.isascii() and japanese.share_by_sound(text) < 1:
            return words
        key, offsets = japanese.sound_key(text), {0: 0}  # from the key to the text, wherever both can be cut
        for i in range(1, len(text) + 1):
            if (head := japanese.sound_key(text[:i])) and key.startswith(head):
                offsets[len(head)] = i
        for first, start in offsets.items():
            for entry, cost, length in beginnings(self._snapshot.readings, key[first:]):
                end = offsets.get(first + length)
                # One syllable can be a particle, but not any of a hundred kanji.
                if end and cost == 0 and (length > 2 or (start, end) not in words):
                    words[start, end].append((entry, READING_COST, Kind.READING))
        return words

    def _keystrokes(self, text: str) -> Packed:
        # Letters left among kana show that the IME could not read the keys. All kana may be just Japanese.
        if _HALF_CONVERTED.fullmatch(text):
            extra, budget = INPUT_MODE_COST, slips.LIKELY_SLIP if len(text) > 3 else 0
        elif _KANA_ALONE.fullmatch(text):
            extra, budget = ALL_KANA_INPUT_MODE_COST, 0
        else:
            return pack([])
        found = (
            row
            for keys in sorted(japanese.keystrokes(text))
            for row in similar(self._snapshot.words, keys, budget)
        )
        return pack((entry, extra + cost, Kind.INPUT_MODE) for entry, cost, _ in found)


def _without_kanji(tokens: list[Token]) -> Iterator[Span]:
    """The unbroken stretches of kana and Latin letters."""
    spans: list[Span] = []
    for token in tokens:
        if token.script != Script.HAN:
            touches = spans and spans[-1][1] == token.start
            spans.append((spans.pop()[0] if touches else token.start, token.end))
    return ((start, end) for start, end in spans if end - start <= LONGEST_STRETCH)
