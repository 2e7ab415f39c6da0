"""Proposals from whole texts, aligned with the query: the documents', a model's, and users' own fixes."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import OSA, Levenshtein

from sidecar.corpus.corpus import NOTHING, UNKNOWN, Corpus, Filling
from sidecar.correct.propose.lattice import Arc, Lattice, Path
from sidecar.correct.propose.titles import near_titles
from sidecar.correct.propose.words import far_slip
from sidecar.languages import costs
from sidecar.languages.language import Proposer
from sidecar.languages.slips import Kind, Option, pack
from sidecar.text.tokens import Token, script_of

FROM_GAPS = 4
FROM_TITLES = 2


class TextProposer:
    def __init__(self, corpus: Corpus, languages: Sequence[Proposer]) -> None:
        self._corpus, self._languages = corpus, languages

    def propose(self, lattice: Lattice) -> None:
        """The slips that users have been seen to make, at the price that their number earns them."""
        for token in lattice.tokens:
            for entry, _, cost, _ in self._corpus.similar("priors", token.text.lower()):
                usual = self._slip(lattice, token, entry, swapped=False)
                lattice.propose(
                    token.start,
                    token.end,
                    pack([Option(entry, cost, usual.kind if usual else Kind.SPELLING)]),
                )

    def from_documents(self, lattice: Lattice, typed: Path) -> Iterator[Path]:
        entries, n, in_words = (
            [arc.entry for arc in typed],
            len(typed),
            all(t.script.is_word for t in lattice.tokens),
        )
        slack = 1 + (n >= 3) + (n >= 5) if in_words else 1 + (n >= 5) + (n >= 10)
        (fillings, titles), ranked = self._corpus.fillings(entries, slack), []
        if in_words:
            yield from near_titles(self._corpus, lattice, typed, titles)
            fillings, titles = [each for each in fillings if self._is_respelling(lattice, each)], []
        for start, end, tokens, fluency in sorted(fillings, key=_rough_cost)[: FROM_GAPS + 2]:
            if path := self.aligned(lattice, typed, [*entries[:start], *tokens, *entries[end:]]):
                ranked.append((sum([arc.cost for arc in path]) - fluency, path))
        yield from (path for _, path in sorted(ranked)[:FROM_GAPS])
        near = sorted(
            [(far, title) for title in titles if 1 < (far := OSA.distance(entries, title)) <= slack + 1]
        )
        yield from filter(None, (self.aligned(lattice, typed, title) for _, title in near[:FROM_TITLES]))

    def _is_respelling(self, lattice: Lattice, filling: Filling) -> bool:
        """With only its neighbours to speak for it, a word must at least be like the typed one."""
        start, end, tokens, _ = filling
        if not end - start == len(tokens) == 1:
            return False
        old, new = lattice.tokens[start].text.lower(), self._corpus.spelling(tokens[0]).lower()
        return OSA.distance(old, new) <= min(len(old) // 2, 3)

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
            end, entry = old.end if old else start, NOTHING if step == "delete" else meant[j]
            slip = None if entry == UNKNOWN else self._slip(lattice, old, entry, swapped=step == "swap")
            if slip is None or not lattice.is_free(start, end):
                return None
            path += [*typed[done:i], Arc(start, end, *slip)]
            done = i + bool(old)
        return [*path, *typed[done:]]

    def _slip(self, lattice: Lattice, old: Token | None, entry: int, *, swapped: bool) -> Option | None:
        new = self._corpus.spelling(entry)
        if any(script and script.is_word for script in (old and old.script, script_of(new))):
            slip = far_slip(old.text, new, self._corpus.languages) if old and new and not swapped else None
            return Option(entry, *slip) if slip and slip[1] is Kind.SPELLING else None
        if not old:
            return Option(entry, costs.MISSING_CHARACTER, Kind.MISSING)
        if not new:
            return Option(entry, costs.EXTRA_CHARACTER, Kind.EXTRA)
        if swapped:
            return Option(entry, costs.SWAPPED_CHARACTER, Kind.SWAP)
        known = filter(None, (each.slip(lattice, old, entry) for each in self._languages))
        return next(known, Option(entry, costs.ANY_CHARACTER, Kind.CONTEXT))


def _rough_cost(filling: Filling) -> int:
    """Only the alignment tells what a slip really costs."""
    replaced = filling.end - filling.start
    cost = costs.EXTRA_CHARACTER * replaced if filling.tokens else costs.EXTRA_CHARACTER + costs.SHORTER
    return (cost or costs.MISSING_CHARACTER) - filling.fluency
