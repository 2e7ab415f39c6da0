"""Keys (spellings, readings) that lead to entries, in a trie that can be searched with slips allowed.

Nodes lie in depth-first order, so a search is one loop that either steps into a node or skips its subtree.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Prefix

from sidecar.corpus.ragged import code_points, lengths_of, ranges, starts_of
from sidecar.kernels import Ints, Kernel, helper
from sidecar.languages.costs import (
    ANY_LETTER,
    AT_START,
    DOUBLING,
    EACH_FURTHER_LETTER,
    ONE_SLIP,
    SWAPPED_LETTERS,
)
from sidecar.languages.language import Match
from sidecar.languages.letters import LetterCosts, row_of

LONGEST_KEY = 96
MOST_FOUND = 512
CROWDED = 2_000_000
"""Nodes: the readings of some 100,000 titles."""
_FAR = 1 << 20
_ENTRY, _SLIPS, _RARITY, _LENGTH = range(len(Match._fields))


class Lexicon(NamedTuple):
    char: Ints
    depth: Ints
    skip: Ints
    """The first node after this one's subtree."""
    value_starts: Ints
    entry: Ints
    cost: Ints
    """How unusual the key is for the entry, in tenths of a nat."""


def build_lexicon(values: Iterable[tuple[str, int, int]]) -> Lexicon:
    """From (key, cost, entry). A key's entries are found cheapest first, else in the order given."""
    rows = sorted((row for row in values if 0 < len(row[0]) <= LONGEST_KEY), key=lambda row: row[:2])
    keys = [row[0] for row in rows]
    lengths = lengths_of(keys)
    shared = np.fromiter(map(Prefix.similarity, keys, ["", *keys], strict=False), np.int32)
    added = lengths - shared
    first_node = starts_of(added)
    depth = ranges(shared + 1, added)
    owner = np.repeat(np.arange(len(keys)), added)
    skip = np.empty(len(depth), np.int32)
    by_depth = np.argsort(depth.astype(np.uint8), kind="stable")
    for level, nodes in enumerate(np.split(by_depth, np.cumsum(np.bincount(depth))[:-1])):
        branches = np.append(np.flatnonzero(shared < level), len(keys))
        skip[nodes] = first_node[branches[np.searchsorted(branches, owner[nodes], side="right")]]
    return Lexicon(
        code_points("".join(keys))[ranges(starts_of(lengths)[:-1] + shared, added)],
        depth,
        skip,
        starts_of(np.bincount(first_node[1:] - 1, minlength=len(depth))),
        np.array([row[2] for row in rows], np.int32),
        np.array([row[1] for row in rows], np.int32),
    )


def similar(
    lexicon: Lexicon, letters: LetterCosts, typed: str, bound: int = 0, titles: bool = False
) -> list[Match]:
    """Among very many `titles` any opening is near thousands, so there it must be typed more exactly."""
    points, crowded = code_points(typed), titles and len(lexicon.char) > CROWDED
    found = (
        _near(lexicon, letters, points, bound, crowded) if bound else _prefixes(lexicon, points, len(typed))
    )
    return [*map(Match._make, found.tolist())]


def beginnings(lexicon: Lexicon, typed: str) -> list[Match]:
    return [*map(Match._make, _prefixes(lexicon, code_points(typed), 1).tolist())]


@helper
def _collect(lexicon: Lexicon, node: int, slips: int, length: int, found: Ints, count: int) -> int:
    for value in range(lexicon.value_starts[node], lexicon.value_starts[node + 1]):
        if count < len(found):
            row, count = found[count], count + 1
            row[_ENTRY], row[_SLIPS] = lexicon.entry[value], slips
            row[_RARITY], row[_LENGTH] = lexicon.cost[value], length
    return count


@Kernel
def _prefixes(lexicon: Lexicon, typed: Ints, shortest: int) -> Ints:
    found, count = np.empty((MOST_FOUND, 4), np.int32), 0
    node, stop = 0, len(lexicon.char)
    for i in range(len(typed)):
        while node < stop and lexicon.char[node] < typed[i]:
            node = lexicon.skip[node]
        if node == stop or lexicon.char[node] != typed[i]:
            break
        if i + 1 >= shortest:
            count = _collect(lexicon, node, 0, i + 1, found, count)
        node, stop = node + 1, lexicon.skip[node]
    return found[:count]


@Kernel
def _near(lexicon: Lexicon, letters: LetterCosts, typed: Ints, bound: int, crowded: bool) -> Ints:
    """Only one slip is allowed among the first few letters, which spares the search most of the trie."""
    found, count, n = np.empty((MOST_FOUND, 4), np.int32), 0, len(typed)
    band = 1 + bound // 100
    table = np.full((n + band + 2, n + 2), _FAR, np.int32)  # [letters meant, letters typed]
    path, rows, extra = np.zeros(n + band + 2, np.int32), np.zeros(n, np.int32), np.zeros(n, np.int32)
    table[0, 0] = 0
    for j in range(n):
        rows[j] = row_of(letters, typed[j])
        repeats = j > 0 and typed[j] == typed[j - 1]
        extra[j] = DOUBLING if repeats else letters.extra[rows[j]] + (AT_START if j == 0 else 0)
        table[0, j + 1] = table[0, j] + extra[j]
    node = 0
    while node < len(lexicon.char):
        d, char = lexicon.depth[node], lexicon.char[node]
        path[d], meant, opening = char, row_of(letters, char), AT_START if d == 1 else 0
        missing = DOUBLING if char == path[d - 1] else letters.missing[meant] + opening
        least = table[d, 0] = table[d - 1, 0] + missing
        for j in range(max(d - band, 1), min(d + band, n) + 1):
            wrong = 0 if typed[j - 1] == char else letters.wrong[rows[j - 1], meant] + opening
            cost = min(table[d - 1, j - 1] + wrong, table[d - 1, j] + missing, table[d, j - 1] + extra[j - 1])
            if d > 1 and j > 1 and typed[j - 2] == char and typed[j - 1] == path[d - 1]:
                cost = min(cost, table[d - 2, j - 2] + SWAPPED_LETTERS)
            table[d, j] = cost
            least = min(least, cost)
            if j < n and typed[j] == char:  # half of a swap
                least = min(least, table[d - 1, j - 1] + SWAPPED_LETTERS)
        if table[d, n] <= bound:
            count = _collect(lexicon, node, table[d, n], d, found, count)
        allowed = ONE_SLIP + EACH_FURTHER_LETTER * max(d - 2, 0)
        if crowded:
            allowed = ANY_LETTER[0] - 1 if d == 1 else ONE_SLIP + EACH_FURTHER_LETTER * max(d - 9, 0)
        hopeless = least > min(bound, allowed) or d >= n + band
        node = lexicon.skip[node] if hopeless else node + 1
    return found[:count]
