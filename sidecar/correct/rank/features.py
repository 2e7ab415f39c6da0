"""What the ranker knows of a candidate: how likely the slip is, and how it compares with the typed query."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sidecar.corpus.corpus import UNKNOWN, Corpus, Gap
from sidecar.correct.candidate import Candidate
from sidecar.correct.hit_check import HitCheck
from sidecar.correct.propose.lattice import Lattice, Path
from sidecar.correct.rank.letters import spelling_log_probability
from sidecar.correct.render import Piece
from sidecar.languages.language import UNLISTED
from sidecar.languages.slips import Fit, Kind
from sidecar.text.scripts import Script
from sidecar.text.tokens import touching

_RESPELT = (Kind.WIDTH, Kind.SCRIPT, Kind.WORD_ORDER)
_TABLES_OF_KIND: dict[int, tuple[str, ...]] = {
    Kind.PINYIN: ("pinyin",),
    Kind.INITIALS: ("pinyin",),
    Kind.READING: ("reading",),
    Kind.INPUT_MODE: ("reading",),
    Kind.CONVERSION: ("characters", "conversion"),
}
_KIND_NAMES = [kind.name.lower() for kind in Kind]
_TYPICAL = -10.0
"""A token's log-probability, around which the measures are centred."""
_RARE_WORD = -16.0


class Features(NamedTuple):
    tables: tuple[str, ...]
    """Those of weights.toml that apply."""
    measures: dict[str, float]


class _Replaced(NamedTuple):
    """The typed tokens that a candidate changes."""

    text: str
    commonness: float
    fluency: float
    """Of the whole query."""
    measures: dict[str, float]


