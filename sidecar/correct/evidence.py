"""How well the documents bear a candidate out."""

from typing import NamedTuple

import numpy as np

from sidecar.corpus.documents import FIELD_START, GLUED, IGNORED, SPACED, Documents, intersect, term_of
from sidecar.kernels import Ints, Kernel, helper

MOST_DOCUMENTS = 32
MOST_TOKENS_READ = 4000
APART = 3
"""In place of `GLUED` or `SPACED`: the two tokens are not neighbours."""
NO_EDGE = -1


class Evidence(NamedTuple):
    support: int
    """How many documents hold all the tokens, up to `MOST_DOCUMENTS`. The rest is of the best of them."""
    length: int
    edges: int
    """If it has all the tokens in a row: the weaker of what stands before and after them. Else `NO_EDGE`."""
    links: list[int]
    """By token, what stands between it and the one before."""
    forms: list[int]
    """By token, the document's token with the same term."""


def no_evidence(tokens: int) -> Evidence:
    return Evidence(0, tokens, NO_EDGE, [GLUED] * tokens, [-1] * tokens)


def evidence_for(documents: Documents, tokens: list[int]) -> Evidence:
    found, n = _gather(documents, np.array(tokens, np.int32)).tolist(), len(tokens)
    return Evidence(found[0], found[1], found[2], found[3 : 3 + n], found[3 + n :])


@helper
def _read(documents: Documents, document: int, tokens: Ints, terms: Ints, runs: Ints, out: Ints) -> int:
    """Fill `out` as an `Evidence`, and return how well the document fits."""
    n, low, high = len(tokens), documents.starts[document], documents.starts[document + 1]
    out[1], out[2] = high - low, NO_EDGE
    for k in range(n):
        runs[k], out[3 + k], out[3 + n + k] = 0, APART, -1
    for place in range(low, high):
        token, before = documents.tokens[place], int(documents.before[place])
        term = documents.term[token]
        for k in range(n - 1, -1, -1):
            if token != tokens[k] and (term != terms[k] or term == IGNORED):
                runs[k] = 0
                continue
            runs[k] = 1 + (runs[k - 1] if k and before != FIELD_START else 0)
            if runs[k] > 1:
                out[3 + k] = min(out[3 + k], before)
            if out[3 + n + k] != tokens[k]:
                out[3 + n + k] = token
            if runs[k] == n:
                out[2] = max(out[2], min(documents.before[place - n + 1], documents.before[place + 1]))
    fit = out[2] + 1
    for k in range(n):
        fit += 4 * (out[3 + k] <= SPACED) + (out[3 + k] == GLUED) + 5 * (out[3 + n + k] == tokens[k])
    return int(fit)


@Kernel
def _gather(documents: Documents, tokens: Ints) -> Ints:
    n = len(tokens)
    found, terms, runs = np.empty(MOST_DOCUMENTS, np.int32), np.empty(n, np.int32), np.empty(2 * n, np.int32)
    best, other = np.zeros(3 + 2 * n, np.int32), np.zeros(3 + 2 * n, np.int32)
    support, best_fit, tokens_read = intersect(documents, tokens, runs, found), -1, 0
    for k in range(n):
        terms[k] = term_of(documents, tokens[k])
    for document in found[:support]:
        fit = _read(documents, document, tokens, terms, runs, other)
        if fit > best_fit:
            best_fit, best, other = fit, other, best
        tokens_read += documents.starts[document + 1] - documents.starts[document]
        if best[2] == FIELD_START or tokens_read > MOST_TOKENS_READ:
            break
    best[0] = support
    return best
