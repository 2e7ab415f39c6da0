"""What the ranker knows of a candidate: how likely the slip is, and how it compares with the typed query."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import OSA

from sidecar.corpus.corpus import UNKNOWN, Corpus, Gap
from sidecar.correct.candidate import Candidate
from sidecar.correct.hit_check import HitCheck
from sidecar.correct.proof import run_around
from sidecar.correct.propose.lattice import Lattice, Path
from sidecar.correct.rank import Features, scored
from sidecar.correct.rank.letters import spelling_log_probability
from sidecar.correct.rank.measures import KINDS
from sidecar.correct.rank.trees import Trees
from sidecar.correct.render import Piece
from sidecar.languages.language import UNLISTED
from sidecar.languages.slips import Fit, Kind
from sidecar.text.scripts import Script
from sidecar.text.tokens import touching

_TYPICAL = -10.0
"""A token's log-probability, around which some measures are centred."""
_SMALL_INDEX = 2000
"""Up to this many tokens, indices are all alike."""
_NOT_A_CHARACTER_SLIP = (Kind.WIDTH, Kind.SCRIPT, Kind.WORD_ORDER, Kind.CONVERSION)


class _Side(NamedTuple):
    """The tokens in which a candidate and the typed query differ, as one of the two has them."""

    text: str
    commonness: float
    word_commonness: float
    """Of the rarest word that holds one of them."""
    spelling: float
    """How much their letters look like a word's, per letter."""
    least_fluency: float
    context_gain: float
    """How much likelier they and the next token are for the tokens before them."""
    keyness: float
    """How much commoner they are in the corpus than in the language."""
    fluency: float
    """Of the whole text."""


