"""A path that may be suggested: the documents bear it out, and it changes no quantity."""

from dataclasses import dataclass, replace

from sidecar.corpus.corpus import Corpus, Evidence, Gap
from sidecar.correct.hit_check import HitCheck
from sidecar.correct.proof import changed_words, phrase_around, premises_for
from sidecar.correct.propose.lattice import Arc, Path
from sidecar.correct.quantities import changes_quantity
from sidecar.correct.render import Piece, render
from sidecar.correct.suggestion import Edit, apply_edits
from sidecar.correct.visibility import Premise, Visibility
from sidecar.languages.slips import BY_SOUND, Kind


@dataclass(frozen=True, slots=True)
class Candidate:
    slips: Path
    """The arcs that change something."""
    pieces: list[Piece]
    evidence: Evidence
    text: str
    edits: tuple[Edit, ...]
    words: tuple[str, ...]
    premises: tuple[Premise, ...]
    general: float
    """Its log-probability by the general word lists."""
    word_ranges: list[range]
    """The pieces of each of its words."""
    key: str
    """The same for candidates that differ only in case, spacing or, where the index stems, stem."""
    is_plain_form: bool
    """The index stems, and the changed words are common ones, and not misspellings with the same stem."""
    phrase: Premise | None
    """The change and the words beside it in a document. That they stand so speaks for the candidate."""
    unseen: tuple[range, ...] = ()
    """The pairs of pieces that the caller is not known to see side by side."""

    def apart(self) -> Candidate:
        """As it is for a caller who cannot see its phrase."""
        starts, gaps = [word.start for word in self.word_ranges[1:]], self.evidence.gaps
        gaps = [Gap.APART if k in starts else gap for k, gap in enumerate(gaps)]
        evidence = self.evidence._replace(edges=None, gaps=gaps)
        return replace(
            self, evidence=evidence, phrase=None, unseen=tuple([range(k - 1, k + 1) for k in starts])
        )

    @property
    def main_slip(self) -> Arc:
        """The one that says most of it: one typed by sound if there is one, else the least likely."""
        return max(self.slips, key=lambda arc: (arc.kind in BY_SOUND, arc.cost))

    @property
    def cost(self) -> int:
        return sum([arc.cost for arc in self.slips])

    @property
    def reason(self) -> str:
        return Kind(self.main_slip.kind).name.lower()


def make_candidate(
    corpus: Corpus, typed: str, path: Path, check: HitCheck, visibility: Visibility
) -> Candidate | None:
    """The path may cover only a part of what was typed."""
    languages, stems = corpus.languages, corpus.facts.analysis.stems
    tokens = [
        t for arc in path for t in ([arc.entry] if arc.kind == Kind.KEEP else corpus.tokens_of(arc.entry))
    ]
    first_slip = next((k for k, arc in enumerate(path) if arc.kind != Kind.KEEP), 0)
    if not (evidence := check.passed(corpus.evidence(tokens, min(first_slip, len(tokens) - 1)))):
        return None
    edits, pieces, touching, _ = rendering = render(corpus, typed, path, evidence.gaps)
    if not edits or changes_quantity(typed, edits, languages):
        return None
    general, words = languages.cut(pieces, touching)
    if (changed := changed_words(rendering, words, evidence.gaps)) is None:
        return None
    text = apply_edits(typed, edits)
    part = text[path[0].start : len(text) - len(typed) + path[-1].end]
    literal = tuple([word for word in changed if not corpus.is_synonym(word)])
    premises = premises_for(part, literal, rendering, evidence, visibility if stems else None)
    if any(map(visibility.hides, premises)):
        return None
    slips = [arc for arc in path if arc.kind != Kind.KEEP]
    key = "".join(map(languages.first.stem if stems else str, [piece.text.lower() for piece in pieces]))
    is_plain_form = stems and all(map(languages.is_common, changed))
    # A phrase query proves the phrase by itself, and an analyzer that joins characters may not find it.
    is_asked = not (check.in_a_row or corpus.facts.analysis.joins_characters)
    phrase = phrase_around(pieces, words, evidence.gaps) if is_asked else None
    found = Candidate(
        slips, pieces, evidence, text, edits, changed, premises, general, words, key, is_plain_form, phrase
    )
    return found.apart() if phrase and visibility.hides(phrase) else found
