"""All the paths worth ranking: the best of the lattice, and those that the documents suggest."""

from collections.abc import Iterable, Iterator

from sidecar.corpus.corpus import UNKNOWN, Corpus
from sidecar.correct.hit_check import HitCheck
from sidecar.correct.propose.lattice import Arc, Lattice, Path
from sidecar.correct.propose.texts import TextProposer
from sidecar.correct.propose.words import WordProposer
from sidecar.languages import costs
from sidecar.languages.slips import Kind, Option, pack
from sidecar.text.tokens import Token, tokenize

FROM_LATTICE = 8
FROM_DOUBT = 2
MARGIN = 12.0
_LONGEST_ROTATED = 12


class Proposers:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._words, own = corpus, WordProposer(corpus), corpus.languages.own
        self._languages = [each.proposer(each, corpus, each in own) for each in corpus.languages.all]
        self._texts = TextProposer(corpus, self._languages)

    def as_typed(self, tokens: list[Token]) -> Path:
        """The path that changes nothing. A word found only by its stem stands for the stem's commonest."""
        path, corpus = [], self._corpus
        for token in tokens:
            entry = corpus.token(word := token.text.lower())
            if entry == UNKNOWN and corpus.facts.analysis.stems and token.script.is_spaced:
                entry = next(
                    (each.entry for each in corpus.similar("stems", corpus.languages.first.stem(word))), entry
                )
            path.append(Arc(token.start, token.end, entry))
        return path

    def paths(self, lattice: Lattice, typed: Path, check: HitCheck, hidden: int) -> Iterator[Path]:
        """`hidden` counts the paths that the caller may not see. More are sought in their place."""
        corpus, margin = self._corpus, MARGIN * (2 if hidden else 1)
        doubts = [self._keep(lattice, *each, check) for each in zip(lattice.tokens, typed, strict=True)]
        self._words.propose(lattice)
        for language in self._languages:
            language.propose(lattice)
        self._texts.propose(lattice)
        held = check.needs_document
        yield from lattice.best_paths(corpus, FROM_LATTICE + hidden, margin, held=held, doubting=False)
        if any(doubts):
            yield from lattice.best_paths(corpus, FROM_DOUBT + hidden, margin, held=held, doubting=True)
        if lattice.letters > 2 and len(lattice.tokens) > 1:
            yield from self._texts.from_documents(lattice, typed)
        if (
            check.in_a_row
            and all(corpus.holds(arc.entry) for arc in typed)
            and lattice.is_free(0, len(lattice.text))
        ):
            yield from _rotations(typed)

    def paths_to(
        self, lattice: Lattice, typed: Path, texts: Iterable[str], check: HitCheck
    ) -> Iterator[Path]:
        """For texts that a model proposes."""
        for text in texts:
            path = self._texts.aligned(lattice, typed, [arc.entry for arc in self.as_typed(tokenize(text))])
            if path and all(
                self._corpus.holds(arc.entry) or (arc.kind == Kind.KEEP and not check.needs_document)
                for arc in path
                if arc.kind != Kind.EXTRA
            ):
                yield path

    def _keep(self, lattice: Lattice, token: Token, arc: Arc, check: HitCheck) -> bool:
        """Let the token stay, if a hit can have it. True for a rare word, which the caller may not see."""
        corpus, is_held = self._corpus, self._corpus.holds(arc.entry)
        is_doubtful = is_held and token.script.is_word and not self._words.is_everyday(token.text)
        if is_held or not check.needs_document:
            lattice.propose(
                arc.start, arc.end, pack([Option(arc.entry, costs.DOUBT * is_doubtful, Kind.KEEP)])
            )
        elif (
            corpus.facts.analysis.drops_stop_words and token.text.lower() in corpus.languages.first.stop_words
        ):
            lattice.propose(arc.start, arc.end, pack([Option(UNKNOWN, 0, Kind.KEEP)]))
        return is_doubtful


def _rotations(typed: Path) -> Iterator[Path]:
    """The two halves of a phrase in the other order: 雨伞折叠 → 折叠雨伞."""
    cost = costs.WORD_ORDER // len(typed)
    for cut in range(1, len(typed) if len(typed) <= _LONGEST_ROTATED else 0):
        moved = zip(typed, typed[cut:] + typed[:cut], strict=True)
        yield [Arc(arc.start, arc.end, other.entry, cost, Kind.WORD_ORDER) for arc, other in moved]
