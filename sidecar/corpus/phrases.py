"""Find the documents that have some tokens in a row. Postings hold no positions, so documents are read."""

import numpy as np

from sidecar.corpus.documents import FIELD_START, Documents, intersect
from sidecar.kernels import Ints, Kernel, helper

_FIRST_LOOK, _MOST_DOCUMENTS = 64, 4096
_MOST_TOKENS_READ = 2_000_000
"""About a millisecond's reading."""


def documents_with(documents: Documents, phrase: Ints, tokens: Ints, most: int) -> Ints:
    """The shortest that have the phrase, and all the `tokens` somewhere."""
    found, holding = _search(documents, phrase, tokens, most, max(_FIRST_LOOK, most))
    if len(found) < most and holding >= _FIRST_LOOK:
        found, _ = _search(documents, phrase, tokens, most, _MOST_DOCUMENTS)
    return found


@helper
def _has(documents: Documents, document: int, phrase: Ints) -> bool:
    tokens, first = documents.tokens, phrase[0]
    for place in range(documents.starts[document], documents.starts[document + 1] - len(phrase) + 1):
        if tokens[place] == first:
            k = 1
            while k < len(phrase) and tokens[place + k] == phrase[k]:
                if documents.before[place + k] == FIELD_START:
                    break
                k += 1
            if k == len(phrase):
                return True
    return False


@Kernel
def _search(documents: Documents, phrase: Ints, tokens: Ints, most: int, limit: int) -> tuple[Ints, int]:
    """Among the first `limit` documents with all the tokens. It also says how many of those there were."""
    found, count, tokens_read = np.empty(limit, np.int32), 0, 0
    holding = intersect(documents, tokens, np.empty(2 * len(tokens), np.int32), found)
    for i in range(holding):
        document = found[i]
        if _has(documents, document, phrase):
            found[count] = document
            count += 1
        tokens_read += documents.starts[document + 1] - documents.starts[document]
        if count == most or tokens_read > _MOST_TOKENS_READ:
            break
    return found[:count], holding
