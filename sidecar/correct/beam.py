"""The best paths through a lattice that some document holds, unless `held` is off."""

import numpy as np
from numpy.typing import NDArray

from sidecar.corpus.documents import Documents, intersect
from sidecar.corpus.ngrams import START, UNKNOWN, Ngrams, advance
from sidecar.corpus.snapshot import Entries
from sidecar.correct.kinds import Kind
from sidecar.kernels import Ints, Kernel, helper

WIDTH = 64
"""Paths kept at each offset. Most only get to meet the next typed token, which shows whether they fit."""
EDITING_WIDTH = 8
"""How many of them may take another slip."""
SPELLING_WIDTH = 32
"""How many may take another syllable or word typed by sound, where there is no typed token to meet."""
MARGIN = 12.0
"""Paths this many nats behind the best at an offset are dropped."""
MOST_TOKENS = 512
_UNKNOWN_COST = 20.0
_KEEP = int(Kind.KEEP)
_WIDTHS = np.full(len(Kind), EDITING_WIDTH, np.int32)
_WIDTHS[[Kind.KEEP, Kind.INITIALS]], _WIDTHS[[Kind.PINYIN, Kind.READING]] = WIDTH, SPELLING_WIDTH


@helper
def _offer(ranking: NDArray[np.int64], size: int, score: float) -> int:
    """Make room in a ranking, best first, and return the slot that the new path is to be stored in.

    A rank is the score in thousandths times `WIDTH`, plus the slot, so that only one array is kept in order.
    """
    i = min(size, WIDTH - 1)
    slot = size if size < WIDTH else int(ranking[i] % WIDTH)
    rank = int(score * 1000) * WIDTH + slot
    while i and ranking[i - 1] < rank:
        ranking[i] = ranking[i - 1]
        i -= 1
    ranking[i] = rank
    return slot


@helper
def _score(rank: int) -> float:
    return rank // WIDTH / 1000


@Kernel
def best_paths(
    model: Ngrams,
    entries: Entries,
    documents: Documents,
    groups: Ints,
    rows: Ints,
    first: int,
    last: int,
    limit: int,
    held: bool,
    margin: float,
) -> Ints:
    """Up to `limit` edited paths from `first` to `last`, as rows (path, start, end, entry, cost, kind)."""
    ranking = np.zeros((last + 1, WIDTH), np.int64)
    paths = np.empty((last + 1, WIDTH, 4), np.int32)  # state, slot of the path before, group, row
    sizes = np.zeros(last + 1, np.int32)
    paths[first, 0, 0], sizes[first] = START, 1
    for group in range(len(groups)):
        start, to, low, high = groups[group, 0], groups[group, 2], groups[group, 3], groups[group, 4]
        width = _WIDTHS[rows[low, 2]]
        for rank in ranking[start, : min(sizes[start], width)]:
            back, so_far = rank % WIDTH, _score(rank)
            for row in range(low, high):
                floor = -1e9 if sizes[to] == 0 else _score(ranking[to, 0]) - margin
                if sizes[to] == WIDTH:
                    floor = max(floor, _score(ranking[to, WIDTH - 1]))
                entry, score, state = rows[row, 0], so_far - rows[row, 1] / 10, paths[start, back, 0]
                if score <= floor:
                    continue
                if entry == UNKNOWN:
                    score, state = score - _UNKNOWN_COST, START
                else:
                    for i in range(entries.starts[entry], entries.starts[entry + 1]):
                        gain, state = advance(model, state, entries.tokens[i])
                        score += gain
                if score > floor:
                    path = paths[to, _offer(ranking[to], sizes[to], score)]
                    path[0], path[1], path[2], path[3] = state, back, group, row
                    sizes[to] = min(sizes[to] + 1, WIDTH)

    found, count, taken = np.empty((limit * (last + 1), 6), np.int32), 0, 0
    tokens, scratch, hit = (
        np.empty(MOST_TOKENS, np.int32),
        np.empty(2 * MOST_TOKENS, np.int32),
        np.empty(1, np.int32),
    )
    for rank in ranking[last, : sizes[last]]:
        at, back, n, steps, edited = last, rank % WIDTH, 0, 0, False
        while at != first:
            group, row = paths[at, back, 2], paths[at, back, 3]
            entry, arc = rows[row, 0], found[count + steps]
            arc[0], arc[1], arc[2] = taken, groups[group, 0], groups[group, 1]
            arc[3], arc[4], arc[5] = entry, rows[row, 1], rows[row, 2]
            if entry != UNKNOWN:
                for i in range(entries.starts[entry], entries.starts[entry + 1]):
                    tokens[n] = entries.tokens[i]
                    n = min(n + 1, MOST_TOKENS - 1)
            edited = edited or rows[row, 2] != _KEEP
            at, back, steps = groups[group, 0], paths[at, back, 1], steps + 1
        if edited and (not held or intersect(documents, tokens[:n], scratch, hit)):
            count, taken = count + steps, taken + 1
            if taken == limit:
                break
    return found[:count]