class Comparison:
    """The typed query, against which each candidate is measured.

    A token's commonness is its log-probability by the general word lists, and its fluency that in the corpus
    after the tokens before it.
    """

    def __init__(
        self, corpus: Corpus, lattice: Lattice, typed: Path, check: HitCheck, hidden: Sequence[range]
    ) -> None:
        """`hidden` holds the n-grams of typed tokens that the caller cannot see."""
        self._corpus, self._languages, self._lattice = corpus, corpus.languages, lattice
        self._check, self._hidden, tokens = check, hidden, lattice.tokens
        self._pieces = [
            Piece(arc.entry, t.text, t.script, False) for arc, t in zip(typed, tokens, strict=True)
        ]
        self._general, self.words = self._languages.cut(tokens, touching(tokens))
        self._fluencies = self._fluency(self._pieces, hidden)
        self._replaced: dict[tuple[tuple[int, ...], tuple[range, ...]], _Replaced] = {}

    def features(self, candidate: Candidate, hidden: tuple[range, ...] = ()) -> Features:
        """`hidden` supposes more typed n-grams to be hidden."""
        pieces, evidence, slips = candidate.pieces, candidate.evidence, candidate.slips
        tokens = enumerate(self._lattice.tokens)
        key = (
            tuple([i for i, t in tokens if any(arc.start < t.end and t.start < arc.end for arc in slips)]),
            hidden,
        )
        old = self._replaced.get(key) or self._replaced.setdefault(key, self._measure_typed(*key))
        new = [piece for piece in pieces if piece.changed]
        typed, meant = old.text, "".join([piece.text for piece in new]).lower()
        commonness = [self._commonness(piece) for piece in new]
        fluency, cost = sum(self._fluency(pieces)), candidate.cost / 10
        gain = fluency - old.fluency
        measures = old.measures | {
            # The slip
            "cost": cost,
            "cost_per_letter": cost / self._lattice.letters,
            "exact": all(arc.fit == Fit.EXACT for arc in slips),
            "same_letters": typed == meant,
            "same_letters_in_small_index": (typed == meant) * old.measures["small_index"],
            "other_first_letter": typed[:1] not in ("", meant[0]),
            "drops_an_end": typed != meant and (typed.startswith(meant) or typed.endswith(meant)),
            "unfinished": bool(typed) and meant.startswith(typed),
            # The candidate as language
            "fluency": fluency / len(pieces) - _TYPICAL,
            "fluency_gain": gain,
            "damped_fluency_gain": math.asinh(gain / 3),
            "commonness_gain": _clipped(sum(commonness) - old.commonness, 10),
            "general_fluency": candidate.general / len(pieces) - _TYPICAL,
            "fewer_words": _clipped(len(self.words) - candidate.word_count, 2),
            "meant_length": math.log(max(map(len, candidate.words))),
            "meant_is_listed": sum([value > UNLISTED for value in commonness]) / len(new),
            "meant_is_common": all(len(w) > 1 and self._languages.is_common(w) for w in candidate.words),
            "meant_is_latin": all(piece.script.is_spaced for piece in new),
            # The document that bears it out
            "words_apart": sum([gap in (Gap.FIELD_START, Gap.APART) for gap in evidence.gaps[1:]]),
            "is_clause": evidence.edges in (Gap.SPACE, Gap.FIELD_START),
            "is_field": evidence.edges == Gap.FIELD_START,
            "coverage": math.log(min(max(len(pieces) / evidence.length, 0.1), 1)),
        }
        for arc in slips:
            measures[_KIND_NAMES[arc.kind]] = measures.get(_KIND_NAMES[arc.kind], 0) + 1
        return Features(self._check.tables(self._tables(candidate), evidence), measures)

    def _measure_typed(self, touched: tuple[int, ...], hidden: tuple[range, ...]) -> _Replaced:
        typed, fluencies = self._pieces, self._fluencies
        if hidden:
            typed = [
                p._replace(token=UNKNOWN) if range(i, i + 1) in hidden else p for i, p in enumerate(typed)
            ]
            fluencies = self._fluency(typed, [*self._hidden, *hidden])
        pieces = [typed[i] for i in touched]
        text = "".join([piece.text for piece in pieces]).lower()
        commonness = [self._commonness(piece) for piece in pieces]
        mean = sum(commonness) / len(pieces) if pieces else _TYPICAL
        spelling = sum(spelling_log_probability(p.text, self._languages) for p in pieces if p.script.is_word)
        unknown = any(self._commonness(p) <= UNLISTED and not self._corpus.holds(p.token) for p in pieces)
        length, one_word = math.log(max(len(text), 1)), len(self.words) == 1
        size = min(self._corpus.facts.tokens, 3_000_000) / 5000  # no larger index was fitted on
        measures = {
            "bias": 1.0,
            "unknown_word_length": length * unknown,
            "odd_spelling": _clipped(-spelling / (len(text) + 1) - 2, 3) if spelling else 0,
            "typed_commonness": mean - _TYPICAL,
            "typed_is_one_word": one_word,
            "typed_is_one_common_word": one_word * max(self._general - _RARE_WORD, 0),
            "typed_inside_words": all(
                len(word) > 1 for word in self.words if any(i in word for i in touched)
            ),
            "typed_by_sound": self._languages.share_by_sound(text),
            "typed_fluency": sum(fluencies) / len(typed) - _TYPICAL,
            "typed_least_fluency": min([fluencies[i] for i in touched], default=_TYPICAL) - _TYPICAL,
            "tokens_kept": math.log1p(len(typed) - len(touched)),
            "rivals": math.log1p(max([self._lattice.rivals[i] for i in touched], default=0)),
            "nothing_kept": len(typed) == len(touched),
            # A near match is seldom chance in a small index. In a large one, finding nothing says more.
            "small_index": 1 / (1 + size),
            "index_size": math.log1p(size),
        }
        return _Replaced(text, sum(commonness), sum(fluencies), measures)

    def _tables(self, candidate: Candidate) -> tuple[str, ...]:
        main, tokens = candidate.main_slip, self._lattice.tokens
        if all(arc.kind in _RESPELT for arc in candidate.slips):
            return ("respelt",)
        if main.kind == Kind.READING and main.fit == Fit.SLIP:
            return ("near_reading",)
        script = next((token for token in tokens if token.end > main.start), tokens[-1]).script
        by_script = (
            ("characters", "han")
            if script is Script.HAN
            else ("words", "latin" if script.is_spaced else "kana")
        )
        return _TABLES_OF_KIND.get(main.kind, by_script)

    def _commonness(self, piece: Piece) -> float:
        return self._languages.log_probability(piece.text.lower(), piece.script)

    def _fluency(self, pieces: list[Piece], hidden: Sequence[range] = ()) -> list[float]:
        each = self._corpus.log_probabilities([piece.token for piece in pieces], hidden)
        return [
            self._corpus.log_share_of_unknown() + self._commonness(piece) if piece.token == UNKNOWN else value
            for piece, value in zip(pieces, each, strict=True)
        ]


def _clipped(value: float, limit: float) -> float:
    return limit if value > limit else -limit if value < -limit else value
