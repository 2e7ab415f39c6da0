"""Which words are ordinary, and so need no place on the whitelist."""

import math
from itertools import pairwise

from sidecar.languages import languages_of
from sidecar.languages.language import Language
from sidecar.text.fold import fold
from sidecar.text.tokens import tokenize

_ORDINARY = math.log(1e-6)
"""Once in a million words. Rarer ones may well be taken for typos, and include the popular misspellings."""


def is_ordinary(term: str) -> bool:
    """`wallet` and `报销流程` are. `kubelet`, `篮牙` and `get_user` are not."""
    if term.isascii():
        return languages_of().first.words.get(term.lower(), -math.inf) > _ORDINARY
    term = fold(term)
    scripts = {token.script for token in tokenize(term)}
    return any(_is_made_of_words(term, each) for each in languages_of().all if scripts <= set(each.scripts))


def is_listed(word: str) -> bool:
    """Whether English has it at all, be it as a misspelling."""
    return word.lower() in languages_of().first.words


def _is_made_of_words(run: str, language: Language) -> bool:
    """Whether it segments into real words. A name or a typo is cut into single characters instead."""
    if not (cut := language.segment(run)):
        return False
    words = [run[a:b] for a, b in pairwise([0, *cut[1]])]
    return len(run) == 1 or all(len(word) > 1 or word in language.particles for word in words)
