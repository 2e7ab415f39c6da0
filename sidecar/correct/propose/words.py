"""Proposals for the words of any alphabet, and for katakana: slips, other forms, wrong splits and joins."""

from collections import defaultdict
from functools import lru_cache
from itertools import combinations

import regex
from rapidfuzz.distance import OSA, LCSseq

from sidecar.corpus.corpus import Corpus
from sidecar.correct.propose.lattice import Lattice
from sidecar.languages import Languages, costs
from sidecar.languages.slips import Fit, Kind, Option, Options, pack
from sidecar.text.fold import fold
from sidecar.text.scripts import Script
from sidecar.text.tokens import Span, script_of

LONGEST = 64
MOST_JOINED = 3
_EVERYDAY = -10.0
_DIGITS = regex.compile(r"\d+")
_REPEAT = regex.compile(r"(?=(\D{2,12})\1)")
STRAY_DIGIT = regex.compile(r"(?=.{5})\p{L}+\d\p{L}+")
"""A word with one digit in it, which is no quantity: `l8ghts`."""


def far_slip(typed: str, meant: str, languages: Languages) -> tuple[int, Kind] | None:
    """The cost and kind of a respelling that only its context can justify, if any can."""
    old, new = languages.spelling_key(typed), languages.spelling_key(meant)
    if old.replace(" ", "") == new.replace(" ", ""):
        return (costs.JOIN, Kind.JOIN) if old.count(" ") > new.count(" ") else (2 * costs.SPLIT, Kind.SPLIT)
    slips, (short, long) = OSA.distance(old, new), sorted([old, new], key=len)
    if slips > 1 and _abbreviates(short, long):
        return costs.ABBREVIATION, Kind.ABBREVIATION
    if slips <= len(long) // 2:
        return min(costs.WRONG_LETTER * slips, costs.ANY_SHORT_WORD + costs.WRONG_LETTER), Kind.SPELLING
    return (costs.ANY_SHORT_WORD, Kind.CONTEXT) if len(long) <= 3 and long.isascii() else None


def _abbreviates(short: str, long: str) -> bool:
    """It has the first letter of each word, and others of their letters, all in order."""
    letters, initials = short.replace(" ", ""), "".join([word[0] for word in long.split()])
    in_order = [
        LCSseq.similarity(part, whole) == len(part) for part, whole in [(letters, long), (initials, letters)]
    ]
    return short[:1] == long[:1] and all(in_order)


