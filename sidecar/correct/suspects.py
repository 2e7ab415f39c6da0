"""The words of a search with hits that the caller may see in no document, or in very few.

This runs on every search under a wider trigger, so a well-known word costs a look-up and no more.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from sidecar.correct.reach import may_be_prefix
from sidecar.correct.rules import Rules
from sidecar.correct.suggestion import Codes, Policy
from sidecar.correct.visibility import Premise, Reach, Visibility
from sidecar.text.tokens import Token, tokenize, touching

if TYPE_CHECKING:
    from sidecar.correct.corrector import Corrector

FAR_MORE = 10
"""So many times as many documents."""
_EVERYDAY = -13.0
"""Below this log-probability, the word lists have popular misspellings too: `recieve`."""
_STRAY_BESIDE = 32
"""The documents that a word needs before a rival in far fewer is taken for a slip of it."""
_RIVAL = 0.25
"""A fix with this score for a word by itself may be sure enough among other words."""
_FEWEST_WELL_KNOWN, _MOST_WELL_KNOWN, _ONE_IN = 8, 64, 1000
_CONTEXT = 2
"""The characters on each side that make a word of a lone one."""
_PARTICLE = -6.5
"""A character is a word by itself from this log-probability on: 的, 了, 上."""


class Suspect(NamedTuple):
    places: range
    """Of its tokens in the query."""
    premise: Premise
    """That the caller can see it."""
    documents: int
    """That hold it in the snapshot, up to the number that makes a word well known."""
    parts: tuple[range, ...]
    """The tokens with which to try it, if no document holds the whole query."""


class Suspects:
    def __init__(self, corrector: Corrector) -> None:
        self._corrector, self._corpus = corrector, corrector.corpus
        wanted = max(min(self._corpus.facts.documents // _ONE_IN, _MOST_WELL_KNOWN), _FEWEST_WELL_KNOWN)
        self.well_known = 1 << wanted.bit_length() - 1
        """The documents that make a word well known: a power of two."""
        self._documents = lru_cache(maxsize=1 << 16)(self._documents_with)
        self._is_safe = lru_cache(maxsize=1 << 16)(self._is_beyond_doubt)

    def of(self, text: str, tokens: list[Token], reach: Reach) -> Iterator[Suspect]:
        def spelt(places: range) -> str:
            return text[tokens[places[0]].start : tokens[places[-1]].end]

        languages = self._corpus.languages
        words = languages.words(tokens)
        joined = [
            touches and not (tokens[i - 1].script.is_word or tokens[i].script.is_word)
            for i, touches in enumerate(touching(tokens))
        ] + [False]
        lone = [len(word) == 1 and not tokens[word.start].script.is_word for word in words] + [False]
        for number, word in enumerate(words):
            first, left, right = tokens[word.start], joined[word.start], joined[word.stop]
            places, is_prefix = word, may_be_prefix(reach, tokens, first)
            if lone[number]:
                # Any long page has a lone character. It is in its place if it goes with the word beside it.
                pairs = [range(words[number - 1].start, word.stop)] if left else []
                pairs += [range(word.start, words[number + 1].stop)] if right else []
                is_stray = (left and lone[number - 1]) or (right and lone[number + 1])
                if (not is_stray and languages.segment(first.text)[0] > _PARTICLE) or any(
                    self._is_safe(spelt(pair), False) for pair in pairs
                ):
                    continue
                places = _widened(word, joined)
            if not (first.text.isdigit() or self._is_safe(spelt(places), is_prefix)):
                premise = Premise(spelt(places), in_a_row=not is_prefix)
                is_sound = not first.script.is_word and not lone[number] and languages.is_common(premise.text)
                parts = () if is_sound else _parts(words, number, lone, joined)
                yield Suspect(places, premise, self._documents(premise.text, is_prefix), parts)

    def count(self, text: str, most: int) -> int:
        """The documents that have the text in a row, up to `most`."""
        return self._corpus.count(self._corrector.entries(tokenize(text)), most)

    def _documents_with(self, word: str, is_prefix: bool) -> int:
        corpus, most = self._corpus, self.well_known
        whole = self.count(word, most)
        longer = corpus.completions(word.lower()) if is_prefix else []
        return max([whole, *(corpus.count([token], most) for token in longer)])

    def _is_beyond_doubt(self, word: str, is_prefix: bool) -> bool:
        """All its documents may be hidden ones. That matters only for a name, and one that has a rival."""
        if self._documents(word, is_prefix) < self.well_known:
            return False
        languages, (first, *_) = self._corpus.languages, tokenize(word)
        is_rare = first.script.is_spaced and languages.log_probability(word.lower(), first.script) < _EVERYDAY
        return (languages.is_common(word) and not is_rare) or not self._has_rival(word)

    def _has_rival(self, word: str) -> bool:
        """Whether it might be corrected if it were absent, and not just to a stray slip of its own."""
        unseen = Visibility({Premise(word, in_a_row=True).key})
        correction = self._corrector.correction(word, rules=Rules(codes=Codes.SUGGEST), visibility=unseen)
        for fix, _, score, _ in correction.decisions(Policy.BALANCED)[:1]:
            if score >= _RIVAL:
                is_common = all(map(self._corpus.languages.is_common, fix.words))
                far = max(FAR_MORE * fix.evidence.support, _STRAY_BESIDE)
                return is_common or self.count(word, far) < far
        return False


def _parts(words: list[range], number: int, lone: list[bool], joined: list[bool]) -> tuple[range, ...]:
    """A slip leaves lone characters. Their run is tried with the word before, the word after, and alone."""
    first = last = number
    while lone[number] and joined[words[first].start] and lone[first - 1]:
        first -= 1
    while lone[number] and joined[words[last].stop] and lone[last + 1]:
        last += 1
    start, stop = words[first].start, words[last].stop
    parts = [range(words[first - 1].start, stop)] if joined[start] else []
    parts += [range(start, words[last + 1].stop)] if joined[stop] else []
    return (*parts, range(start, stop))


def _widened(word: range, joined: list[bool]) -> range:
    start, stop = word.start, word.stop
    while start > word.start - _CONTEXT and joined[start]:
        start -= 1
    while stop < word.stop + _CONTEXT and joined[stop]:
        stop += 1
    return range(start, stop)
