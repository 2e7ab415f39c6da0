"""The best paths through a lattice that some document holds."""

import numpy as np

from sidecar.corpus.documents import Documents, intersect
from sidecar.corpus.ngrams import START, UNKNOWN, Ngrams, advance
from sidecar.corpus.snapshot import Entries
from sidecar.correct.kinds import Kind
from sidecar.kernels import Floats, Ints, Kernel, helper

WIDTH = 128
"""Paths kept at each offset. Most only get to meet the next typed token, which shows whether they fit."""
EDITING_WIDTH = 24
"""How many of them may take another edit."""
MARGIN = 16.0
"""Paths this many nats behind the best at an offset are dropped."""
MOST_TOKENS = 512
_UNKNOWN_COST = 20.0
_KEEP, _INITIALS = int(Kind.KEEP), int(Kind.INITIALS)


@helper
def _offer(
    scores: Floats, paths: Ints, size: int, score: float, state: int, back: int, group: int, row: int
) -> int:
    """Insert into a beam that is sorted best first, and return its new size."""
    i = min(size, WIDTH - 1)
    while i and scores[i - 1] < score:
        scores[i] = scores[i - 1]
        for column in range(4):
            paths[i, column] = paths[i - 1, column]
        i -= 1
    scores[i] = score
    paths[i, 0], paths[i, 1], paths[i, 2], paths[i, 3] = state, back, group, row
    return min(size + 1, WIDTH)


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
) -> Ints:
    """Up to `limit` edited paths from offset `first` to `last`, as rows (path, start, end, entry, cost, kind)."""
    scores = np.empty((last + 1, WIDTH), np.float32)
    paths = np.empty((last + 1, WIDTH, 4), np.int32)  # state, rank of the path before, group, row
    sizes = np.zeros(last + 1, np.int32)
    scores[first, 0], paths[first, 0, 0], sizes[first] = 0, START, 1
    for group in range(len(groups)):
        start, to, low, high = groups[group, 0], groups[group, 2], groups[group, 3], groups[group, 4]
        wide = rows[low, 2] == _KEEP or rows[low, 2] == _INITIALS
        for back in range(min(sizes[start], WIDTH if wide else EDITING_WIDTH)):
            for row in range(low, high):
                floor = -1e9 if sizes[to] == 0 else scores[to, 0] - MARGIN
                if sizes[to] == WIDTH:
                    floor = max(floor, scores[to, WIDTH - 1])
                entry, score, state = (
                    rows[row, 0],
                    scores[start, back] - rows[row, 1] / 10,
                    paths[start, back, 0],
                )
                if score <= floor:
                    continue
                if entry == UNKNOWN:
                    score, state = score - _UNKNOWN_COST, START
                else:
                    for i in range(entries.starts[entry], entries.starts[entry + 1]):
                        gain, state = advance(model, state, entries.tokens[i])
                        score += gain
                if score > floor:
                    sizes[to] = _offer(scores[to], paths[to], sizes[to], score, state, back, group, row)

    found, count, taken = np.empty((limit * (last + 1), 6), np.int32), 0, 0
    tokens, scratch, hit = (
        np.empty(MOST_TOKENS, np.int32),
        np.empty(2 * MOST_TOKENS, np.int32),
        np.empty(1, np.int32),
    )
    for rank in range(sizes[last]):
        at, back, n, steps, edited = last, rank, 0, 0, False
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
        if edited and intersect(documents, tokens[:n], scratch, hit):
            count, taken = count + steps, taken + 1
            if taken == limit:
                break
    return found[:count]