class WordProposer:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._languages = corpus, corpus.languages
        self._options = lru_cache(maxsize=1 << 14)(self._options_of)

    def is_everyday(self, word: str) -> bool:
        """Such a word is hardly a slip itself, so only near words compete."""
        return self._languages.log_probability(word.lower(), script_of(word) or Script.LATIN) > _EVERYDAY

    def propose(self, lattice: Lattice) -> None:
        tokens = lattice.tokens
        for i, token in enumerate(tokens):
            if not token.script.is_word or len(token.text) > LONGEST:
                continue
            slips = lattice.letters > 2 and lattice.is_free(token.start, token.end)
            for (start, end), options in self._options(token.text.lower(), slips):
                lattice.propose(token.start + start, token.end - end, options)
            for j in range(i + 1, min(i + MOST_JOINED, len(tokens))):
                if tokens[j].script is not token.script or tokens[j].start - tokens[j - 1].end != 1:
                    break
                lattice.propose(
                    token.start, tokens[j].end, self._joined([each.text for each in tokens[i : j + 1]])
                )

    def _options_of(self, word: str, slips: bool) -> list[tuple[Span, Options]]:
        """By how many letters they leave out at the word's start and at its end."""
        key, known = self._languages.spelling_key(word), self.is_everyday(word)
        bound = min(costs.word_bound(len(key)), costs.ONE_SLIP) if known else costs.word_bound(len(key))
        bound *= slips and len(key) > 1 and not key.isdigit()
        whole = {each.entry: each for each in self._respellings(word, key, bound, known)}
        whole |= {each.entry: each for each in self._other_forms(word, key, bound)}
        parts = self._parts(key, known or not bound) if len(key) == len(word) else {}
        return [
            ((0, 0), pack(whole.values())),
            *(((a, len(key) - b), pack(each)) for (a, b), each in parts.items()),
        ]

    def _respellings(self, word: str, key: str, bound: int, known: bool) -> list[Option]:
        corpus, language, stems = self._corpus, self._languages.first, self._corpus.facts.analysis.stems
        near = {each.entry: each.slips for each in corpus.similar("words", key, bound)}
        if bound and not known and stems and (singular := language.singular(key)):
            # The documents may lack the plural, and the index does not mind: `lanturns` → `lantern`.
            for each in corpus.similar("words", singular, costs.word_bound(len(singular)) - costs.PLURAL):
                near[each.entry] = min(each.slips + costs.PLURAL, near.get(each.entry, bound))
        alike = {}
        if bound and len(key) > 3 and key.isascii() and key.isalpha():
            for entry, *_ in corpus.similar("sounds", language.sound_key(key)):
                if near.get(entry, 0) > costs.SOUND_ALIKE_WORD:
                    alike[entry] = costs.SOUND_ALIKE_WORD
                elif not (known or entry in near) and (
                    far := far_slip(word, corpus.spelling(entry), self._languages)
                ):
                    alike[entry] = min(far[0] * 2 // 3, bound) if far[1] is Kind.SPELLING else bound
        same = language.stem if stems else str  # `blinds` finds all that `blind` does
        options, digits = [], _DIGITS.findall(key)
        for entry, cost in (near | alike).items():
            spelling = corpus.spelling(entry).lower()
            if same(spelling) == same(word):
                continue
            if cost == 0:
                kind = Kind.WIDTH if fold(spelling) == fold(word) else Kind.SCRIPT
                options.append(Option(entry, costs.RESPELT_WORD, kind, Fit.EXACT))
            elif _DIGITS.findall(fold(spelling)) == digits or (
                spelling.isalpha() and STRAY_DIGIT.fullmatch(key)
            ):
                options.append(Option(entry, cost, Kind.NEAR_SOUND if entry in alike else Kind.SPELLING))
        return options

    def _other_forms(self, word: str, key: str, bound: int) -> list[Option]:
        """With a hyphen, with a syllable once that was typed twice, or in another inflection."""
        corpus = self._corpus
        options = [
            Option(each.entry, costs.SPLIT + each.slips, Kind.SPLIT, Fit.SLIP if each.slips else Fit.EXACT)
            for each in corpus.similar("hyphenated", key, costs.LIKELY_SLIP if bound and len(key) > 5 else 0)
        ]
        for repeat in _REPEAT.finditer(key) if bound and len(key) > 5 else ():
            once = corpus.similar("words", key[: repeat.start()] + key[repeat.end(1) :])
            options += [Option(each.entry, costs.REPEATED_SYLLABLE, Kind.EXTRA) for each in once]
        if bound and not corpus.facts.analysis.stems:
            forms = (corpus.token(form) for each in self._languages.own for form in each.inflections(word))
            options += [
                Option(token, costs.INFLECTION, Kind.INFLECTION, Fit.EXACT)
                for token in forms
                if corpus.holds(token)
            ]
        return options

    def _parts(self, key: str, known: bool) -> dict[Span, list[Option]]:
        """Words run together. In an unknown word, the first or the last of them may have a slip too."""
        n, split = len(key), Option(0, costs.SPLIT, Kind.SPLIT, Fit.EXACT)
        parts: dict[Span, list[Option]] = defaultdict(list)
        if _DIGITS.search(key):  # A code is cut only between its letters and its digits.
            cuts = sorted(
                {0, n, *(cut for number in regex.finditer(r"[\d.,]+", key) for cut in number.span())}
            )
            for start, end in combinations(cuts, 2):
                found = self._corpus.similar("words", key[start:end]) if end - start < n else []
                parts[start, end] += [split._replace(entry=each.entry) for each in found]
            return parts
        for start in range(n - 1 if n >= 4 else 0):
            if known and start and (0, start) not in parts:
                continue
            for entry, _, _, length in self._corpus.beginnings("words", key[start:]):
                if 2 <= length < n and start != 1 and start + length != n - 1:
                    parts[start, start + length].append(split._replace(entry=entry))
        for start, end in [] if known else list(parts):
            first, last = (end, n) if start == 0 else (0, start) if end == n else (0, 0)
            if end - start >= 4 and last - first >= 4:
                near = self._corpus.similar("words", key[first:last], costs.LIKELY_SLIP)
                parts[first, last] += [
                    Option(e.entry, costs.SPLIT + e.slips, Kind.SPLIT) for e in near if e.slips
                ]
        return parts

    def _joined(self, words: list[str]) -> Options:
        key, longest = self._languages.spelling_key("".join(words)), max(map(len, words))
        bound = costs.LIKELY_SLIP if len(key) >= 7 and len(words) == 2 else costs.APOSTROPHE[0]
        return pack(
            Option(each.entry, costs.JOIN + each.slips, Kind.JOIN, Fit.SLIP if each.slips else Fit.EXACT)
            for each in self._corpus.similar("words", key, bound)
            if each.length > longest + bool(each.slips)  # `a lamp` is not `lamp` with a slip.
        )
