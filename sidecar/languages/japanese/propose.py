"""Proposals for Japanese: readings, wrong conversions, hiragana slips, keys typed with the IME on."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import groupby

import regex

from sidecar.languages import costs
from sidecar.languages.japanese import dictionary, kana
from sidecar.languages.japanese.lexicons import variant_keys
from sidecar.languages.language import Language, Match, Proposer, Query, Vocabulary
from sidecar.languages.slips import Fit, Kind, Option, Options, pack
from sidecar.text.fold import fold
from sidecar.text.scripts import Script
from sidecar.text.tokens import Span, Token

LONGEST_CONVERSION = 5
LONGEST_STRETCH = 48
SHORTEST_TITLE, LONGEST_TITLE = 5, 96

_HALF_CONVERTED = regex.compile(r"(?i)(?=.*[ぁ-ゖァ-ヺ])(?=.*[a-zａ-ｚ])[ぁ-ゖァ-ヺーa-zａ-ｚ]+")
_KANA_ALONE = regex.compile("[ぁ-ゖァ-ヺー]{2,}")


class JapaneseProposer(Proposer):
    def __init__(self, language: Language, vocabulary: Vocabulary, in_index: bool) -> None:
        super().__init__(language, vocabulary, in_index)
        self._conversions = lru_cache(maxsize=1 << 14)(self._conversions_of)
        self._variants = lru_cache(maxsize=1 << 14)(self._variants_of)

    def propose(self, query: Query) -> None:
        tokens, text = query.tokens, query.text
        stretches = list(_without_kanji(tokens)) if self.in_index or not text.isascii() else []
        for start, end in stretches:  # an IME can be left on before any index
            query.propose(start, end, self._keystrokes(text[start:end]))
        if not self.in_index:
            return
        for start, end in stretches:
            query.propose(start, end, self._katakana(text[start:end]))
            for (first, last), options in self._words(text[start:end]).items():
                query.propose(start + first, start + last, pack(options))
        for i, token in enumerate(tokens):
            for final in tokens[i : i + (2 if token.script.is_word else LONGEST_CONVERSION + 1)]:
                query.propose(token.start, final.end, self._variants(text[token.start : final.end]))
            if query.letters > 2 and token.text in self._kana_slips:
                query.propose(token.start, token.end, self._kana_slips[token.text])
            for final in tokens[i : i + LONGEST_CONVERSION] if token.script is Script.HAN else ():
                if final.end - token.start <= LONGEST_CONVERSION:
                    query.propose(token.start, final.end, self._conversions(text[token.start : final.end]))
        for free, group in groupby(tokens, lambda token: query.is_free(token.start, token.end)):
            title = list(group)
            if free and (end := title[-1].end) - (start := title[0].start) <= LONGEST_TITLE:
                has_kanji = any(token.script is Script.HAN for token in title)
                query.propose(start, end, pack(self._titles(text[start:end], has_kanji)))

    @cached_property
    def _kana_slips(self) -> dict[str, Options]:
        """By one kana of either kind, the hiragana that it may be a slip for."""
        prices = {pair: cost for pairs, cost in kana.confusions() for pair in pairs}
        tokens = {meant: self.vocabulary.token(meant) for meant in self.language.alphabet}
        return {
            typed: pack(
                Option(token, cost, Kind.SPELLING)
                for meant, token in tokens.items()
                if token >= 0 and (cost := prices.get((kana.hiragana(typed), meant)))
            )
            for typed in [*self.language.alphabet, *map(chr, kana.TO_HIRAGANA)]
        }

    def _variants_of(self, word: str) -> Options:
        """Other spellings of the word, and English for its katakana and back."""
        found = [each for key, _ in variant_keys(word) for each in self.vocabulary.similar("variants", key)]
        others = {
            e.entry: e for e in reversed(found) if fold(self.vocabulary.spelling(e.entry)) != fold(word)
        }
        return pack(_option(each, costs.VARIANT_WORD, Kind.VARIANT) for each in others.values())

    def _conversions_of(self, word: str) -> Options:
        found = (
            each for key in dictionary.readings(word) for each in self.vocabulary.similar("readings", key)
        )
        return pack(
            _option(each, costs.CONVERSION, Kind.CONVERSION)
            for each in found
            if (new := self.vocabulary.spelling(each.entry)) != word and not new.isascii()
        )

    def _titles(self, text: str, has_kanji: bool) -> Iterator[Option]:
        """By the text's sound: as written, and as the dictionary reads its kanji, numbers and English."""
        keys = {kana.sound_key(dictionary.spoken(text))}
        if not has_kanji:
            keys.add(kana.sound_key(text))
        spelling = kana.spelling_key(text)
        cost, kind = (costs.CONVERSION, Kind.CONVERSION) if has_kanji else (costs.READING, Kind.READING)
        for key in sorted(keys):
            bound = 0 if has_kanji else costs.reading_bound(len(key))
            for found in self.vocabulary.similar("readings", key, bound, titles=True):
                title = self.vocabulary.spelling(found.entry)
                if kana.spelling_key(title) == spelling:
                    if title.lower() != text.lower():
                        yield Option(found.entry, costs.RESPELT_WORD, Kind.SCRIPT, Fit.EXACT)
                elif not (title.isascii() and (has_kanji or text.isascii())):
                    yield _option(found, cost, kind)
        for found in self.vocabulary.similar("consonants", kana.consonants(text)) if text.isascii() else ():
            yield Option(found.entry, costs.SAME_CONSONANTS, Kind.READING)
        # A slip can fall between two tokens, or change where they are cut: ネのコ手 → ネコの手.
        if len(key := kana.title_key(text)) >= SHORTEST_TITLE and not text.isascii():
            near = self.vocabulary.similar("titles", key, costs.ONE_SLIP, titles=True)
            yield from (_option(found, 0, Kind.SPELLING) for found in near if found.slips)

    def _katakana(self, text: str) -> Options:
        """Hiragana for katakana, also with a slip: ぷりんだー → プリンター."""
        if not (_KANA_ALONE.fullmatch(text) and Script.HIRAGANA.occurs_in(text)):
            return pack([])
        found = self.vocabulary.similar("words", kana.spelling_key(text), costs.LIKELY_SLIP * (len(text) > 4))
        return pack(
            _option(each, costs.RESPELT_WORD, Kind.SPELLING if each.slips else Kind.SCRIPT) for each in found
        )

    def _words(self, text: str) -> dict[Span, list[Option]]:
        """The words that stand in a stretch of kana or romaji."""
        words: dict[Span, list[Option]] = defaultdict(list)
        if text.isascii() and kana.share_by_sound(text) < 1:
            return words
        key, offsets = kana.sound_key(text), {0: 0}  # from the key to the text, wherever both can be cut
        for i in range(1, len(text) + 1):
            if (head := kana.sound_key(text[:i])) and key.startswith(head):
                offsets[len(head)] = i
        for first, start in offsets.items():
            for entry, _, rarity, length in self.vocabulary.beginnings("readings", key[first:]):
                end = offsets.get(first + length)
                # One syllable can be a particle, but not any of a hundred kanji.
                if end and not rarity and (length > 2 or (start, end) not in words):
                    words[start, end].append(Option(entry, costs.READING, Kind.READING, Fit.EXACT))
        return words

    def _keystrokes(self, text: str) -> Options:
        # Letters left among kana show that the IME could not read the keys. All kana may be just Japanese.
        is_sure = bool(_HALF_CONVERTED.fullmatch(text))
        if not (is_sure or _KANA_ALONE.fullmatch(text)):
            return pack([])
        bound = costs.LIKELY_SLIP * (is_sure and len(text) > 3)
        return pack(
            _option(found, costs.INPUT_MODE, Kind.INPUT_MODE)
            if is_sure
            else Option(found.entry, costs.ALL_KANA_INPUT_MODE, Kind.INPUT_MODE, Fit.UNUSUAL)
            for keys in sorted(kana.keystrokes(text))
            for found in self.vocabulary.similar("words", keys, bound)
        )


def _option(found: Match, cost: int, kind: Kind) -> Option:
    fit = Fit.SLIP if found.slips or kind is Kind.CONVERSION else Fit.UNUSUAL if found.rarity else Fit.EXACT
    return Option(found.entry, cost + found.slips + found.rarity, kind, fit)


def _without_kanji(tokens: list[Token]) -> Iterator[Span]:
    """The unbroken stretches of kana and Latin letters."""
    spans: list[Span] = []
    for token in tokens:
        if token.script is not Script.HAN:
            touches = spans and spans[-1][1] == token.start
            spans.append((spans.pop()[0] if touches else token.start, token.end))
    return ((start, end) for start, end in spans if end - start <= LONGEST_STRETCH)
