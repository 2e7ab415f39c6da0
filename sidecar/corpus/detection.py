"""Which languages an index has, and which of its documents are in each."""

import numpy as np
from numpy.typing import NDArray

from sidecar.kernels import Ints
from sidecar.languages import languages_of
from sidecar.languages.language import Language
from sidecar.text.scripts import Script

Mask = NDArray[np.bool_]


def documents_by_language(
    words: list[str], scripts: list[Script], tokens: Ints, owners: Ints, size: int
) -> dict[Language, Mask]:
    """Of the languages that have tokens of their own. `owners` has the document of each of the `tokens`.

    Such a token decides. Any other document counts for each language with a fair share of the decided ones.
    """

    def documents_with(marked: list[bool]) -> Mask:
        return np.bincount(owners[np.array(marked)[tokens]], minlength=size) > 0

    sure, decided = {}, np.zeros(size, np.bool_)
    marking = languages_of().marking
    for language in reversed(marking):
        sure[language] = documents_with([*map(language.marks, words, scripts, strict=True)]) & ~decided
        decided |= sure[language]
    for language, own in sure.items():
        if not decided.any():
            own = documents_with([each in language.scripts and not each.is_spaced for each in scripts])
        else:  # A stray の in a Chinese shop does not make it bilingual.
            share = own.sum() / decided.sum()
            own = (own | (~decided & (share >= 0.2))) & (share >= 0.005)
        sure[language] = own
    return {language: sure[language] for language in marking if sure[language].any()}


def by_frequent_words(commonest: list[str]) -> list[Language]:
    """The first language, and the one that fits a corpus's commonest words best if that is another."""

    def fit(language: Language) -> int:
        return len(wanted.intersection(language.frequent_words()))

    wanted, first = set(commonest), languages_of().first
    if fit(first) >= 0.6 * len(wanted):
        return [first]
    return [first, max([each for each in languages_of().all if each.scripts[0].is_spaced], key=fit)]
