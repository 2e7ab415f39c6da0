"""One linear scorer for all languages. A candidate's logit is its log-odds against the query as typed."""

import math
import tomllib
from collections import defaultdict
from functools import cache
from importlib.resources import files

import numpy as np

from sidecar.corpus.documents import FIELD_START, GLUED, SPACED
from sidecar.corpus.ngrams import PRIOR_TOKENS, UNKNOWN, log_probabilities
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.candidate import Candidate, Piece, read_words
from sidecar.correct.kinds import Kind
from sidecar.correct.lattice import Arc, Path
from sidecar.text import general
from sidecar.text.tokens import Script, Token

Features = dict[str, float]

_RESPELT = (Kind.WIDTH, Kind.SCRIPT, Kind.WORD_ORDER)
_CONVERTED = (Kind.READING, Kind.PINYIN, Kind.INITIALS, Kind.INPUT_MODE)


@cache
def weights() -> dict[str, float]:
    return tomllib.loads(files("sidecar.correct").joinpath("weights.toml").read_text(encoding="utf-8"))


def logit(features: Features) -> float:
    fitted = weights()
    return sum([fitted.get(name, 0.0) * value for name, value in features.items()])


def main_arc(path: Path) -> Arc:
    """The edit that says most about a path: a conversion if it has one, else its least likely slip."""
    return max(path, key=lambda arc: (arc.kind in _CONVERTED, arc.cost))


class Comparison:
    """The typed query, against which candidates are measured."""

    def __init__(self, snapshot: Snapshot, tokens: list[Token], typed: Path) -> None:
        self._snapshot, self._tokens = snapshot, tokens
        languages = snapshot.facts.languages
        self._pieces = [
            Piece(arc.entry, token.text, token.script, False)
            for arc, token in zip(typed, tokens, strict=True)
        ]
        glued = [i > 0 and tokens[i - 1].end == token.start for i, token in enumerate(tokens)]
        self._general, words = read_words(self._pieces, glued, languages)
        self._word_length = [len(word) for word in words for _ in word]
        self._commonness = [
            general.token_log_probability(token.text.lower(), token.script, languages) for token in tokens
        ]
        self._each = self._in_corpus(self._pieces)

    def _in_corpus(self, pieces: list[Piece]) -> list[float]:
        snapshot = self._snapshot
        each: list[float] = log_probabilities(
            snapshot.ngrams, np.array([piece.token for piece in pieces], np.int32)
        ).tolist()
        for i, piece in enumerate(pieces):
            if piece.token == UNKNOWN:
                share = math.log(PRIOR_TOKENS / (PRIOR_TOKENS + snapshot.facts.tokens))
                each[i] = share + general.token_log_probability(
                    piece.text.lower(), piece.script, snapshot.facts.languages
                )
        return each

    def features(self, candidate: Candidate) -> Features:
        pieces, evidence, tokens = candidate.pieces, candidate.evidence, self._tokens
        edits = [arc for arc in candidate.path if arc.kind != Kind.KEEP]
        main = main_arc(edits)
        touched = [
            i for i, t in enumerate(tokens) if any(arc.start < t.end and t.start < arc.end for arc in edits)
        ]
        script = next((token.script for token in tokens if token.end > main.start), tokens[-1].script)
        if all(arc.kind in _RESPELT for arc in edits):
            family = "respelt"
        elif main.kind in _CONVERTED:
            family = "converted"
        else:
            family = "han" if script == Script.HAN else "latin" if script == Script.LATIN else "kana"
        changed = [k for k, piece in enumerate(pieces) if piece.changed]
        sides = {side for k in changed for side in (k, k + 1) if 0 < side < len(pieces)}
        each = self._in_corpus(pieces)
        f: Features = defaultdict(float)
        for arc in edits:
            f[Kind(arc.kind).name.lower()] += 1
        own = {
            "bias": 1.0,
            "cost": sum(arc.cost for arc in edits) / 10,
            "corpus_gain": sum(each) - sum(self._each),
            "general_gain": candidate.general - self._general,
            "corpus_gain_c": max(min(sum(each) - sum(self._each), 10), -10),
            "general_gain_c": max(min(candidate.general - self._general, 5), -5),
            "in_a_row": float(evidence.edges >= GLUED),
            "clause": float(evidence.edges >= SPACED),
            "whole": float(evidence.edges == FIELD_START),
            "support": math.log(evidence.support),
            "coverage": math.log(min(len(pieces) / evidence.length, 1)),
            "unlinked": sum(evidence.links[k] > SPACED for k in sides),
            "linked": sum(evidence.links[k] <= SPACED for k in sides),
            "apart": sum(link > SPACED for link in evidence.links[1:]),
            "length": math.log(sum(len(token.text) for token in tokens)),
            "kept": math.log1p(len(tokens) - len(touched)),
            "typed_length": math.log1p(sum(len(tokens[i].text) for i in touched)),
            "typed_common": sum(self._commonness[i] + 10 for i in touched) / max(len(touched), 1),
            "typed_listed": sum(self._commonness[i] > general.UNLISTED for i in touched)
            / max(len(touched), 1),
            "typed_real": max([max(self._commonness[i] + 16, 0) for i in touched], default=0),
            "typed_in_word": sum(self._word_length[i] > 1 for i in touched),
            "typed_unknown": sum(self._pieces[i].token == UNKNOWN for i in touched) / max(len(touched), 1),
            "typed_context": sum(self._each[i] + 10 for i in touched) / max(len(touched), 1),
            "meant_context": sum(each[k] for k in changed) / max(len(changed), 1),
            "natural": sum(each) / len(each),
            "natural_general": candidate.general / len(each),
            "edits": len(candidate.edits),
            "arcs": len(edits),
            "at_start": float(edits[0].start == tokens[0].start),
            "at_end": float(edits[-1].end == tokens[-1].end),
            "small": 1 / (1 + self._snapshot.facts.tokens / 5000),
            "size": math.log1p(self._snapshot.facts.tokens / 5000),
            "word_length": math.log(max(map(len, candidate.words), default=1)),
            "cost_share": sum(arc.cost for arc in edits) / 10 / sum(len(token.text) for token in tokens),
        }
        for name, value in own.items():
            f[name] = f[f"{family}_{name}"] = value
        return f
