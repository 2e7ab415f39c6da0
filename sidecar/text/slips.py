"""What a slip of one letter or kana costs, in tenths of a nat: the less likely, the dearer."""

import numpy as np

from sidecar.kernels import Ints, helper
from sidecar.text import english, japanese

WRONG = 110
MISSING = 75
EXTRA = 95
SWAPPED = 60
DOUBLING = 45
"""A letter doubled, or a double one typed once."""
AT_START = 25
"""Added to a slip in the first letter, which people seldom get wrong."""
LIKELY_SLIP = 80
"""Covers a neighbouring key, a missing letter or a swap, but not any wrong letter."""
ONE_SLIP = WRONG + AT_START

_OTHER = 255


@helper
def symbol(point: int) -> int:
    """A code point's row in the tables."""
    if point < 0x80:
        return point
    if 0x3041 <= point <= 0x3096:
        return point - 0x3041 + 0x80
    return 254 if point == 0x30FC else _OTHER


def _tables() -> tuple[Ints, Ints, Ints]:
    wrong = np.full((256, 256), WRONG, np.int32)
    long_vowels = [pair for vowel in "あいうえおぁぃぅぇぉっ" for pair in [(vowel, "ー"), ("ー", vowel)]]
    for pairs, cost in [
        (japanese.rhyming_pairs(), 90),
        (english.keyboard_neighbours(), 75),
        (japanese.flick_neighbours(), 75),
        (english.sound_alikes(), 70),
        (long_vowels, 55),
        (japanese.voicing_pairs(), 45),
        (japanese.size_pairs(), 35),
    ]:
        for typed, meant in pairs:
            wrong[symbol(ord(typed)), symbol(ord(meant))] = cost
    missing, extra = np.full(256, MISSING, np.int32), np.full(256, EXTRA, np.int32)
    for letters, if_missing, if_extra in [(english.VOWELS + "h", 60, 75), ("ーっ", 45, 55), ("'", 20, 30)]:
        for letter in letters:
            missing[symbol(ord(letter))], extra[symbol(ord(letter))] = if_missing, if_extra
    return wrong, missing, extra


COST_IF_WRONG, COST_IF_MISSING, COST_IF_EXTRA = _tables()
