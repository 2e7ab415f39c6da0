"""An n-gram model over tokens, smoothed by absolute discounting and stored as a trie.

Node t is the unigram of token t, and a node's children are sorted by token. A state is the node of the
longest n-gram that the text so far ends in. A query may start anywhere, so there are no start or end marks.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sidecar.corpus.corpus import UNKNOWN
from sidecar.corpus.ragged import first_at_least, starts_of
from sidecar.kernels import Floats, Ints, Kernel, helper

ORDER = 4
START = -1
"""The state with no context."""
PRIOR_TOKENS = 50_000
"""The general word lists count as this many tokens, so that a small corpus is not taken for the language."""
_DISCOUNT = 0.8
_STRENGTH = 1.0


class Ngrams(NamedTuple):
    token: Ints
    children: Ints
    shorter: Ints
    """The node of the same n-gram without its first token."""
    log_probability: Floats
    log_backoff: Floats


def build_ngrams(tokens: Ints, opens: NDArray[np.bool_], general: Floats) -> Ngrams:
    """`opens` marks the first token of each text, and `general` holds the word lists' log-probabilities."""
    size = len(general)
    counts = np.bincount(tokens, minlength=size)
    probability = (counts + PRIOR_TOKENS * np.exp(general, dtype=np.float64)) / (len(tokens) + PRIOR_TOKENS)
    probability = np.maximum(probability, 1e-30)
    levels = [(np.arange(size), np.full(size, START), np.log(probability))]
    fan_outs, backoffs = [], []
    ending_at, offset = tokens, 0  # by position, the rank in its level of the n-gram that ends there
    for _ in range(ORDER - 1):
        where = (np.flatnonzero((ending_at[:-1] >= 0) & ~opens[1:]) + 1).astype(np.int32)
        keys = ending_at[where - 1].astype(np.int64) * size + tokens[where]
        keys, ranks, counts = np.unique(keys, return_inverse=True, return_counts=True)
        parent, token = np.divmod(keys, size)
        shorter = np.empty(len(keys), np.int32)
        shorter[ranks] = ending_at[where]
        fan_out = np.bincount(parent, minlength=len(probability))
        total = np.bincount(parent, counts, len(probability)) + _STRENGTH
        backoff = (_DISCOUNT * fan_out + _STRENGTH) / total
        longer = (counts - _DISCOUNT) / total[parent] + backoff[parent] * probability[shorter]
        levels.append((token.astype(np.int32), shorter + offset, np.log(longer).astype(np.float32)))
        fan_outs.append(fan_out.astype(np.int32))
        backoffs.append(np.log(backoff).astype(np.float32))
        offset += len(probability)
        probability, ending_at = longer, np.full(len(tokens), -1, np.int32)
        ending_at[where] = ranks
    token, shorter, log_probability = map(np.concatenate, zip(*levels, strict=True))
    return Ngrams(
        token.astype(np.int32),
        starts_of(np.concatenate(fan_outs)) + np.int32(size),
        shorter.astype(np.int32),
        log_probability.astype(np.float32),
        np.concatenate(backoffs),
    )


@helper
def advance(model: Ngrams, state: int, token: int) -> tuple[float, int]:
    """The log-probability of `token` in this state, and the state after it."""
    if token == UNKNOWN:
        return 0.0, START
    total = 0.0
    while state != START:
        high = model.children[state + 1]
        node = first_at_least(model.token, model.children[state], high, token)
        if node < high and model.token[node] == token:
            longest = node >= len(model.log_backoff)
            return total + float(model.log_probability[node]), int(model.shorter[node] if longest else node)
        total += float(model.log_backoff[state])
        state = model.shorter[state]
    return total + float(model.log_probability[token]), int(token)


def log_probabilities(model: Ngrams, tokens: Ints, unseen: Sequence[range] = ()) -> list[float]:
    orders = np.full(len(tokens), ORDER, np.int32)
    for ngram in unseen:
        orders[ngram[-1]] = min(orders[ngram[-1]], max(len(ngram) - 1, 1))
    return list(_log_probabilities(model, tokens, orders).tolist())


@Kernel
def _log_probabilities(model: Ngrams, tokens: Ints, orders: Ints) -> NDArray[np.float64]:
    """`orders` has, by token, the longest n-gram that may end in it."""
    each, state = np.zeros(len(tokens)), START
    for i in range(len(tokens)):
        while orders[i] < ORDER and tokens[i] != UNKNOWN and _length(model, state) >= orders[i]:
            each[i] += model.log_backoff[state]
            state = model.shorter[state]
        gain, state = advance(model, state, tokens[i])
        each[i] += gain
    return each


@helper
def _length(model: Ngrams, node: int) -> int:
    length = 0
    while node != START:
        node, length = model.shorter[node], length + 1
    return length


@Kernel
def longest_ngrams(model: Ngrams, tokens: Ints) -> Ints:
    lengths = np.zeros(len(tokens), np.int32)
    for i in range(len(tokens)):
        node = tokens[i]
        while node != UNKNOWN:
            lengths[i] += 1
            if lengths[i] == ORDER or i + lengths[i] == len(tokens):
                break
            token, high = tokens[i + lengths[i]], model.children[node + 1]
            node = first_at_least(model.token, model.children[node], high, token)
            if node == high or model.token[node] != token:
                break
    return lengths
