"""What a query may stand for: arcs, each of which puts an entry of the corpus in place of a span."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from sidecar.corpus.corpus import Corpus, Graph
from sidecar.correct.guard import Protection
from sidecar.languages import Languages
from sidecar.languages.language import Language
from sidecar.languages.slips import Fit, Kind, Option, Options, pack, unpack
from sidecar.text.tokens import Span, Token, tokenize

_WIDTHS: dict[int, int] = {Kind.KEEP: 64, Kind.INITIALS: 64, Kind.PINYIN: 32, Kind.READING: 32}
"""How many of the best paths may go on by an arc of each kind. A typed token shows which paths fit, so many
get to meet it. Text typed by sound has no such tokens."""
_SLIP_WIDTH = 8
_SIZE = len(Option._fields)
_KIND = Option._fields.index("kind")


class Arc(NamedTuple):
    start: int
    end: int
    entry: int
    cost: int = 0
    kind: int = Kind.KEEP
    fit: int = Fit.EXACT


Path = list[Arc]


class Lattice:
    """Over some tokens of a text, usually all. It is the `Query` that the languages propose into."""

    def __init__(
        self, text: str, tokens: list[Token], protected: list[tuple[Span, Protection]], languages: Languages
    ) -> None:
        self.text, self.tokens, self._languages = text, tokens, languages
        self.letters = sum([len(token.text) for token in tokens])
        self._protected = bytearray(len(text))
        for (start, end), protection in protected:
            self._protected[start:end] = [protection] * (end - start)
        self._following = list(range(len(text) + 1))  # past spaces and punctuation
        for token, start in zip(tokens, [*(token.start for token in tokens[1:]), len(text)], strict=False):
            self._following[token.end] = start
        self._groups: list[tuple[int, int, int, int, int, int]] = []
        self._options = pack([])

    @property
    def is_whole(self) -> bool:
        return len(self.tokens) == len(tokenize(self.text))

    @cached_property
    def _marking(self) -> set[Language]:
        tokens = [] if self.text.isascii() else self.tokens
        return {each for each in self._languages.marking if any(each.marks(t.text, t.script) for t in tokens)}

    def may_be_in(self, language: Language) -> bool:
        later = self._languages.all[self._languages.all.index(language) + 1 :]
        return language in self._languages.own and self._marking.isdisjoint(later)

    def protection(self, start: int, end: int) -> int:
        """The strictest in the span. An empty one has that of a token which it is inside."""
        if start == end:
            return min(self._protected[max(start - 1, 0) : end + 1])
        return max(self._protected[start:end])

    def is_free(self, start: int, end: int) -> bool:
        return self.protection(start, end) <= Protection.MENDABLE

    def propose(self, start: int, end: int, options: Options) -> None:
        """A protected span takes only the options that its protection allows."""
        if options and (protection := self.protection(start, end)) > Protection.MENDABLE:
            respaced = (Kind.SPLIT, Kind.JOIN) if protection == Protection.RESPACEABLE else ()
            options = pack(
                each
                for each in unpack(options)
                if each.kind in (Kind.KEEP, Kind.WIDTH) or (each.kind in respaced and each.fit == Fit.EXACT)
            )
        if options:
            first, width = len(self._options) // _SIZE, _WIDTHS.get(options[_KIND], _SLIP_WIDTH)
            self._groups.append((start, end, self._following[end], first, len(options) // _SIZE, width))
            self._options += options

    def best_paths(
        self, corpus: Corpus, limit: int, margin: float, *, held: bool, doubting: bool
    ) -> list[Path]:
        """Keeping a token is free, unless `doubting`."""
        self._groups.sort()
        start, _, *groups = np.array(self._groups, np.int32).reshape(-1, 6).T.copy()
        entry, cost, kind, _ = np.array(self._options, np.int32).reshape(-1, _SIZE).T.copy()
        is_edit = (kind != Kind.KEEP).astype(np.int32)
        options = entry, cost if doubting else cost * is_edit, is_edit
        graph = Graph._make([self.tokens[0].start, len(self.text), start, *groups, *options])
        return [[self._arc(*step) for step in path] for path in corpus.best_paths(graph, limit, margin, held)]

    def _arc(self, group: int, option: int) -> Arc:
        entry, cost, kind, fit = self._options[_SIZE * option : _SIZE * (option + 1)]
        start, end = self._groups[group][:2]
        return Arc(start, end, entry) if kind == Kind.KEEP else Arc(start, end, entry, cost, kind, fit)
