"""A path made into text: spelt as the documents spell it, in the case that was typed."""

from typing import NamedTuple

import regex

from sidecar.corpus.corpus import NOTHING, Corpus, Gap
from sidecar.correct.propose.lattice import Arc, Path
from sidecar.correct.suggestion import Edit
from sidecar.languages.slips import BY_SOUND, Kind
from sidecar.text.scripts import Script
from sidecar.text.tokens import script_of

_OPENING, _CLOSING = regex.compile(r"\W+"), regex.compile(r"\W+$")


class Piece(NamedTuple):
    """One token of a candidate."""

    token: int
    text: str
    script: Script
    changed: bool
    """It is new, or a neighbour of what was taken out."""


class Rendering(NamedTuple):
    edits: tuple[Edit, ...]
    pieces: list[Piece]
    touching: list[bool]
    """By piece, whether it follows the one before with nothing between."""
    phrases: dict[range, str]
    """The entries of several tokens, by their pieces."""


def render(corpus: Corpus, typed: str, path: Path, gaps: list[int]) -> Rendering:
    """`gaps` are those between the path's tokens in a document."""
    pieces: list[Piece] = []
    touching: list[bool] = []
    edits, phrases = [], {}
    for before, arc in zip([None, *path], path, strict=False):
        k, start, touches = len(pieces), arc.start, before is not None and before.end == arc.start
        new, own = _spell(corpus, typed, arc)
        if arc.entry == NOTHING and pieces:
            start = (
                before.end if before and pieces[-1].script.is_spaced else start
            )  # with the space before it
            pieces[-1] = pieces[-1]._replace(changed=True)
        elif own and before and before.entry == NOTHING:
            own[0] = own[0]._replace(changed=True)
            start = start if pieces else before.end
        if own and (len(own) > 1 or own[0].token != arc.entry):
            phrases[range(k, k + len(own))] = corpus.spelling(arc.entry)
        if own and before and pieces:
            if touches and pieces[-1].script is own[0].script and own[0].script.is_word:
                new, touches = " " + new, False  # They would run into one token.
            elif gaps[k] == Gap.NONE and arc.kind in BY_SOUND and before.kind in BY_SOUND:
                start, touches = before.end, True  # dian re shui hu → 电热水壶
        pieces += own
        touching += [touches, *(gap == Gap.NONE for gap in gaps[k + 1 : len(pieces)])][: len(own)]
        edits.append(Edit(start, arc.end, new))
    return Rendering(_merged(typed, edits), pieces, touching, phrases)


def _spell(corpus: Corpus, typed: str, arc: Arc) -> tuple[str, list[Piece]]:
    """What stands in the arc's place, and its tokens."""
    old = typed[arc.start : arc.end]
    if arc.kind == Kind.KEEP:
        return old, [_piece(arc.entry, old, changed=False)]
    tokens, spelling = corpus.tokens_of(arc.entry), corpus.spelling(arc.entry)
    if tokens == [arc.entry]:
        new = _in_width_of(old, spelling) if arc.kind == Kind.WIDTH else _in_case_of(old or typed, spelling)
        return new, [_piece(arc.entry, new)]
    if arc.kind == Kind.SPLIT:
        spelling = "-".join(
            [
                _in_case_of(old if i == 0 or old.isupper() else old.lower(), part)
                for i, part in enumerate(spelling.split("-"))
            ]
        )
    new = _between(typed[: arc.start], spelling, typed[arc.end :])
    return new, [_piece(token, corpus.spelling(token)) for token in tokens]


def _piece(token: int, text: str, *, changed: bool = True) -> Piece:
    return Piece(token, text, script_of(text) or Script.LATIN, changed)


def _merged(typed: str, edits: list[Edit]) -> tuple[Edit, ...]:
    """Those that change something, with neighbours made one."""
    merged: list[Edit] = []
    for edit in edits:
        if edit.replacement != typed[edit.start : edit.end]:
            if merged and merged[-1].end == edit.start:
                earlier = merged.pop()
                edit = Edit(earlier.start, edit.end, earlier.replacement + edit.replacement)
            merged.append(edit)
    return tuple([edit for edit in merged if edit.replacement != typed[edit.start : edit.end]])


def _between(before: str, title: str, after: str) -> str:
    """Without the brackets and the like at its ends that were typed already."""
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
