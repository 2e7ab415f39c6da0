"""All the paths worth ranking: the best of the lattice, and those that the documents suggest."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from sidecar.corpus.lexicon import similar
from sidecar.corpus.ngrams import UNKNOWN
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.beam import MARGIN, WIDTH, best_paths
from sidecar.correct.kinds import Kind
from sidecar.correct.lattice import Arc, Lattice, Path, pack
from sidecar.correct.propose_han import HanProposer
from sidecar.correct.propose_japanese import JapaneseProposer
from sidecar.correct.propose_texts import TextProposer
from sidecar.correct.propose_words import WordProposer, is_everyday
from sidecar.correct.suggestion import Matching
from sidecar.text import english
from sidecar.text.tokens import Script, Token, tokenize

FROM_LATTICE = 6
WORD_ORDER_COST = 40
DOUBT_COST = 100


class Proposer:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._words, self._han = WordProposer(snapshot), HanProposer(snapshot)
        self._japanese, self._texts = JapaneseProposer(snapshot), TextProposer(snapshot, self._han)

    def as_typed(self, tokens: list[Token]) -> Path:
        """The path that changes nothing. A word found only by its stem stands for the stem's commonest."""
        path, snapshot = [], self._snapshot
        for token in tokens:
            entry = snapshot.token_ids.get(word := token.text.lower(), UNKNOWN)
            if entry == UNKNOWN and snapshot.facts.analysis.stems and token.script == Script.LATIN:
                entry = next((row[0] for row in similar(snapshot.stems, english.stem(word))), UNKNOWN)
            path.append(Arc(token.start, token.end, entry, 0, Kind.KEEP))
        return path

    def paths(self, lattice: Lattice, typed: Path, matching: Matching, spare: int) -> Iterator[Path]:
        """`spare` more are taken from the lattice, in place of those that the caller cannot see."""
        snapshot, tokens = self._snapshot, lattice.tokens
        held = [snapshot.holds(arc.entry) for arc in typed]
        drops = snapshot.facts.analysis.drops_stop_words
        for arc, token, is_held in zip(typed, tokens, held, strict=True):
            # The caller may not see the word, so a second search looks for its fixes as if it were rarer.
            is_word = token.script >= Script.KATAKANA and not is_everyday(
                token.text, snapshot.facts.languages
            )
            doubt = DOUBT_COST if is_word and is_held else 0
            if (
                is_held
                or matching is Matching.NOTHING
                or (drops and token.text.lower() in english.STOP_WORDS)
            ):
                lattice.propose(
                    arc.start,
                    arc.end,
                    pack(
                        [
                            (
                                arc.entry if is_held or matching is Matching.NOTHING else UNKNOWN,
                                doubt,
                                Kind.KEEP,
                            )
                        ]
                    ),
                )
        self._words.propose(lattice)
        self._han.propose(lattice)
        self._japanese.propose(lattice)
        self._texts.propose(lattice)
        groups, doubting = lattice.arrays()
        trusting = doubting.copy()
        trusting[trusting[:, 2] == Kind.KEEP, 1] = 0
        searches = [(trusting, FROM_LATTICE), (doubting, 2 * (not np.array_equal(trusting, doubting)))]
        for options, limit in [each for each in searches if each[1]]:
            found = best_paths(
                snapshot.ngrams,
                snapshot.entries,
                snapshot.documents,
                groups,
                options,
                tokens[0].start,
                len(lattice.text),
                min(limit + spare, WIDTH),
                matching is not Matching.NOTHING,
                MARGIN * (2 if spare else 1),
            )
            for _, rows in groupby(found.tolist(), lambda row: row[0]):
                yield [Arc(a, b, entry, cost if kind else 0, kind) for _, a, b, entry, cost, kind in rows][
                    ::-1
                ]
        if lattice.letters > 2 and any(token.script <= Script.HIRAGANA for token in tokens):
            yield from self._texts.from_documents(lattice, typed)
        if matching is Matching.PHRASE and all(held) and lattice.is_free(0, len(lattice.text)):
            yield from _rotations(typed)

    def paths_to(
        self, lattice: Lattice, typed: Path, texts: Iterable[str], matching: Matching
    ) -> Iterator[Path]:
        """For texts that a model proposes."""
        for text in texts:
            path = self._texts.aligned(lattice, typed, [arc.entry for arc in self.as_typed(tokenize(text))])
            if path and all(
                self._snapshot.holds(arc.entry) or (arc.kind == Kind.KEEP and matching is Matching.NOTHING)
                for arc in path
                if arc.kind != Kind.EXTRA
            ):
                yield path


def _rotations(typed: Path) -> Iterator[Path]:
    """The two halves of a phrase in the other order: 雨伞折叠 → 折叠雨伞."""
    for cut in range(1, len(typed) if len(typed) <= 12 else 0):
        moved = typed[cut:] + typed[:cut]
        cost = WORD_ORDER_COST // len(typed)
        yield [
            Arc(*arc[:2], other.entry, cost, Kind.WORD_ORDER) for arc, other in zip(typed, moved, strict=True)
        ]
