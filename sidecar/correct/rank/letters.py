"""How much a string looks like a word: `zorbit` could be a name, and `sjot` could not."""

import re
from functools import cache, lru_cache

import numpy as np

from sidecar.corpus.ngrams import Ngrams, build_ngrams, log_probabilities
from sidecar.corpus.ragged import code_points
from sidecar.kernels import Ints
from sidecar.languages import Languages


@lru_cache(maxsize=1 << 14)
def spelling_log_probability(word: str, languages: Languages) -> float:
    rows = _rows(f" {languages.spelling_key(word)} ", languages)
    return sum(log_probabilities(_model(languages), rows)[1:])


def _rows(text: str, languages: Languages) -> Ints:
    return languages.letter_costs.rows.take(code_points(text), mode="clip")


@cache
def _model(languages: Languages) -> Ngrams:
    """Of the letters of frequent words. The documents' own would tell of those that a caller cannot see."""
    words = [
        word
        for each in languages.own
        for word in filter(re.compile(each.spelt).fullmatch, each.frequent_words())
    ]
    rows = _rows(languages.spelling_key(f" {'  '.join(words)} "), languages)
    opens = (rows == ord(" ")) & (np.roll(rows, 1) == ord(" "))
    model = build_ngrams(rows, opens, np.full(len(languages.letter_costs.wrong), -9, np.float32))
    for array in model:
        array.setflags(write=False)  # as a snapshot's are, so that one compiled kernel serves both
    return model
