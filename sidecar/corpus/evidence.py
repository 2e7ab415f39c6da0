"""Find the document that bears a list of tokens out best."""

from collections.abc import Callable

import numpy as np

from sidecar.corpus.corpus import UNKNOWN, Evidence, Gap
from sidecar.corpus.documents import FIELD_START, GLUED, IGNORED, SPACED, Documents, intersect, term_of
from sidecar.corpus.phrases import documents_with
from sidecar.kernels import Ints, Kernel, helper

MOST_DOCUMENTS = 32
MOST_TOKENS_READ = 4000
_APART, _NO_EDGE = int(Gap.APART), -1
_GAPS, _FORMS = range(2)
_NO_DOCUMENTS = np.empty(0, np.int32)


def evidence_for(documents: Documents, tokens: Ints, phrases: Callable[[], list[Ints]]) -> Evidence:
    """`phrases` are sought if the documents are so long that reading ends early."""
    support, length, edges, by_token, is_cut_short = _gather(documents, tokens, _NO_DOCUMENTS)
    if is_cut_short and edges == _NO_EDGE:
        found = [documents_with(documents, phrase, tokens, 1) for phrase in phrases()]
        if any(map(len, found)):
            _, length, edges, by_token, _ = _gather(documents, tokens, np.concatenate(found))
    return Evidence(int(support), int(length), None if edges == _NO_EDGE else int(edges), *by_token.tolist())


@helper
def _read(
    documents: Documents, document: int, tokens: Ints, terms: Ints, runs: Ints, out: Ints
) -> tuple[int, int]:
    """Fill in the gaps and the forms. Return how well the document fits, and its edges."""
    n, gaps, forms, edges = len(tokens), out[_GAPS], out[_FORMS], _NO_EDGE
    for k in range(n):
        runs[k], gaps[k], forms[k] = 0, _APART, UNKNOWN
    for place in range(documents.starts[document], documents.starts[document + 1]):
        token, before = documents.tokens[place], int(documents.before[place])
        term = documents.term[token]
        for k in range(n - 1, -1, -1):
            if token != tokens[k] and (term != terms[k] or term == IGNORED):
                runs[k] = 0
                continue
            runs[k] = 1 + (runs[k - 1] if k and before != FIELD_START else 0)
            if runs[k] > 1:
                gaps[k] = min(gaps[k], before)
            if forms[k] != tokens[k]:
                forms[k] = token
            if runs[k] == n:
                edges = max(edges, int(min(documents.before[place - n + 1], documents.before[place + 1])))
    fit = edges + 1
    for k in range(n):
        fit += 4 * (gaps[k] <= SPACED) + (gaps[k] == GLUED) + 5 * (forms[k] == tokens[k])
    return int(fit), edges


@Kernel
def _gather(documents: Documents, tokens: Ints, chosen: Ints) -> tuple[int, int, int, Ints, bool]:
    """Read all the `chosen` documents or, if there are none, the shortest that hold the tokens."""
    n = len(tokens)
    found, terms, runs = np.empty(MOST_DOCUMENTS, np.int32), np.empty(n, np.int32), np.empty(2 * n, np.int32)
    best, other = np.zeros((2, n), np.int32), np.zeros((2, n), np.int32)
    support = intersect(documents, tokens, runs, found)
    best_fit, best_length, best_edges, tokens_read = -1, 0, _NO_EDGE, 0
    for k in range(n):
        terms[k] = term_of(documents, tokens[k])
    for document in chosen if len(chosen) else found[:support]:
        if tokens_read > MOST_TOKENS_READ and not len(chosen):
            return support, best_length, best_edges, best, True
        fit, edges = _read(documents, document, tokens, terms, runs, other)
        length = int(documents.starts[document + 1] - documents.starts[document])
        if fit > best_fit:
            best_fit, best_length, best_edges, best, other = fit, length, edges, other, best
        tokens_read += length
        if best_edges == FIELD_START:
            break
    return support, best_length, best_edges, best, False
