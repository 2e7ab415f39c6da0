"""All the paths worth ranking: the best of the lattice, and those that the documents suggest."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from sidecar.corpus.lexicon import similar
from sidecar.corpus.ngrams import UNKNOWN
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.beam import best_paths
from sidecar.correct.gaps import NOTHING, fillings
from sidecar.correct.kinds import Kind
from sidecar.correct.lattice import Arc, Lattice, Path, pack
from sidecar.correct.propose_han import CONTEXT_COST, HanProposer
from sidecar.correct.propose_japanese import JapaneseProposer
from sidecar.correct.propose_words import WordProposer, far_slip
from sidecar.correct.suggestion import Matching
from sidecar.text import english, japanese
from sidecar.text.tokens import Script, Token, script_of

FROM_LATTICE = 6
FROM_GAPS = 4
MISSING_COST = 80
EXTRA_COST = 90
SWAP_COST = 60
WORD_ORDER_COST = 40


class Proposer:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._nothing = len(snapshot.entries.starts) - 2
        self._words, self._han, self._japanese = (
            WordProposer(snapshot),
            HanProposer(snapshot),
            JapaneseProposer(snapshot),
        )

    def as_typed(self, tokens: list[Token]) -> Path:
        """The path that changes nothing. A word found only by its stem stands for the stem's commonest."""
        path, snapshot = [], self._snapshot
        for token in tokens:
            entry = snapshot.token_ids.get(word := token.text.lower(), UNKNOWN)
            if entry == UNKNOWN and snapshot.facts.analysis.stems and token.script == Script.LATIN:
                entry = next((row[0] for row in similar(snapshot.stems, english.stem(word))), UNKNOWN)
            path.append(Arc(token.start, token.end, entry, 0, Kind.KEEP))
        return path

    def paths(self, lattice: Lattice, typed: Path, matching: Matching) -> Iterator[Path]:
        snapshot, tokens = self._snapshot, lattice.tokens
        held = [snapshot.holds(arc.entry) for arc in typed]
        drops = snapshot.facts.analysis.drops_stop_words
        for arc, token, is_held in zip(typed, tokens, held, strict=True):
            if (
                is_held
                or matching is Matching.ANY_WORD
                or (drops and token.text.lower() in english.STOP_WORDS)
            ):
                lattice.propose(arc.start, arc.end, pack([(arc.entry if is_held else UNKNOWN, 0, Kind.KEEP)]))
        mandarin = "zh" in snapshot.facts.languages and not any(map(_is_japanese, tokens))
        self._words.propose(lattice)
        self._han.propose(lattice, mandarin)
        self._japanese.propose(lattice)
        found = best_paths(
            snapshot.ngrams,
            snapshot.entries,
            snapshot.documents,
            *lattice.arrays(),
            tokens[0].start,
            len(lattice.text),
            FROM_LATTICE,
        )
        for _, rows in groupby(found.tolist(), lambda row: row[0]):
            yield [Arc(*row[1:]) for row in rows][::-1]
        if lattice.letters > 2 and any(token.script <= Script.HIRAGANA for token in tokens):
            yield from self._from_gaps(lattice, typed, mandarin)
        if matching is Matching.PHRASE and all(held) and lattice.is_free(0, len(lattice.text)):
            yield from _rotations(typed)

    def _from_gaps(self, lattice: Lattice, typed: Path, mandarin: bool) -> Iterator[Path]:
        tokens, entries = lattice.tokens, np.array([arc.entry for arc in typed], np.int32)
        seen = Counter(
            map(tuple, fillings(self._snapshot.documents, entries, 2 if len(typed) >= 5 else 1).tolist())
        )
        ranked = []
        for (i, j, *filling), count in seen.most_common(4 * FROM_GAPS):
            start = tokens[i].start
            meant = [token for token in filling if token != NOTHING]
            texts = [self._snapshot.spellings.at(token) for token in meant]
            if not (lattice.is_free(start, tokens[j - 1].end if j > i else start)):
                continue
            if any(t.script > Script.HIRAGANA for t in tokens[i:j]) or any(
                script_of(t) > Script.HIRAGANA for t in texts
            ):
                if not (j - i == len(meant) == 1 and (cost := far_slip(tokens[i].text, texts[0]))):
                    continue
                edits = [Arc(start, tokens[i].end, meant[0], cost, Kind.SPELLING)]
            elif not meant:
                edits = [Arc(start, tokens[i].end, self._nothing, EXTRA_COST, Kind.EXTRA)]
            elif i == j:
                edits = [Arc(start, start, meant[0], MISSING_COST, Kind.MISSING)]
            elif meant[::-1] == entries[i:j].tolist():
                edits = [
                    Arc(*arc[:2], token, SWAP_COST // 2, Kind.SWAP)
                    for arc, token in zip(typed[i:j], meant, strict=True)
                ]
            else:
                edits = [
                    Arc(
                        old.start,
                        old.end,
                        new,
                        *(
                            self._han.slip(old.text, new, mandarin)
                            if old.script == Script.HAN
                            else (CONTEXT_COST, Kind.CONTEXT)
                        ),
                    )
                    for old, new in zip(tokens[i:j], meant, strict=True)
                ]
            ranked.append(
                (sum(arc.cost for arc in edits) - 10 * np.log(count), [*typed[:i], *edits, *typed[j:]])
            )
        return (path for _, path in sorted(ranked)[:FROM_GAPS])


def _is_japanese(token: Token) -> bool:
    return token.script in (Script.HIRAGANA, Script.KATAKANA) or (
        token.script == Script.HAN and japanese.only_japanese(token.text)
    )


def _rotations(typed: Path) -> Iterator[Path]:
    """The two halves of a phrase in the other order: 雨伞折叠 → 折叠雨伞."""
    for cut in range(1, len(typed) if len(typed) <= 12 else 0):
        moved = typed[cut:] + typed[:cut]
        cost = WORD_ORDER_COST // len(typed)
        yield [
            Arc(*arc[:2], other.entry, cost, Kind.WORD_ORDER) for arc, other in zip(typed, moved, strict=True)
        ]
