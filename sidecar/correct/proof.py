"""What the hook must prove before it shows a candidate: that the caller can see it, and each changed word."""

from sidecar.corpus.corpus import UNKNOWN, Evidence, Gap
from sidecar.correct.render import Piece, Rendering
from sidecar.correct.visibility import Premise, Visibility
from sidecar.text.tokens import tokenize
from sidecar.text.words import words_holding


def changed_words(rendering: Rendering, words: list[range], gaps: list[int]) -> tuple[str, ...] | None:
    """A phrase counts as one. None if the document has a word's characters, but not the word."""
    _, pieces, touching, phrases = rendering
    changed = {k for k, piece in enumerate(pieces) if piece.changed}
    loose = [word for word in words if not any(word[0] in each and word[-1] in each for each in phrases)]
    if any(gaps[k] != Gap.NONE for word in loose if not changed.isdisjoint(word) for k in word[1:]):
        return None
    joined = [touches and gap == Gap.NONE for touches, gap in zip(touching, gaps, strict=True)]
    found = dict.fromkeys([*words_holding(changed, pieces, loose, joined), *phrases.values()])
    return tuple([word for word in found if not any(_implies(other, word) for other in found)])


def _implies(text: str, word: str) -> bool:
    """Each word costs a check. A text with 林晓舟 holds 晓舟, but one with `sheets` may lack `sheet`."""
    if text == word or word not in text:
        return False
    return "".join([token.text for token in tokenize(word) if not token.script.is_word]) == word


def run_around(k: int, gaps: list[int]) -> range:
    """The tokens that the document has in a row with token `k`."""
    breaks = [i for i, gap in enumerate(gaps) if gap in (Gap.FIELD_START, Gap.APART)]
    return range(
        max([i for i in breaks if i <= k], default=0), min([i for i in breaks if i > k], default=len(gaps))
    )


def phrase_around(pieces: list[Piece], words: list[range], gaps: list[int]) -> Premise | None:
    """The run around the first change, if it has several words."""
    run = run_around(next(k for k, piece in enumerate(pieces) if piece.changed), gaps)
    if not any(word.start in run[1:] for word in words):
        return None
    text = "".join([" " * (gaps[k] != Gap.NONE) + pieces[k].text for k in run])
    return Premise(text.strip(), in_a_row=True)


def premises_for(
    text: str, words: tuple[str, ...], rendering: Rendering, evidence: Evidence, stemmed: Visibility | None
) -> tuple[Premise, ...]:
    """Where the index stems, the hit may have another form of a word, which must then be seen elsewhere."""
    forms = zip(rendering.pieces, evidence.forms, strict=True)
    elsewhere = [piece.text for piece, form in forms if form not in (piece.token, UNKNOWN)]
    elsewhere += [word for word in words if stemmed and stemmed.hides(Premise(text, word))]
    premises = [Premise(text, "" if word in elsewhere else word) for word in words or [""]]
    premises += [Premise(word, word, in_a_row=True) for word in words if word in elsewhere]
    return tuple(dict.fromkeys(premises))