class Comparison:
    """The typed query, against which each candidate is measured.

    A token's commonness is its log-probability by the general word lists, and its fluency that in the corpus
    after the tokens before it.
    """

    def __init__(
        self,
        corpus: Corpus,
        lattice: Lattice,
        typed: Path,
        check: HitCheck,
        hidden: Sequence[range],
        forest: Trees,
    ) -> None:
        """`hidden` holds the n-grams of typed tokens that the caller cannot see."""
        self._corpus, self._languages, self._lattice = corpus, corpus.languages, lattice
        self._forest = forest
        self._check, self._hidden, tokens, facts = check, hidden, lattice.tokens, corpus.facts
        self._pieces = [
            Piece(arc.entry, t.text, t.script, False) for arc, t in zip(typed, tokens, strict=True)
        ]
        self._general, self.words = self._languages.cut(tokens, touching(tokens))
        self._typed: dict[tuple[tuple[int, ...], tuple[range, ...]], tuple[_Side, dict[str, float]]] = {}
        self._measures = {
            "bias": 1.0,
            "letters": lattice.letters,
            "typed_is_one_word": len(self.words) == 1,
            "typed_general_fluency": self._general / len(tokens),
            "index_size": math.log(max(facts.tokens, _SMALL_INDEX)),
            "document_length": math.log(facts.tokens / facts.documents) * (facts.tokens > _SMALL_INDEX),
            "stems": facts.analysis.stems,
        }

    def features(self, candidate: Candidate, hidden: tuple[range, ...] = ()) -> Features:
        """`hidden` supposes more typed n-grams to be hidden."""
        pieces, slips, tokens = candidate.pieces, candidate.slips, self._lattice.tokens
        touched = tuple(
            [i for i, t in enumerate(tokens) if any(arc.start < t.end and t.start < arc.end for arc in slips)]
        )
        if (touched, hidden) not in self._typed:
            self._typed[touched, hidden] = self._measure_typed(touched, hidden)
        old, of_typed = self._typed[touched, hidden]
        changed = [k for k, piece in enumerate(pieces) if piece.changed]
        new = self._side(pieces, changed, candidate.word_ranges, candidate.unseen)
        measures = self._measures | of_typed | self._of_slips(candidate, old.text, new.text)
        measures |= self._of_evidence(candidate, changed) | {
            "commonness_gain": max(min(new.commonness - old.commonness, 10), -10),
            "word_commonness_gain": new.word_commonness - old.word_commonness,
            "general_gain": candidate.general - self._general,
            "general_fluency": candidate.general / len(pieces) - _TYPICAL,
            "fewer_words": max(min(len(self.words) - len(candidate.word_ranges), 2), -2),
            "spelling_gain": new.spelling - old.spelling,
            "meant_commonness": new.commonness / len(changed),
            "meant_word_commonness": new.word_commonness,
            "meant_is_common": all(len(w) > 1 and self._languages.is_common(w) for w in candidate.words),
            "meant_is_latin": all(pieces[k].script.is_spaced for k in changed),
            "meant_length": max(map(len, candidate.words)),
            "fluency": new.fluency / len(pieces),
            "fluency_gain": new.fluency - old.fluency,
            "meant_least_fluency": new.least_fluency,
            "meant_context_gain": new.context_gain,
            "context_gain": new.context_gain - old.context_gain,
            "least_fluency_gain": new.least_fluency - old.least_fluency,
            "meant_fluency": new.fluency,
            "meant_keyness": new.keyness,
        }
        return scored(
            measures, self._check.scorers(bool(measures["is_han"]), candidate.evidence), self._forest
        )

    def _measure_typed(
        self, touched: tuple[int, ...], hidden: tuple[range, ...]
    ) -> tuple[_Side, dict[str, float]]:
        pieces = [
            p._replace(token=UNKNOWN) if range(i, i + 1) in hidden else p for i, p in enumerate(self._pieces)
        ]
        side = self._side(pieces, touched, self.words, [*self._hidden, *hidden])
        unknown = (
            self._commonness(pieces[i]) <= UNLISTED and not self._corpus.holds(pieces[i].token)
            for i in touched
        )
        return side, {
            "typed_length": len(side.text),
            "typed_commonness": side.commonness / len(touched) if touched else _TYPICAL,
            "typed_word_commonness": side.word_commonness,
            "typed_is_unknown": any(unknown),
            "typed_spelling": side.spelling,
            "typed_inside_words": all(
                len(word) > 1 for word in self.words if any(i in word for i in touched)
            ),
            "typed_by_sound": self._languages.share_by_sound(side.text),
            "typed_fluency": side.fluency / len(pieces),
            "typed_least_fluency": side.least_fluency,
            "typed_context_gain": side.context_gain,
            "typed_keyness": side.keyness,
            "tokens_kept": math.log1p(len(pieces) - len(touched)),
            "letters_kept": self._lattice.letters - len(side.text),
        }

    def _of_slips(self, candidate: Candidate, typed: str, meant: str) -> dict[str, float]:
        lattice, slips, main = self._lattice, candidate.slips, candidate.main_slip
        old = lattice.text[main.start : main.end]
        script = next(
            (token for token in lattice.tokens if token.end > main.start), lattice.tokens[-1]
        ).script
        distance = OSA.distance(self._languages.spelling_key(typed), self._languages.spelling_key(meant))
        pairs = (
            [] if script.is_word else [pair for pair in zip(typed, meant, strict=False) if pair[0] != pair[1]]
        )
        likenesses = [max([each.likeness(*pair) for each in self._languages.all]) for pair in pairs]
        measures = {
            "cost": candidate.cost / 10,
            "dearest_slip": max([arc.cost for arc in slips]),
            "cost_per_letter": candidate.cost / lattice.letters,
            "slips": sum([arc.fit == Fit.SLIP and arc.cost > 0 for arc in slips]),
            "exact": all(arc.fit == Fit.EXACT for arc in slips),
            "distance": distance,
            "distance_per_letter": distance / max(len(typed), len(meant)),
            "sound_distance": self._languages.sound_distance(typed, meant),
            "likeness": min(likenesses) if len(typed) == len(meant) and likenesses else 0,
            "same_letters": typed == meant,
            "other_first_letter": typed[:1] != meant[0],
            "other_last_letter": typed[-1:] != meant[-1],
            "drops_an_end": typed != meant and (typed.startswith(meant) or typed.endswith(meant)),
            "unfinished": bool(typed) and meant.startswith(typed),
            "length_gain": len(meant) - len(typed),
            "is_han": script is Script.HAN and main.kind not in _NOT_A_CHARACTER_SLIP,
            "is_kana": script in (Script.HIRAGANA, Script.KATAKANA),
            "is_code": lattice.protection(main.start, main.end) > 0,
            "has_inner_capital": old[1:] != old[1:].lower() and not old.isupper(),
            "at_start": main.start == lattice.tokens[0].start,
            "at_end": main.end == lattice.tokens[-1].end,
        }
        for arc in slips:
            measures[KINDS[arc.kind]] = measures.get(KINDS[arc.kind], 0) + 1
        return measures

    def _of_evidence(self, candidate: Candidate, changed: list[int]) -> dict[str, float]:
        support, length, edges, gaps, _ = candidate.evidence
        apart = [gap in (Gap.FIELD_START, Gap.APART) for gap in gaps]
        around = {k for k in (changed[0], changed[-1] + 1) if 0 < k < len(gaps)}
        return {
            "support": support,
            "run": len(run_around(changed[0], gaps)),
            "words_apart": sum(apart[1:]),
            "neighbours": sum([-1 if apart[k] else 1 for k in around]),
            "in_a_row": edges is not None,
            "is_clause": edges in (Gap.SPACE, Gap.FIELD_START),
            "is_field": edges == Gap.FIELD_START,
            "coverage": min(max(len(gaps) / length, 0.1), 1),
        }

    def _side(
        self, pieces: list[Piece], chosen: Sequence[int], words: list[range], hidden: Sequence[range] = ()
    ) -> _Side:
        text = "".join([pieces[i].text for i in chosen]).lower()
        commonness = sum([self._commonness(pieces[i]) for i in chosen])
        near = {*chosen, *(i + 1 for i in chosen)} - {len(pieces)}
        fluencies = self._fluencies(pieces, hidden)
        alone = {i: self._known(pieces[i], self._corpus.log_probability(pieces[i].token)) for i in near}
        own = [pieces[word.start : word.stop] for word in words if any(i in word for i in chosen)]
        spelt = [pieces[i].text for i in chosen if pieces[i].script.is_word]
        spelling = sum([spelling_log_probability(word, self._languages) for word in spelt])
        return _Side(
            text,
            commonness,
            min([self._languages.cut(word, [True] * len(word))[0] for word in own], default=_TYPICAL),
            spelling / sum([len(word) + 1 for word in spelt]) if spelt else 0,
            min([fluencies[i] for i in near], default=_TYPICAL),
            sum([fluencies[i] - alone[i] for i in near]),
            (sum([alone[i] for i in chosen]) - commonness) / max(len(chosen), 1),
            sum(fluencies),
        )

    def _commonness(self, piece: Piece) -> float:
        return self._languages.log_probability(piece.text.lower(), piece.script)

    def _fluencies(self, pieces: list[Piece], hidden: Sequence[range] = ()) -> list[float]:
        each = self._corpus.log_probabilities([piece.token for piece in pieces], hidden)
        return [*map(self._known, pieces, each, strict=True)]

    def _known(self, piece: Piece, in_corpus: float) -> float:
        """The corpus leaves an unknown token's log-probability to the word lists."""
        return (
            self._corpus.log_share_of_unknown() + self._commonness(piece)
            if piece.token == UNKNOWN
            else in_corpus
        )
