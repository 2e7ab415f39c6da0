"""What the ranker knows of a candidate: how likely the slip is, and how it compares with the typed query."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from sidecar.corpus.documents import FIELD_START, SPACED
from sidecar.corpus.letters import spelling_log_probability
from sidecar.corpus.ngrams import ORDER, PRIOR_TOKENS, UNKNOWN, log_probabilities
from sidecar.corpus.reading import OTHER_READING
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.candidate import Candidate, Piece, read_words
from sidecar.correct.kinds import Kind
from sidecar.correct.lattice import Lattice, Path
from sidecar.correct.propose_japanese import READING_COST
from sidecar.correct.suggestion import Matching
from sidecar.text import general, japanese
from sidecar.text.tokens import Script

_RESPELT = (Kind.WIDTH, Kind.SCRIPT, Kind.WORD_ORDER)
_TABLES_OF_KIND: dict[int, tuple[str, ...]] = {
    Kind.PINYIN: ("pinyin",),
    Kind.INITIALS: ("pinyin",),
    Kind.READING: ("reading",),
    Kind.INPUT_MODE: ("reading",),
    Kind.CONVERSION: ("characters", "conversion"),
}
_TABLES_OF_SCRIPT: dict[int, tuple[str, ...]] = {
    Script.HAN: ("characters", "han"),
    Script.HIRAGANA: ("words", "kana"),
    Script.KATAKANA: ("words", "kana"),
    Script.LATIN: ("words", "latin"),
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
        self,
        snapshot: Snapshot,
        lattice: Lattice,
        typed: Path,
        matching: Matching,
        hidden: Collection[range] = (),
    ) -> None:
        """`hidden` holds the stretches of typed tokens that the caller cannot see in a row."""
        tokens, self._rivals, self._hidden = lattice.tokens, lattice.rivals, hidden
        self._snapshot, self._tokens, self._matching = snapshot, tokens, matching
        self._languages = snapshot.facts.languages
        self._unseen = math.log(PRIOR_TOKENS / (PRIOR_TOKENS + snapshot.facts.tokens))
        self._pieces = [
            Piece(arc.entry, t.text, t.script, False) for arc, t in zip(typed, tokens, strict=True)
        ]
        glued = [i > 0 and tokens[i - 1].end == token.start for i, token in enumerate(tokens)]
        self._general, self.words = read_words(self._pieces, glued, self._languages)
        self._fluencies = self._fluency(self._pieces, hidden)
        self._length = sum([len(token.text) for token in tokens])
        self._replaced: dict[tuple[tuple[int, ...], tuple[range, ...]], _Replaced] = {}

    def touched(self, candidate: Candidate) -> tuple[int, ...]:
        """The typed tokens that it changes."""
        edits = [arc for arc in candidate.path if arc.kind != Kind.KEEP]
        return tuple(
            [
                i
                for i, t in enumerate(self._tokens)
                if any(arc.start < t.end and t.start < arc.end for arc in edits)
            ]
        )

    def features(self, candidate: Candidate, hidden: tuple[range, ...] = ()) -> Features:
        """`hidden` supposes more typed stretches to be hidden."""
        pieces, evidence = candidate.pieces, candidate.evidence
        edits = [arc for arc in candidate.path if arc.kind != Kind.KEEP]
        key = self.touched(candidate), hidden
        old = self._replaced.get(key) or self._replaced.setdefault(key, self._measure_typed(*key))
        new = [piece for piece in pieces if piece.changed]
        typed, meant = old.text, "".join([piece.text for piece in new]).lower()
        commonness = [self._commonness(piece) for piece in new]
        fluency, cost = sum(self._fluency(pieces)), sum([arc.cost for arc in edits]) / 10
        gain = fluency - old.fluency
        measures = old.measures | {
            # The slip
            "cost": cost,
            "cost_per_letter": cost / self._length,
            "exact": max([arc.cost for arc in edits]) <= READING_COST,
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
            "meant_is_listed": sum([value > general.UNLISTED for value in commonness]) / len(new),
            "meant_is_common": all(
                len(w) > 1 and general.is_common(w, self._languages) for w in candidate.words
            ),
            "meant_is_latin": {piece.script for piece in new} == {Script.LATIN},
            # The document that bears it out
            "words_apart": sum([link > SPACED for link in evidence.links[1:]]),
            "is_clause": evidence.edges >= SPACED,
            "is_field": evidence.edges == FIELD_START,
            "coverage": math.log(min(max(len(pieces) / evidence.length, 0.1), 1)),
        }
        for arc in edits:
            measures[_KIND_NAMES[arc.kind]] = measures.get(_KIND_NAMES[arc.kind], 0) + 1
        tables = self._tables(candidate, edits)
        if self._matching is Matching.NOTHING and ("han" in tables or not evidence.support):
            return Features(("unchecked",), measures)
        return Features(("all", *tables), measures)

    def _measure_typed(self, touched: tuple[int, ...], hidden: tuple[range, ...]) -> _Replaced:
        typed, fluencies = self._pieces, self._fluencies
        if hidden:
            typed = [
                p._replace(token=UNKNOWN) if range(i, i + 1) in hidden else p for i, p in enumerate(typed)
            ]
            fluencies = self._fluency(typed, [*self._hidden, *hidden])
        snapshot, pieces = self._snapshot, [typed[i] for i in touched]
        text = "".join([piece.text for piece in pieces]).lower()
        commonness = [self._commonness(piece) for piece in pieces]
        mean = sum(commonness) / len(pieces) if pieces else _TYPICAL
        spelling = sum(
            spelling_log_probability(snapshot.letters, japanese.spelling_key(piece.text))
            for piece in pieces
            if piece.script >= Script.KATAKANA
        )
        unknown = any(
            value <= general.UNLISTED and not snapshot.holds(piece.token)
            for piece, value in zip(pieces, commonness, strict=True)
        )
        length, one_word = math.log(max(len(text), 1)), len(self.words) == 1
        size = min(snapshot.facts.tokens, 3_000_000) / 5000  # no larger index was fitted on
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
            "typed_by_sound": japanese.share_by_sound(text),
            "typed_fluency": sum(fluencies) / len(self._tokens) - _TYPICAL,
            "typed_least_fluency": min([fluencies[i] for i in touched], default=_TYPICAL) - _TYPICAL,
            "tokens_kept": math.log1p(len(self._tokens) - len(touched)),
            "rivals": math.log1p(max([self._rivals[i] for i in touched], default=0)),
            "nothing_kept": len(self._tokens) == len(touched),
            # A near match is seldom chance in a small index. In a large one, finding nothing says more.
            "small_index": 1 / (1 + size),
            "index_size": math.log1p(size),
        }
        return _Replaced(text, sum(commonness), sum(fluencies), measures)

    def _tables(self, candidate: Candidate, edits: Path) -> tuple[str, ...]:
        if all(arc.kind in _RESPELT for arc in edits):
            return ("respelt",)
        main = candidate.main_arc
        if main.kind == Kind.READING and main.cost > READING_COST + OTHER_READING:
            return ("near_reading",)
        token = next((token for token in self._tokens if token.end > main.start), self._tokens[-1])
        return _TABLES_OF_KIND.get(main.kind) or _TABLES_OF_SCRIPT[token.script]

    def _commonness(self, piece: Piece) -> float:
        return general.token_log_probability(piece.text.lower(), piece.script, self._languages)

    def _fluency(self, pieces: list[Piece], hidden: Collection[range] = ()) -> list[float]:
        tokens, orders = [piece.token for piece in pieces], np.full(len(pieces), ORDER, np.int32)
        for stretch in hidden:
            orders[stretch[-1]] = min(orders[stretch[-1]], max(len(stretch) - 1, 1))
        each: list[float] = log_probabilities(
            self._snapshot.ngrams, np.array(tokens, np.int32), orders
        ).tolist()
        if UNKNOWN in tokens:
            return [
                self._unseen + self._commonness(p) if p.token == UNKNOWN else v
                for p, v in zip(pieces, each, strict=True)
            ]
        return each


def _clipped(value: float, limit: float) -> float:
    return limit if value > limit else -limit if value < -limit else value
