"""A path made into text: its edits, spelt as the documents spell them, and the words that they touch."""

from dataclasses import dataclass
from typing import NamedTuple

import regex

from sidecar.corpus.documents import GLUED
from sidecar.corpus.snapshot import Snapshot
from sidecar.correct.evidence import NO_EDGE, Evidence, evidence_for, no_evidence
from sidecar.correct.kinds import Kind
from sidecar.correct.lattice import Arc, Path
from sidecar.correct.quantities import changes_quantity
from sidecar.correct.suggestion import Edit, Matching, apply_edits
from sidecar.correct.visibility import Premise, Visibility
from sidecar.text import english, general
from sidecar.text.tokens import Script, script_of

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}]+")
_OPENING, _CLOSING = regex.compile(r"\W+"), regex.compile(r"\W+$")
_BY_SOUND = (Kind.PINYIN, Kind.INITIALS, Kind.READING)


class Piece(NamedTuple):
    """One token of a candidate."""

    token: int
    text: str
    script: int
    changed: bool
    """It is new, or a neighbour of what was taken out."""


@dataclass(frozen=True, slots=True)
class Candidate:
    path: Path
    pieces: list[Piece]
    evidence: Evidence
    text: str
    edits: tuple[Edit, ...]
    words: tuple[str, ...]
    premises: tuple[Premise, ...]
    general: float
    """Its log-probability by the general word lists."""
    word_count: int
    answer: str
    """The same for candidates that differ only in case, spacing or, where the index stems, stem."""
    is_plain_form: bool
    """The index stems, and the changed words are common ones, and not misspellings with the same stem."""

    @property
    def main_arc(self) -> Arc:
        """The edit that says most of it: one typed by sound if there is one, else the least likely slip."""
        return max(self.path, key=lambda arc: (arc.kind in _BY_SOUND, arc.cost))

    @property
    def cost(self) -> int:
        return sum([arc.cost for arc in self.path])

    @property
    def reason(self) -> str:
        return Kind(self.main_arc.kind).name.lower()


def make_candidate(
    snapshot: Snapshot, typed: str, path: Path, matching: Matching, visibility: Visibility
) -> Candidate | None:
    """None if it changes nothing or a quantity, or if no document that the caller can see matches it."""
    by_arc = [[arc.entry] if arc.kind == Kind.KEEP else snapshot.tokens_of(arc.entry) for arc in path]
    evidence = evidence_for(snapshot.documents, [token for tokens in by_arc for token in tokens])
    in_a_row = evidence.support and evidence.edges != NO_EDGE
    if matching is Matching.NOTHING and not in_a_row:
        evidence = no_evidence(len(evidence.links))
    elif not (in_a_row if matching is Matching.PHRASE else evidence.support):
        return None
    pieces: list[Piece] = []
    glued: list[bool] = []  # by piece, whether it follows the one before with nothing between
    edits: list[Edit] = []
    phrases: dict[range, str] = {}  # by its pieces
    for i, (arc, tokens) in enumerate(zip(path, by_arc, strict=True)):
        old, before, k = typed[arc.start : arc.end], path[max(i - 1, 0)], len(pieces)
        touches = i > 0 and before.end == arc.start
        if arc.kind == Kind.KEEP or not tokens:
            if not tokens and pieces:
                pieces[-1] = pieces[-1]._replace(changed=True)
            if tokens:
                pieces.append(Piece(arc.entry, old, script_of(old), i > 0 and not by_arc[i - 1]))
                glued.append(touches)
            new = old if tokens else ""
        elif len(tokens) == 1 and arc.entry == tokens[0]:
            if arc.kind == Kind.WIDTH:
                new = _in_width_of(old, snapshot.spellings.at(arc.entry))
            else:
                new = _in_case_of(old, snapshot.spellings.at(arc.entry))
            pieces.append(Piece(arc.entry, new, script_of(new), True))
            glued.append(touches)
        else:
            phrases[range(k, k + len(tokens))] = new = snapshot.spellings.at(arc.entry)
            new = _between(typed[: arc.start], new, typed[arc.end :])
            texts = [snapshot.spellings.at(token) for token in tokens]
            pieces += [
                Piece(token, text, script_of(text), True) for token, text in zip(tokens, texts, strict=True)
            ]
            glued += [touches, *(link == GLUED for link in evidence.links[k + 1 : len(pieces)])]
        start, joined = arc.start, 0 < k < len(pieces) and evidence.links[k] == GLUED
        if 0 < k < len(pieces) and touches and pieces[k - 1].script == pieces[k].script >= Script.KATAKANA:
            new, glued[k] = " " + new, False  # they would run into one token
        elif joined and arc.kind in _BY_SOUND and before.kind in _BY_SOUND:
            start, glued[k] = before.end, True  # dian re shui hu → 电热水壶
        if typed[start : arc.end] != new:
            if edits and edits[-1].end == start:
                earlier = edits.pop()
                start, new = earlier.start, earlier.replacement + new
            edits.append(Edit(start, arc.end, new))
    edits = [edit for edit in edits if edit.replacement != typed[edit.start : edit.end]]
    text = apply_edits(typed, edits)
    if not edits or changes_quantity(typed, edits, snapshot.facts.languages):
        return None
    probability, words = read_words(pieces, glued, snapshot.facts.languages)
    loose = [word for word in words if not any(word[0] in each and word[-1] in each for each in phrases)]
    if (changed := _changed_words(pieces, glued, loose, evidence.links)) is None:
        return None
    same = english.stem if snapshot.facts.analysis.stems else str
    answer = "".join([same(piece.text.lower()) for piece in pieces])
    proven = _longest([*changed, *phrases.values()])
    part = text[path[0].start : len(text) - len(typed) + path[-1].end]
    # Where the index stems, the document that matches may have another form of the word.
    elsewhere = [
        piece.text
        for piece, form in zip(pieces, evidence.forms, strict=True)
        if form not in (piece.token, -1)
    ]
    elsewhere += [
        word for word in proven if snapshot.facts.analysis.stems and visibility.hides(Premise(part, word))
    ]
    premises = [Premise(part, "" if word in elsewhere else word) for word in proven or [""]]
    premises += [Premise(word, word, in_a_row=True) for word in proven if word in elsewhere]
    if any(map(visibility.hides, premises)):
        return None
    return Candidate(
        path,
        pieces,
        evidence,
        text,
        tuple(edits),
        proven,
        tuple(dict.fromkeys(premises)),
        probability,
        len(words),
        answer,
        snapshot.facts.analysis.stems
        and all(general.is_common(word, snapshot.facts.languages) for word in proven),
    )


