"""Proposals for a query in words that is near a whole title, with several differences."""

from collections.abc import Iterator

from rapidfuzz.distance import Indel, Levenshtein

from sidecar.corpus.corpus import NOTHING, Corpus
from sidecar.correct.propose.lattice import Arc, Lattice, Path
from sidecar.correct.propose.words import far_slip
from sidecar.languages import costs
from sidecar.languages.slips import Fit, Kind

MOST_TITLES = 2
_LEAST_LIKENESS = 0.65
_SHORT_WORD = 3
"""A longer word is never added or dropped: that would be another query, and no correction."""


def near_titles(corpus: Corpus, lattice: Lattice, typed: Path, titles: list[list[int]]) -> Iterator[Path]:
    text = "".join([token.text for token in lattice.tokens]).lower()
    spelt = {tuple(each): [corpus.spelling(token).lower() for token in each] for each in titles}
    likeness = {title: Indel.normalized_similarity(text, "".join(words)) for title, words in spelt.items()}
    for title in sorted(likeness, key=lambda each: -likeness[each])[:MOST_TITLES]:
        if likeness[title] >= _LEAST_LIKENESS and (
            path := _aligned(corpus, lattice, typed, title, spelt[title])
        ):
            yield path


def _aligned(
    corpus: Corpus, lattice: Lattice, typed: Path, title: tuple[int, ...], words: list[str]
) -> Path | None:
    path, i, k = [], 0, 0
    for same in Levenshtein.editops([arc.entry for arc in typed], title).as_matching_blocks():
        if (i, k) != (same.a, same.b):
            arcs = _cheapest(corpus, lattice, range(i, same.a), [*zip(title, words, strict=True)][k : same.b])
            if arcs is None:
                return None
            path += arcs
        i, k = same.a + same.size, same.b + same.size
        path += typed[same.a : i]
    return path


def _cheapest(corpus: Corpus, lattice: Lattice, old: range, new: list[tuple[int, str]]) -> Path | None:
    """The likeliest way from some typed tokens to some of the title's, each with its text."""
    if not old and not new:
        return []
    if len(old) + len(new) > 6:
        return None
    ways = []
    for n, m in [(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (0, 1), (1, 0)]:
        if n <= len(old) and m <= len(new) and (first := _step(corpus, lattice, old[:n], new[:m])):
            rest = _cheapest(corpus, lattice, range(old.start + n, old.stop), new[m:])
            ways += [] if rest is None else [first + rest]
    return min(ways, key=lambda way: sum([arc.cost for arc in way]), default=None)


def _step(corpus: Corpus, lattice: Lattice, old: range, new: list[tuple[int, str]]) -> Path | None:
    tokens = lattice.tokens
    typed, meant = " ".join([tokens[i].text for i in old]), " ".join([word for _, word in new])
    start = tokens[old.start].start if old.start < len(tokens) else tokens[-1].end
    end = tokens[old[-1]].end if old else start
    if not lattice.is_free(start, end):
        return None
    if not (typed and meant):
        entry, kind = (new[0][0], Kind.MISSING) if meant else (NOTHING, Kind.EXTRA)
        return (
            [Arc(start, end, entry, costs.ANY_SHORT_WORD, kind, Fit.SLIP)]
            if len(typed + meant) <= _SHORT_WORD
            else None
        )
    if not (slip := far_slip(typed, meant, corpus.languages)):
        return None
    cost, kind = slip
    fit = Fit.EXACT if kind in (Kind.SPLIT, Kind.JOIN) else Fit.SLIP
    return [
        Arc(start, end, new[0][0], cost, kind, fit),
        *(Arc(end, end, token, 0, kind, fit) for token, _ in new[1:]),
    ]
