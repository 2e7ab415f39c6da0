"""Corrections that users made themselves: zero hits, then a similar query with a click."""

import re
from collections import Counter

import numpy as np
from rapidfuzz.distance import OSA

from sidecar.corpus.priors import Pair
from sidecar.logs.history import History

WITHIN_SECONDS = 120
_NUMBER = re.compile(r"\d+")


def reformulations(history: History) -> list[Pair]:
    """Commonest first. A pair's count is that of the distinct users who made it."""
    known = np.flatnonzero(history.user)
    if not (len(known) and history.clicked.any()):
        return []
    rows = known[np.lexsort((history.time[known], history.user[known]))]
    user, text = history.user[rows], history.text[rows]
    # A query that is repeated, paged through or logged again for its click is one attempt.
    starts = np.flatnonzero(np.r_[True, (user[1:] != user[:-1]) | (text[1:] != text[:-1])])
    clicked = np.logical_or.reduceat(history.clicked[rows] & ~history.corrected[rows], starts)
    failed, next_try = rows[starts[1:] - 1], rows[starts[1:]]
    fits = (
        (history.user[failed] == history.user[next_try])
        & (history.hits[failed] == 0)
        & (history.hits[next_try] != 0)
        & clicked[1:]
        & ~(history.time[next_try] - history.time[failed] > WITHIN_SECONDS)
    )
    columns = history.text[failed[fits]], history.text[next_try[fits]], history.user[failed[fits]]
    made = Counter(
        each[:2] for each in dict.fromkeys(zip(*(column.tolist() for column in columns), strict=True))
    )
    pairs = ((history.texts[typed], history.texts[meant], users) for (typed, meant), users in made.items())
    return sorted((pair for pair in pairs if _is_respelling(*pair[:2])), key=lambda pair: (-pair[2], pair))


def _is_respelling(typed: str, meant: str) -> bool:
    """Not `iphone 14` → `iphone 15`, and not `usb c cable` → `usb cable`."""
    old, new = set(typed.split()), set(meant.split())
    if _NUMBER.findall(typed) != _NUMBER.findall(meant) or old <= new or new <= old:
        return False
    length = max(len(typed), len(meant))
    most = min(1 + length // 6, 3) if typed.isascii() else min(length // 2, 2)
    return OSA.distance(typed, meant, score_cutoff=most) <= most
