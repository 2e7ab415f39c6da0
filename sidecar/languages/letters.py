"""The costs of slips in one letter, from all languages, as tables that a kernel can read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sidecar.kernels import Ints, helper
from sidecar.languages import costs
from sidecar.languages.language import Language


class LetterCosts(NamedTuple):
    rows: Ints
    """By code point, the letter's row in the tables. Letters with no slips of their own share the last."""
    wrong: Ints
    """By the letter typed, then by the letter meant."""
    missing: Ints
    extra: Ints


@helper
def row_of(letters: LetterCosts, point: int) -> int:
    return int(letters.rows[min(point, len(letters.rows) - 1)])


def letter_costs(languages: Sequence[Language]) -> LetterCosts:
    points = [*range(0x80), *(ord(letter) for each in languages for letter in each.alphabet)]
    size = len(points) + 1
    rows = np.full(max(points) + 2, size - 1, np.int32)
    rows[points] = range(len(points))
    wrong = np.full((size, size), costs.WRONG_LETTER, np.int32)
    missing, extra = (np.full(size, cost, np.int32) for cost in costs.ANY_LETTER)
    for language in languages:
        for pairs, cost in language.confusions():
            for typed, meant in pairs:
                wrong[rows[ord(typed)], rows[ord(meant)]] = cost
        for letters, both in language.weak_letters.items():
            weak = rows[[*map(ord, letters)]]
            missing[weak], extra[weak] = both
    return LetterCosts(rows, wrong, missing, extra)
