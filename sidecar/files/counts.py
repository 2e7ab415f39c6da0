"""Counts as reports and spreadsheets write them."""

import math
import re

NOTHING = {"", "-", "--", "n/a", "na", "null", "none", "nan", "-1", "#n/a"}
"""In lower case, what stands for a missing value."""
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[,.'\s]\d{2,3})*[,.'\s]\d{3}")


def parse_count(text: str) -> int | None:
    """`1250`, `1,250`, `1.250`, `1250.0` and `1.25E+03` are the same. Raises ValueError."""
    if text.lower() in NOTHING:
        return None
    try:
        number = float(re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text.replace(",", "."))
    except ValueError:
        number = -1
    if not 0 <= number < 1e15:
        raise ValueError(f"{text[:40]} is no count")
    return math.ceil(number)  # an average of 0.2 hits is not none
