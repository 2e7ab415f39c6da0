"""Proposals from whole texts, aligned with the query: the documents', a model's, and users' own fixes."""

from collections.abc import Iterator

import numpy as np
from rapidfuzz.distance import OSA, Levenshtein

from sidecar.corpus.lexicon import similar
from sidecar.corpus.ngrams import UNKNOWN
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.gaps import NOTHING, fillings
from sidecar.correct.kinds import Kind
from sidecar.correct.lattice import Arc, Lattice, Path, pack
from sidecar.correct.propose_han import CONTEXT_COST, HanProposer
from sidecar.correct.propose_words import far_slip
from sidecar.text.tokens import Script, Token, script_of

FROM_GAPS = 4
FROM_TITLES = 2
MISSING_COST = 80
EXTRA_COST = 90
SWAP_COST = 60
_SHORTER = 40
"""A text with a token less is likelier for that alone."""


class TextProposer:
    def __init__(self, snapshot: Snapshot, han: HanProposer) -> None:
        self._snapshot, self._han = snapshot, han
        self._nothing = len(snapshot.entries.starts) - 2

    def propose(self, lattice: Lattice) -> None:
        """The slips that users have been seen to make, at the price that their number earns them."""
        for token in lattice.tokens if len(self._snapshot.priors.entry) else ():
            for entry, cost, _ in similar(self._snapshot.priors, token.text.lower()):
                usual = self._slip(token, entry, lattice.mandarin, swapped=False)
                lattice.propose(
                    token.start, token.end, pack([(entry, cost, usual[1] if usual else Kind.SPELLING)])
                )

    def from_documents(self, lattice: Lattice, typed: Path) -> Iterator[Path]:
        documents, entries = self._snapshot.documents, [arc.entry for arc in typed]
        slack = 1 + (len(typed) >= 5) + (len(typed) >= 10)
        gaps, fields = fillings(documents, self._snapshot.ngrams, np.array(entries, np.int32), slack)
        rows, ranked = gaps.tolist(), []
        for i, j, a, *_ in rows:
            if j - i == 1 and a != NOTHING:
                lattice.rivals[i] += 1
        for i, j, *filling, fluency in sorted(rows, key=_promise)[: FROM_GAPS + 2]:
            meant = [*entries[:i], *(token for token in filling if token != NOTHING), *entries[j:]]
            if path := self.aligned(lattice, typed, meant):
                ranked.append((sum([arc.cost for arc in path]) - fluency, path))
        yield from (path for _, path in sorted(ranked)[:FROM_GAPS])
        titles = [documents.tokens[start:end].tolist() for start, end in fields.tolist()]
        near = sorted(
            [(far, title) for title in titles if 1 < (far := OSA.distance(entries, title)) <= slack + 1]
        )
        yield from filter(None, (self.aligned(lattice, typed, title) for _, title in near[:FROM_TITLES]))

    def aligned(self, lattice: Lattice, typed: Path, meant: list[int]) -> Path | None:
        """The path to these tokens. None if it changes what is protected, or adds or drops a whole word."""
        entries, tokens = [arc.entry for arc in typed], lattice.tokens
        steps = [(op.tag, op.src_pos, op.dest_pos) for op in Levenshtein.editops(entries, meant)]
        if len(steps) == 2 and OSA.distance(entries, meant) == 1:
            steps = [("swap", i, i) for i, entry in enumerate(entries) if entry != meant[i]]
        path, done = [], 0
        for step, i, j in steps:
            start = tokens[i].start if i < len(tokens) else tokens[-1].end
            old = None if step == "insert" else tokens[i]
            end, entry = old.end if old else start, self._nothing if step == "delete" else meant[j]
            if entry == UNKNOWN:
                return None
            slip = self._slip(old, entry, lattice.mandarin, swapped=step == "swap")
            if slip is None or not lattice.is_free(start, end):
                return None
            path += [*typed[done:i], Arc(start, end, entry, *slip)]
            done = i + bool(old)
        return [*path, *typed[done:]]

    def _slip(
        self, old: Token | None, entry: int, mandarin: bool, *, swapped: bool
    ) -> tuple[int, Kind] | None:
        new = self._snapshot.spellings.at(entry)
        if max(old.script if old else 0, script_of(new)) > Script.HIRAGANA:
            cost = far_slip(old.text, new) if old and not swapped else None
            return (cost, Kind.SPELLING) if cost else None
        if not old:
            return MISSING_COST, Kind.MISSING
        if not new:
            return EXTRA_COST, Kind.EXTRA
        if swapped:
            return SWAP_COST // 2, Kind.SWAP
        return (
            self._han.slip(old.text, entry, mandarin)
            if old.script == Script.HAN
            else (CONTEXT_COST, Kind.CONTEXT)
        )


def _promise(gap: list[int]) -> int:
    """Roughly, since only the alignment tells what a slip costs. The less, the better."""
    i, j, a, _, fluency = gap
    return (
        MISSING_COST if i == j else EXTRA_COST + _SHORTER if a == NOTHING else EXTRA_COST * (j - i)
    ) - fluency
