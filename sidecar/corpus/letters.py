"""How much a string looks like a word: `zorbit` could be a name, and `sjot` could not."""

from collections.abc import Iterable

import numpy as np

from sidecar.corpus.ngrams import ORDER, Ngrams, build_ngrams, log_probabilities
from sidecar.corpus.ragged import code_points
from sidecar.kernels import Ints
from sidecar.text.slips import symbol

_SYMBOLS = np.array([symbol(point) for point in range(0x3100)], np.int32)


def _symbols(text: str) -> Ints:
    return _SYMBOLS.take(code_points(text), mode="clip")


def build_letters(keys: Iterable[str]) -> Ngrams:
    """An n-gram model of the letters of words, given by `japanese.spelling_key`."""
    symbols = _symbols(f" {'  '.join(keys)} ")
    opens = (symbols == ord(" ")) & (np.roll(symbols, 1) == ord(" "))
    return build_ngrams(symbols, opens, np.full(256, -9, np.float32))


def spelling_log_probability(letters: Ngrams, key: str) -> float:
    symbols = _symbols(f" {key} ")
    return float(log_probabilities(letters, symbols, np.full(len(symbols), ORDER, np.int32))[1:].sum())
