"""The documents that hold the rest of the query say what can stand in the gap."""

import numpy as np

from sidecar.corpus.corpus import NOTHING, Filling
from sidecar.corpus.documents import FIELD_START, IGNORED, Documents, frequency, seek, term_of
from sidecar.corpus.ngrams import START, Ngrams, advance
from sidecar.kernels import Ints, Kernel, helper

MOST_DOCUMENTS = 48
MOST_TOKENS_READ = 6000
MOST_PROBES = 4000
MOST_GAPS = 256
MOST_TITLES = 32
_START, _END, _FIRST, _SECOND, _FLUENCY = range(5)
"""The columns of a filling. It has at most two tokens, and `NOTHING` for each that it lacks."""


def fillings(
    documents: Documents, model: Ngrams, typed: Ints, slack: int
) -> tuple[list[Filling], list[list[int]]]:
    found, fields = _search(documents, model, typed, slack)
    return (
        [
            Filling(i, j, [each for each in tokens if each != NOTHING], score)
            for i, j, *tokens, score in found.tolist()
        ],
        [documents.tokens[start:end].tolist() for start, end in fields.tolist()],
    )


@helper
def _fits(documents: Documents, low: int, high: int, place: int, token: int) -> bool:
    return low <= place < high and documents.tokens[place] == token


@helper
def _read_gaps(
    documents: Documents, document: int, typed: Ints, first: int, last: int, found: Ints, count: int
) -> int:
    """Note what the document has in place of each stretch of the query that covers `typed[first:last]`."""
    low, high, n = documents.starts[document], documents.starts[document + 1], len(typed)
    for i in range(max(last - 2, 0), min(first, n - 1) + 1):
        for j in range(max(i, last), min(i + 2, n) + 1):
            if (i == 0 and j == n) or (j == 0):
                continue
            for size in range(3):  # of the filling: one for one, one for none, none for one, two for two
                if (size == 2) != (j - i == 2) or size + j - i == 0:
                    continue
                for place in range(low, high - size + 1):
                    left = i > 0 and _fits(documents, low, high, place - 1, typed[i - 1])
                    right = j < n and _fits(documents, low, high, place + size, typed[j])
                    both = (left or i == 0) and (right or j == n)
                    if (both or (size == j - i == 1 and (left or right))) and count < len(found):
                        if documents.before[place] == FIELD_START and left:
                            continue
                        a = documents.tokens[place] if size else NOTHING
                        b = documents.tokens[place + 1] if size == 2 else NOTHING
                        if size == j - i and (a == typed[i] or b == typed[j - 1]):
                            continue
                        row = found[count]
                        row[_START], row[_END], row[_FIRST], row[_SECOND] = i, j, a, b
                        count += 1
    return count


@helper
def _note_titles(documents: Documents, document: int, n: int, slack: int, titles: Ints, count: int) -> int:
    """Note the document's fields that are about as long as the query."""
    start, high = documents.starts[document], documents.starts[document + 1]
    for end in range(start + 1, min(high, start + MOST_TOKENS_READ) + 1):
        if documents.before[end] == FIELD_START:
            if abs(end - start - n) <= slack + 1 and count < len(titles):
                titles[count, 0], titles[count, 1] = start, end
                count += 1
            start = end
    return count


@helper
def _rate(model: Ngrams, typed: Ints, found: Ints, count: int) -> int:
    """Keep each filling once, with the log-probability in tenths that it gives the query. Count them."""
    kept = 0
    for row in found[:count]:
        i, j, a, b = row[_START], row[_END], row[_FIRST], row[_SECOND]
        for other in found[:kept]:
            if other[_FIRST] == a and other[_SECOND] == b and other[_START] == i and other[_END] == j:
                break
        else:
            size, total, state = int(a != NOTHING) + int(b != NOTHING), 0.0, START
            for k in range(len(typed) + size - j + i):
                token = typed[k] if k < i else typed[k - size + j - i] if k >= i + size else b if k > i else a
                gain, state = advance(model, state, token)
                total += gain
            each = found[kept]
            each[_START], each[_END], each[_FIRST], each[_SECOND], each[_FLUENCY] = (
                i,
                j,
                a,
                b,
                int(10 * total),
            )
            kept += 1
    return kept


@Kernel
def _search(documents: Documents, model: Ngrams, typed: Ints, slack: int) -> tuple[Ints, Ints]:
    """The fillings, and the ranges of `documents.tokens` that may be the query with several slips."""
    n = len(typed)
    terms, sizes, cursors = np.empty(n, np.int32), np.zeros(n, np.int32), np.empty(n, np.int32)
    for i in range(n):
        terms[i] = term_of(documents, typed[i])
        if typed[i] >= 0:
            sizes[i] = len(documents.starts) if terms[i] == IGNORED else frequency(documents, terms[i])
    order = np.empty(n, np.int32)
    for i in range(n):  # by insertion: numba's own sort takes seconds to compile
        j = i
        while j and sizes[order[j - 1]] > sizes[i]:
            order[j] = order[j - 1]
            j -= 1
        order[j] = i
    found, count = np.empty((MOST_GAPS, 5), np.int32), 0
    titles, noted, widest = np.empty((MOST_TITLES, 2), np.int32), 0, min(slack, 2)
    for rank in range(min(slack + 1, n)):  # A document that lacks few tokens holds one of the rarest.
        lead, read, tokens_read = order[rank], 0, 0
        if sizes[lead] == 0 or terms[lead] == IGNORED:
            continue
        for i in range(n):
            cursors[i] = documents.posting_starts[max(terms[i], 0)]
        for cursor in range(cursors[lead], cursors[lead] + min(sizes[lead], MOST_PROBES)):
            document, first, last, lacks = documents.postings[cursor], n, 0, 0
            for other in range(n):
                i, held = order[other], sizes[order[other]] > 0
                if held and terms[i] != IGNORED:
                    cursors[i] = seek(documents, terms[i], cursors[i], document)
                    held = (
                        cursors[i] < documents.posting_starts[terms[i] + 1]
                        and documents.postings[cursors[i]] == document
                    )
                if not held:
                    first, last, lacks = min(first, i), max(last, i + 1), lacks + 1
                # A document that holds a rarer token was read along with that token's documents.
                if lacks > slack or (held and other < rank):
                    break
            else:
                noted = _note_titles(documents, document, n, slack, titles, noted)
                if last - first > widest:
                    continue
                count = _read_gaps(documents, document, typed, first, last, found, count)
                read += 1
                tokens_read += documents.starts[document + 1] - documents.starts[document]
                if read == MOST_DOCUMENTS or tokens_read > MOST_TOKENS_READ:
                    break
    return found[: _rate(model, typed, found, count)], titles[:noted]
