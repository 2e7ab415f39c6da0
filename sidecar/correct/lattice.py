"""The ways to read a query: arcs, each of which puts a snapshot entry in place of a span of the typed text."""

from typing import NamedTuple

import numpy as np

from sidecar.correct.guard import Span
from sidecar.correct.kinds import Kind
from sidecar.kernels import Ints
from sidecar.text.tokens import Token


class Arc(NamedTuple):
    start: int
    end: int
    entry: int
    cost: int
    """How unlikely the slip is, in tenths of a nat."""
    kind: int


Path = list[Arc]


def arcs(found: Ints, kind: Kind, extra_cost: int = 0) -> Ints:
    """A lexicon's rows as the rows (entry, cost, kind) that a lattice takes."""
    rows = found.copy()
    rows[:, 1] += extra_cost
    rows[:, 2] = kind
    return rows


class Lattice:
    def __init__(self, text: str, tokens: list[Token], protected: list[Span]) -> None:
        self.text, self.tokens = text, tokens
        self._protected = bytearray(len(text))
        for start, end in protected:
            self._protected[start:end] = b"\1" * (end - start)
        self._resume = list(range(len(text) + 1))  # past spaces and punctuation
        for token, following in zip(tokens, [*(token.start for token in tokens[1:]), len(text)], strict=True):
            self._resume[token.end] = following
        self._groups: list[tuple[int, int, int, int, int]] = []
        self._rows: list[Ints] = []
        self._count = 0

    def is_free(self, start: int, end: int) -> bool:
        """Whether the span may change. An empty one may, unless it is inside a protected span."""
        if start == end:
            return not all(self._protected[start - 1 : end + 1])
        return self._protected.find(1, start, end) < 0

    def propose(self, start: int, end: int, rows: Ints) -> None:
        if self.is_free(start, end):
            self.allow(start, end, rows)

    def allow(self, start: int, end: int, rows: Ints) -> None:
        """Add arcs that even a protected span may take."""
        if len(rows):
            self._groups.append((start, end, self._resume[end], self._count, self._count + len(rows)))
            self._rows.append(rows)
            self._count += len(rows)

    def arrays(self) -> tuple[Ints, Ints]:
        """Groups (start, end, next start, first row, last row + 1) in order of start, and their rows."""
        groups = np.array(sorted(self._groups), np.int32).reshape(-1, 5)
        return groups, np.concatenate([np.empty((0, 3), np.int32), *self._rows])
