"""Lists of lists, laid flat: list i is `values[starts[i] : starts[i + 1]]`."""

from collections.abc import Iterable, Iterator, Sized
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sidecar.kernels import Ints, helper


def starts_of(lengths: NDArray[np.integer[Any]]) -> Ints:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)


def lengths_of(items: Iterable[Sized]) -> Ints:
    return np.fromiter(map(len, items), np.int32)


def ranges(starts: NDArray[np.integer[Any]], lengths: NDArray[np.integer[Any]]) -> Ints:
    """`range(start, start + length)` for each pair, joined."""
    offsets = starts_of(lengths)
    return np.repeat((starts - offsets[:-1]).astype(np.int32), lengths) + np.arange(
        offsets[-1], dtype=np.int32
    )


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le"), np.int32)


@helper
def first_at_least(values: Ints, low: int, high: int, wanted: int) -> int:
    """Binary search in the sorted `values[low:high]`."""
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


class Lists(NamedTuple):
    starts: Ints
    tokens: Ints


class Strings(NamedTuple):
    starts: Ints
    utf8: NDArray[np.uint8]

    def at(self, i: int) -> str:
        return self.utf8[self.starts[i] : self.starts[i + 1]].tobytes().decode()

    def all(self) -> Iterator[str]:
        whole = self.utf8.tobytes()
        return (whole[start:end].decode() for start, end in pairwise(self.starts.tolist()))


def build_strings(texts: Iterable[str]) -> Strings:
    encoded = [text.encode(errors="replace") for text in texts]
    return Strings(starts_of(lengths_of(encoded)), np.frombuffer(b"".join(encoded), np.uint8))
