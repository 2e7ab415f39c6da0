"""Under OR no document need hold two of the words, so each can be corrected by itself."""

from sidecar.correct.decide import LOW_RISK
from sidecar.correct.suggestion import Suggestion, apply_edits
from sidecar.correct.visibility import Offer
from sidecar.text.tokens import Token


def between_spaces(text: str, tokens: list[Token]) -> list[list[Token]]:
    """The tokens of each stretch between spaces."""
    words: list[list[Token]] = []
    for token in tokens:
        if not words or any(map(str.isspace, text[words[-1][-1].end : token.start])):
            words.append([])
        words[-1].append(token)
    return words


def combined(text: str, by_word: list[list[Offer]], least: float) -> list[Offer]:
    """One offer with the surest fixes of several words, for as long as all together are sure enough."""
    if len(by_word) < 2:
        return by_word[0] if by_word else []
    chosen, score = [], 1.0
    for offer in sorted([offers[0] for offers in by_word], key=lambda each: -each.suggestion.score):
        if score * offer.suggestion.score >= least:
            chosen.append(offer)
            score *= offer.suggestion.score
    fixes = [offer.suggestion for offer in chosen]
    edits = tuple(sorted([edit for fix in fixes for edit in fix.edits], key=lambda edit: edit.start))
    words = tuple(dict.fromkeys(word for fix in fixes for word in fix.words))
    low_risk = score >= LOW_RISK and all(fix.low_risk for fix in fixes)
    suggestion = Suggestion(apply_edits(text, edits), score, fixes[-1].reason, edits, words, low_risk)
    return [Offer(suggestion, [premise for offer in chosen for premise in offer.premises])]
