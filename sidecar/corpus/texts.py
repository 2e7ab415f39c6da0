"""The text that a snapshot was learnt from, as it was spelt. The models train on it."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sidecar.corpus.ragged import Strings, build_strings
from sidecar.kernels import Ints
from sidecar.text.personal import is_personal

MOST_CHARACTERS = 100_000_000
"""Of the fields that are kept. Past it, every nth field is."""
MOST_QUERIES = 2_000_000
"""Past it, the rarer half of the log's queries is forgotten."""
LONGEST_QUERY = 256
_DAY = 86_400

Logged = tuple[str, float, float | None]
"""A query, how often it was made, and its Unix time if the log tells."""


class Queries(NamedTuple):
    """A row for each query and day."""

    starts: Ints
    utf8: NDArray[np.uint8]
    counts: NDArray[np.float64]
    times: NDArray[np.float64]

    def rows(self) -> Iterator[Logged]:
        times = [None if math.isnan(time) else time for time in self.times.tolist()]
        return zip(Strings(self.starts, self.utf8).all(), self.counts.tolist(), times, strict=True)

    def damped(self) -> Iterator[str]:
        """Each query once, and again for each doubling of its count, since popular typos are frequent too."""
        totals: Counter[str] = Counter()
        for text, count, _ in self.rows():
            totals[text] += round(count)
        return (text for text, total in totals.items() for _ in range(total.bit_length()))


def build_queries(log: Iterable[Logged]) -> Queries:
    """Every log that is stored or trained on passes through here."""
    counts: Counter[tuple[str, float | None]] = Counter()
    for text, count, time in log:
        if len(text) <= LONGEST_QUERY and not is_personal(text):
            counts[text, time and time // _DAY * _DAY] += round(count)
        if len(counts) > MOST_QUERIES:
            counts = Counter(dict(counts.most_common(MOST_QUERIES // 2)))
    return Queries(
        *build_strings(text for text, _ in counts),
        np.array([*counts.values()], np.float64),
        np.array([time for _, time in counts], np.float64),
    )


def build_fields(fields: Iterable[str]) -> Strings:
    distinct = list(dict.fromkeys(fields))
    return build_strings(distinct[:: 1 + sum(map(len, distinct)) // MOST_CHARACTERS])
