"""What the ranker knows of a candidate: how likely the slip is, and how it compares with the typed query."""

import math
from typing import NamedTuple

import numpy as np

from sidecar.corpus.documents import FIELD_START, SPACED
from sidecar.corpus.ngrams import PRIOR_TOKENS, UNKNOWN, log_probabilities
from sidecar.corpus.reading import OTHER_READING
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.candidate import Candidate, Piece, read_words
from sidecar.correct.kinds import Kind
from sidecar.correct.lattice import Path
from sidecar.correct.propose_japanese import READING_COST
from sidecar.text import general, japanese
from sidecar.text.tokens import Script, Token

_RESPELT = (Kind.WIDTH, Kind.SCRIPT, Kind.WORD_ORDER)
_FAMILY_OF_KIND = {
    Kind.PINYIN: "pinyin",
    Kind.INITIALS: "pinyin",
    Kind.READING: "reading",
    Kind.INPUT_MODE: "reading",
    Kind.CONVERSION: "kanji",
}
_FAMILY_OF_SCRIPT: dict[int, str] = {Script.HAN: "han", Script.LATIN: "latin"}
_KIND_NAMES = [kind.name.lower() for kind in Kind]
_TYPICAL = -10.0
"""A token's log-probability, around which the measures are centred."""
_COMMON_WORD = -16.0


class Features(NamedTuple):
    tables: tuple[str, ...]
    """Those of weights.toml that apply."""
    measures: dict[str, float]


class Comparison:
    """The typed query, against which each candidate is measured."""

    def __init__(self, snapshot: Snapshot, tokens: list[Token], typed: Path) -> None:
        self._snapshot, self._tokens = snapshot, tokens
        pieces = [
            Piece(arc.entry, token.text, token.script, False)
            for arc, token in zip(typed, tokens, strict=True)
        ]
        glued = [i > 0 and tokens[i - 1].end == token.start for i, token in enumerate(tokens)]
        self._general, self._words = read_words(pieces, glued, snapshot.facts.languages)
        self._commonness = [self._common(piece) for piece in pieces]
        self._corpus = sum(self._in_corpus(pieces))
        self._length = sum(len(token.text) for token in tokens)
        self._size = min(snapshot.facts.tokens, 3_000_000) / 5000  # no larger index was fitted on

    def features(self, candidate: Candidate) -> Features:
        pieces, evidence, tokens = candidate.pieces, candidate.evidence, self._tokens
        edits = [arc for arc in candidate.path if arc.kind != Kind.KEEP]
        touched = sorted(
            {i for arc in edits for i, t in enumerate(tokens) if arc.start < t.end and t.start < arc.end}
        )
        typed = "".join([tokens[i].text for i in touched]).lower()
        commonness = [self._commonness[i] for i in touched] or [_TYPICAL]
        changed = [k for k, piece in enumerate(pieces) if piece.changed]
        sides = {side for k in changed for side in (k, k + 1) if 0 < side < len(pieces)}
        linked = sum([evidence.links[k] <= SPACED for k in sides])
        each, cost = self._in_corpus(pieces), sum([arc.cost for arc in edits]) / 10
        measures = {
            "bias": 1.0,
            # The slip
            "cost": cost,
            "cost_per_letter": cost / self._length,
            "cost_per_changed_letter": cost / max(len(typed), 1),
            "edits": len(candidate.edits),
            # The typed text
            "length": math.log(self._length),
            "kept": math.log1p(len(tokens) - len(touched)),
            "typed_commonness": sum(commonness) / len(commonness) - _TYPICAL,
            "typed_is_listed": sum([value > general.UNLISTED for value in commonness]) / len(commonness),
            "typed_is_common": max(max(commonness) - _COMMON_WORD, 0),
            "typed_by_sound": japanese.share_by_sound(typed),
            # The candidate as language
            "corpus_gain": sum(each) - self._corpus,
            "general_gain": candidate.general - self._general,
            "fewer_words": max(min(len(self._words) - candidate.word_count, 2), -2),
            "general_gain_c": max(min(candidate.general - self._general, 6), -6),
            "corpus_gain_c": max(min(sum(each) - self._corpus, 12), -12),
            "in_a_row": evidence.edges >= 0,
            "support": math.log(evidence.support),
            "exact": max(arc.cost for arc in edits) <= 20,
            "fluency": sum(each) / len(each) - _TYPICAL,
            "general_fluency": candidate.general / len(each) - _TYPICAL,
            "meant_fluency": sum([each[k] for k in changed]) / len(changed) - _TYPICAL,
            "meant_commonness": sum([self._common(pieces[k]) for k in changed]) / len(changed) - _TYPICAL,
            "meant_length": math.log(max(map(len, candidate.words))),
            "meant_is_latin": all([pieces[k].script == Script.LATIN for k in changed]),  # noqa: C419
            # The document that bears it out
            "linked": linked,
            "unlinked": len(sides) - linked,
            "apart": sum([link > SPACED for link in evidence.links[1:]]),
            "is_clause": evidence.edges >= SPACED,
            "is_field": evidence.edges == FIELD_START,
            "coverage": math.log(min(max(len(pieces) / evidence.length, 0.1), 1)),
            # A near match is seldom chance in a small index. In a large one, finding nothing says more.
            "small_index": 1 / (1 + self._size),
            "index_size": math.log1p(self._size),
        }
        for arc in edits:
            measures[_KIND_NAMES[arc.kind]] = measures.get(_KIND_NAMES[arc.kind], 0) + 1
        family = self._family(candidate, edits)
        if family == "reading":
            meant = "".join([edit.replacement for edit in candidate.edits])
            measures["same_sounds"] = japanese.sounds(typed) == japanese.sounds(japanese.spoken(meant))
        return Features(("all", family), measures)

    def _family(self, candidate: Candidate, edits: Path) -> str:
        if all(arc.kind in _RESPELT for arc in edits):
            return "respelt"
        main = candidate.main_arc
        if main.kind == Kind.READING and main.cost > READING_COST + OTHER_READING:
            return "near_reading"
        script = next(token.script for token in self._tokens if token.end > main.start)
        return _FAMILY_OF_KIND.get(Kind(main.kind)) or _FAMILY_OF_SCRIPT.get(script, "kana")

    def _common(self, piece: Piece) -> float:
        return general.token_log_probability(piece.text.lower(), piece.script, self._snapshot.facts.languages)

    def _in_corpus(self, pieces: list[Piece]) -> list[float]:
        snapshot, tokens = self._snapshot, [piece.token for piece in pieces]
        each: list[float] = log_probabilities(snapshot.ngrams, np.array(tokens, np.int32)).tolist()
        if UNKNOWN in tokens:
            share = math.log(PRIOR_TOKENS / (PRIOR_TOKENS + snapshot.facts.tokens))
            each = [
                share + self._common(p) if p.token == UNKNOWN else value
                for p, value in zip(pieces, each, strict=True)
            ]
        return each
