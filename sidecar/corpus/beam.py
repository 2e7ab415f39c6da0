"""The best paths through a lattice, under the n-gram model."""

import numpy as np
from numpy.typing import NDArray

from sidecar.corpus.corpus import UNKNOWN, Graph
from sidecar.corpus.documents import Documents, intersect
from sidecar.corpus.ngrams import START, Ngrams, advance
from sidecar.corpus.ragged import Lists
from sidecar.kernels import Ints, Kernel, helper

WIDTH = 64
"""Paths kept at each offset."""
MOST_TOKENS = 512
_UNKNOWN_COST = 20.0
_STATE, _BACK, _GROUP, _OPTION = range(4)
"""Of a path: the model's state, the slot of the path that it extends, and the option by which it does."""


@helper
def _make_room(ranking: NDArray[np.int64], size: int, score: float) -> int:
    """Put a score in a ranking, best first, and return the slot that its path is to be stored in.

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
    model: Ngrams, entries: Lists, documents: Documents, graph: Graph, limit: int, margin: float, held: bool
) -> tuple[Ints, Ints, Ints]:
    """The groups and the options of all paths, each from its end backwards, and where each path stops."""
    first, last = graph.first, graph.last
    ranking, sizes = np.zeros((last + 1, WIDTH), np.int64), np.zeros(last + 1, np.int32)
    paths = np.empty((last + 1, WIDTH, 4), np.int32)
    paths[first, 0, _STATE], sizes[first] = START, 1
    for group in range(len(graph.start)):
        start, to, low = graph.start[group], graph.following[group], graph.first_option[group]
        for rank in ranking[start, : min(sizes[start], graph.width[group])]:
            back, so_far = rank % WIDTH, _score(rank)
            for option in range(low, low + graph.option_count[group]):
                floor = -1e9 if sizes[to] == 0 else _score(ranking[to, 0]) - margin
                if sizes[to] == WIDTH:
                    floor = max(floor, _score(ranking[to, WIDTH - 1]))
                entry, score = graph.entry[option], so_far - graph.cost[option] / 10
                if score <= floor:
                    continue
                state = paths[start, back, _STATE]
                if entry == UNKNOWN:
                    score, state = score - _UNKNOWN_COST, START
                else:
                    for i in range(entries.starts[entry], entries.starts[entry + 1]):
                        gain, state = advance(model, state, entries.tokens[i])
                        score += gain
                if score > floor:
                    path = paths[to, _make_room(ranking[to], sizes[to], score)]
                    path[_STATE], path[_BACK], path[_GROUP], path[_OPTION] = state, back, group, option
                    sizes[to] = min(sizes[to] + 1, WIDTH)

    groups, options = np.empty(limit * (last + 1), np.int32), np.empty(limit * (last + 1), np.int32)
    stops, taken = np.zeros(limit + 1, np.int32), 0
    tokens, scratch = np.empty(MOST_TOKENS, np.int32), np.empty(2 * MOST_TOKENS, np.int32)
    hit = np.empty(1, np.int32)
    for rank in ranking[last, : sizes[last]]:
        at, back, n, step, edits = last, rank % WIDTH, 0, stops[taken], 0
        while at != first:
            path = paths[at, back]
            groups[step], options[step], entry = path[_GROUP], path[_OPTION], graph.entry[path[_OPTION]]
            if entry != UNKNOWN:
                for i in range(entries.starts[entry], entries.starts[entry + 1]):
                    tokens[n] = entries.tokens[i]
                    n = min(n + 1, MOST_TOKENS - 1)
            edits += graph.is_edit[path[_OPTION]]
            at, back, step = graph.start[path[_GROUP]], path[_BACK], step + 1
        if edits and (not held or intersect(documents, tokens[:n], scratch, hit)):
            taken += 1
            stops[taken] = step
            if taken == limit:
                break
    return groups[: stops[taken]], options[: stops[taken]], stops[: taken + 1]
