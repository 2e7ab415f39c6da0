"""The documents as tokens, and which of them hold which words. Shorter documents have lower numbers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sidecar.corpus.corpus import Gap
from sidecar.corpus.ragged import first_at_least, starts_of
from sidecar.kernels import Ints, helper

GLUED, SPACED, FIELD_START = map(int, (Gap.NONE, Gap.SPACE, Gap.FIELD_START))
"""The gaps as plain numbers, for the kernels."""
IGNORED = -1
"""The term of a token that a hit need not hold."""


class Documents(NamedTuple):
    starts: Ints
    tokens: Ints
    before: NDArray[np.uint8]
    """One more than there are tokens, so that the last field has an end."""
    term: Ints
    """By token, what the engine indexes it as: itself, the commonest token with its stem, or `IGNORED`."""
    posting_starts: Ints
    postings: Ints


def build_postings(terms: Ints, owners: Ints, size: int) -> tuple[Ints, Ints]:
    pairs = np.sort((terms.astype(np.int64) << 32 | owners)[terms != IGNORED])
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return starts_of(np.bincount(pairs >> 32, minlength=size)), pairs.astype(np.int32)


@helper
def term_of(documents: Documents, token: int) -> int:
    return IGNORED if token < 0 else int(documents.term[token])


@helper
def frequency(documents: Documents, term: int) -> int:
    return int(documents.posting_starts[term + 1] - documents.posting_starts[term])


@helper
def seek(documents: Documents, term: int, cursor: int, document: int) -> int:
    """The first place at or after `cursor` in the term's postings that holds `document` or a later one."""
    end, stride = documents.posting_starts[term + 1], 1
    while cursor + stride < end and documents.postings[cursor + stride] < document:
        cursor += stride
        stride *= 2
    return first_at_least(documents.postings, cursor, min(cursor + stride, end), document)


@helper
def intersect(documents: Documents, tokens: Ints, scratch: Ints, found: Ints) -> int:
    """Fill `found` with the first documents that hold all `tokens`, and count them.

    `scratch` needs two places for each token.
    """
    n, half = 0, len(scratch) // 2
    for token in tokens:  # the terms, rarest first
        term, i = term_of(documents, token), n
        if term != IGNORED:
            while i and frequency(documents, scratch[i - 1]) > frequency(documents, term):
                scratch[i] = scratch[i - 1]
                i -= 1
            scratch[i] = term
            n += 1
    for i in range(n):
        scratch[half + i] = documents.posting_starts[scratch[i]]
    count = document = i = 0
    while n and count < len(found):
        cursor = scratch[half + i] = seek(documents, scratch[i], scratch[half + i], document)
        if cursor == documents.posting_starts[scratch[i] + 1]:
            break
        if i and documents.postings[cursor] > document:
            document, i = documents.postings[cursor], 0
            continue
        document, i = documents.postings[cursor], i + 1
        if i == n:
            found[count] = document
            count, document, i = count + 1, document + 1, 0
    return count