def read_words(
    pieces: list[Piece], glued: list[bool], languages: tuple[str, ...]
) -> tuple[float, list[range]]:
    """The pieces' log-probability by the general word lists, and the pieces of each word."""
    total, words, start = 0.0, [], 0
    for end in range(1, len(pieces) + 1):
        unspaced = pieces[start].script <= Script.HIRAGANA
        if unspaced and end < len(pieces) and glued[end] and pieces[end].script <= Script.HIRAGANA:
            continue
        if unspaced:
            run = "".join([piece.text[0] for piece in pieces[start:end]])
            probability, ends = max(
                general.segment(run, each) for each in [e for e in languages if e in ("zh", "ja")] or ["zh"]
            )
            words += [range(start + a, start + b) for a, b in zip((0, *ends), ends, strict=False)]
        else:
            probability = general.token_log_probability(
                pieces[start].text.lower(), pieces[start].script, languages
            )
            words.append(range(start, end))
        total, start = total + probability, end
    return total, words


def _changed_words(
    pieces: list[Piece], glued: list[bool], words: list[range], links: list[int]
) -> list[str] | None:
    """The words that hold the edits. None if the document has one's characters, but not the word."""
    found = []
    for word in words:
        if not any(pieces[k].changed for k in word):
            continue
        start, end = word.start, word.stop
        if any(links[k] != GLUED for k in word[1:]):
            return None
        if len(word) == 1 and pieces[start].script <= Script.HIRAGANA:
            # A lone character is part of a name that the lists lack, and hides nothing by itself: 林晓舟.
            while start > max(word.start - 2, 0) and glued[start] and links[start] == GLUED:
                start -= 1
            while end < min(word.stop + 2, len(pieces)) and glued[end] and links[end] == GLUED:
                end += 1
        found.append("".join(piece.text for piece in pieces[start:end]))
    return found


def _longest(words: list[str]) -> tuple[str, ...]:
    """Each word costs a check. A text with 林晓舟 holds 晓舟, but one with `sheets` may lack `sheet`."""
    return tuple(
        word
        for word in dict.fromkeys(words)
        if not (_UNSPACED.fullmatch(word) and any(word != other and word in other for other in words))
    )


def _between(before: str, title: str, after: str) -> str:
    """Without the brackets and the like at its ends that were typed already: 「まきばのこうし」."""
    opening, closing = _OPENING.match(title), _CLOSING.search(title)
    start = opening.end() if opening and _OPENING.match(before.rstrip()[-1:]) else 0
    end = closing.start() if closing and _OPENING.match(after.lstrip()[:1]) else len(title)
    return title[start:end]


def _in_case_of(typed: str, spelling: str) -> str:
    """An ordinary word takes the case it was typed in. `iPhone` and `USB` keep the documents'."""
    if typed.isupper() and len(typed) > 1:
        return spelling.upper() if len(spelling.upper()) == len(spelling) else spelling
    if spelling[1:] != spelling[1:].lower() or typed.upper() == typed.lower():
        return spelling
    return spelling.capitalize() if typed[0].isupper() else spelling.lower()


def _in_width_of(typed: str, spelling: str) -> str:
    """Only the width changes: each letter keeps its case."""
    if len(typed) != len(spelling):
        return spelling
    return "".join(
        new.upper() if old.isupper() else new.lower() for old, new in zip(typed, spelling, strict=True)
    )
