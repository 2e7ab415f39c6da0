"""Which words are ordinary, and so need no place on the whitelist."""

import math
from itertools import pairwise

from sidecar.text import general
from sidecar.text.fold import fold
from sidecar.text.tokens import Script, tokenize

_ORDINARY = math.log(1e-6)
"""Once in a million words. Rarer ones may well be taken for typos, and include the popular misspellings."""


def is_ordinary(term: str) -> bool:
    """`wallet` and `报销流程` are. `kubelet`, `篮牙` and `get_user` are not."""
    if term.isascii():
        return general.word_list("en").get(term.lower(), -math.inf) > _ORDINARY
    tokens = tokenize(term := fold(term))
    if any(token.script == Script.LATIN for token in tokens):
        return False
    if any(token.script != Script.HAN for token in tokens):
        return _is_made_of_words(term, "ja")
    return _is_made_of_words(term, "zh") or _is_made_of_words(term, "ja")


def is_listed(word: str) -> bool:
    """Whether English has it at all, be it as a misspelling."""
    return word.lower() in general.word_list("en")


def _is_made_of_words(run: str, language: str) -> bool:
    """A name or a typo falls apart into lone characters."""
    words = [run[a:b] for a, b in pairwise([0, *general.segment(run, language)[1]])]
    lone = [len(word) == 1 and word not in "的和与のとをにはがで" for word in words]
    return len(run) == 1 or not any(lone)
