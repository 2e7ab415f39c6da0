"""Proposals for the words of any alphabet, and for katakana: slips, sound-alikes, wrong splits and joins."""

from collections import defaultdict
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import OSA

from sidecar.corpus.corpus import Corpus
from sidecar.correct.propose.lattice import Lattice
from sidecar.languages import Languages, costs
from sidecar.languages.slips import Fit, Kind, Option, Options, pack
from sidecar.text.fold import bare, fold
from sidecar.text.scripts import Script
from sidecar.text.tokens import Span, script_of

LONGEST = 48
_EVERYDAY = -10.0


def far_slip(typed: str, meant: str, languages: Languages) -> int | None:
    """The cost of a respelling that needs sound or context to justify it (`nife` → `knife`), if any can."""
    slips = OSA.distance(languages.spelling_key(typed), languages.spelling_key(meant))
    return costs.WRONG_LETTER * slips if 0 < slips <= min(len(typed) // 2, 3) and meant.isalpha() else None


class WordProposer:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._languages = corpus, corpus.languages
        self._options = lru_cache(maxsize=1 << 14)(self._options_of)

    def is_everyday(self, word: str) -> bool:
        """Such a word is hardly a slip itself, so only near words compete."""
        return self._languages.log_probability(word.lower(), script_of(word) or Script.LATIN) > _EVERYDAY

    def propose(self, lattice: Lattice) -> None:
        for token in lattice.tokens:
            if token.script.is_word and len(token.text) <= LONGEST:
                for (start, end), options in self._options(token.text.lower(), lattice.letters > 2):
                    lattice.propose(token.start + start, token.end - end, options)
        for first, second in pairwise(lattice.tokens):
            if first.script is second.script and first.script.is_word and second.start - first.end == 1:
                lattice.propose(first.start, second.end, self._joined(first.text, second.text))

    def _options_of(self, word: str, slips: bool) -> list[tuple[Span, Options]]:
        """By how many letters they leave out at the word's start and at its end."""
        key, known = self._languages.spelling_key(word), self.is_everyday(word)
        bound = min(costs.word_bound(len(key)), costs.ONE_SLIP) if known else costs.word_bound(len(key))
        options = [((0, 0), pack(self._respellings(word, key, bound * (slips and len(key) > 1), known)))]
        if len(key) == len(word) >= 4:
            options += [
                ((start, len(key) - end), pack(each))
                for (start, end), each in self._parts(key, known).items()
            ]
        return options

    def _respellings(self, word: str, key: str, bound: int, known: bool) -> list[Option]:
        corpus, language, stems = self._corpus, self._languages.first, self._corpus.facts.analysis.stems
        near = {each.entry: each.slips for each in corpus.similar("words", key, bound)}
        if bound and not known and stems and (singular := language.singular(key)):
            # The documents may lack the plural, and the index does not mind: `lanturns` → `lantern`.
            for each in corpus.similar("words", singular, costs.word_bound(len(singular)) - costs.PLURAL):
                near[each.entry] = min(each.slips + costs.PLURAL, near.get(each.entry, bound))
        alike = {}
        if bound and len(key) > 3 and key.isascii():
            for entry, *_ in corpus.similar("sounds", language.sound_key(key)):
                if near.get(entry, 0) > costs.SOUND_ALIKE_WORD:
                    alike[entry] = costs.SOUND_ALIKE_WORD
                elif not (known or entry in near) and (
                    far := far_slip(word, corpus.spelling(entry), self._languages)
                ):
                    alike[entry] = min(far * 2 // 3, bound)
        same = language.stem if stems else str  # `blinds` finds all that `blind` does
        options = []
        for entry, cost in (near | alike).items():
            spelling = corpus.spelling(entry).lower()
            if same(spelling) == same(word):
                continue
            if cost == 0:
                kind = Kind.WIDTH if fold(spelling) == fold(word) else Kind.SCRIPT
                options.append(Option(entry, costs.RESPELT_WORD, kind, Fit.EXACT))
            elif not any(map(str.isdigit, spelling)):
                fit = Fit.EXACT if bare(spelling).replace("'", "", 1) == key else Fit.SLIP
                options.append(Option(entry, cost, Kind.NEAR_SOUND if entry in alike else Kind.SPELLING, fit))
        return options

    def _parts(self, key: str, known: bool) -> dict[Span, list[Option]]:
        """Words run together. In an unknown word, the first or the last of them may have a slip too."""
        n = len(key)
        parts: dict[Span, list[Option]] = defaultdict(list)
        for start in range(n - 1):
            if known and start and (0, start) not in parts:
                continue
            for entry, _, _, length in self._corpus.beginnings("words", key[start:]):
                if 2 <= length < n and start != 1 and start + length != n - 1:
                    parts[start, start + length].append(Option(entry, costs.SPLIT, Kind.SPLIT))
        for start, end in [] if known else list(parts):
            first, last = (end, n) if start == 0 else (0, start) if end == n else (0, 0)
            if end - start >= 4 and last - first >= 4:
                near = self._corpus.similar("words", key[first:last], costs.LIKELY_SLIP)
                parts[first, last] += [
                    Option(e.entry, costs.SPLIT + e.slips, Kind.SPLIT) for e in near if e.slips
                ]
        return parts

    def _joined(self, first: str, second: str) -> Options:
        key, longer = self._languages.spelling_key(first + second), max(len(first), len(second))
        found = self._corpus.similar("words", key, costs.LIKELY_SLIP * (len(key) >= 7))
        # `a lamp` is not `lamp` with a slip.
        return pack(
            Option(e.entry, costs.JOIN + e.slips, Kind.JOIN)
            for e in found
            if e.length > longer + bool(e.slips)
        )
