"""The ways to read a query: arcs, each of which puts a snapshot entry in place of a span of the text."""

from array import array
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np

from sidecar.correct.guard import Span
from sidecar.correct.kinds import Kind
from sidecar.kernels import Ints
from sidecar.text import japanese
from sidecar.text.tokens import Script, Token, tokenize


class Arc(NamedTuple):
    start: int
    end: int
    entry: int
    cost: int
    """How unlikely the slip is, in tenths of a nat."""
    kind: int


Path = list[Arc]
Option = tuple[int, int, int]
"""An arc without its span: entry, cost, kind."""
Packed: TypeAlias = "array[int]"


def pack(options: Iterable[Option]) -> Packed:
    """Options as a lattice takes them, and as they are cached."""
    return array("i", chain.from_iterable(options))


def unpack(options: Packed) -> Iterable[Option]:
    return zip(options[::3], options[1::3], options[2::3], strict=True)


class Lattice:
    def __init__(
        self, text: str, tokens: list[Token], protected: list[Span], languages: tuple[str, ...]
    ) -> None:
        self.text, self.tokens = text, tokens
        self.mandarin = "zh" in languages and not any(map(_is_japanese, tokens))
        """Whether Han characters may have been typed, and mistaken, by their pinyin."""
        self.letters = sum([len(token.text) for token in tokens])
        self.rivals = [0] * len(tokens)
        """By token, how many others the documents have in its place: 如何包饺子, 如何包粽子."""
        self._protected = bytearray(len(text))
        for start, end in protected:
            self._protected[start:end] = b"\1" * (end - start)
        self._resume = list(range(len(text) + 1))  # past spaces and punctuation
        for token, following in zip(
            tokens, [*(token.start for token in tokens[1:]), len(text)], strict=False
        ):
            self._resume[token.end] = following
        self._groups: list[tuple[int, int, int, int, int]] = []
        self._options = pack([])

    @property
    def is_whole(self) -> bool:
        """Whether its tokens are all that the text has."""
        return not tokenize(self.text[: self.tokens[0].start] + self.text[self.tokens[-1].end :])

    def is_free(self, start: int, end: int) -> bool:
        """Whether the span may change. An empty one may, unless it is inside a protected span."""
        if start == end:
            return not all(self._protected[start - 1 : end + 1])
        return self._protected.find(1, start, end) < 0

    def propose(self, start: int, end: int, options: Packed) -> None:
        """A protected span takes only the options that keep it, or change its width."""
        if options and not self.is_free(start, end):
            options = pack(option for option in unpack(options) if option[2] <= Kind.WIDTH)
        if options:
            first = len(self._options) // 3
            self._options += options
            self._groups.append((start, end, self._resume[end], first, len(self._options) // 3))

    def arrays(self) -> tuple[Ints, Ints]:
        """Groups (start, end, next start, first option, last option + 1) by start, and the options."""
        groups = np.array(sorted(self._groups), np.int32).reshape(-1, 5)
        return groups, np.array(self._options, np.int32).reshape(-1, 3)


def _is_japanese(token: Token) -> bool:
    return token.script in (Script.HIRAGANA, Script.KATAKANA) or (
        token.script == Script.HAN and japanese.only_japanese(token.text)
    )
