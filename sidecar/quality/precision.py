"""The share of right suggestions, as far as a small sample tells it."""

import math

import msgspec

_Z = 1.96


class Precision(msgspec.Struct, frozen=True):
    week: str
    right: int
    wrong: int
    share: float
    low: float
    high: float
    """With `low`, Wilson's 95% interval."""


def precision_of(week: str, right: int, wrong: int) -> Precision | None:
    if not (n := right + wrong):
        return None
    middle, reach, scale = right + _Z**2 / 2, _Z * math.sqrt(right * wrong / n + _Z**2 / 4), n + _Z**2
    return Precision(
        week, right, wrong, right / n, max((middle - reach) / scale, 0), min((middle + reach) / scale, 1)
    )
