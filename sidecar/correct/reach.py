"""A search that found nothing may still match words that no document has: prefixes, synonyms, n-grams.

Those stay as typed while the others are mended. The check, which is the caller's own query, then decides.
"""

from dataclasses import replace

from sidecar.correct.any_word import between_spaces
from sidecar.correct.asked import Asked
from sidecar.correct.suggestion import Matching
from sidecar.correct.visibility import Answer, Prefixes, Premise, Reach, Visibility
from sidecar.text.tokens import Token

_MOST_PARTS = 4


def answer_within_reach(asked: Asked, visibility: Visibility) -> Answer:
    whole, reach = asked.answer(visibility), visibility.reach
    if reach.prefixes is Prefixes.NONE and not reach.lenient:
        return whole
    unfinished = _unfinished(asked, visibility)
    doubted = [token for token in unfinished if _changes(whole, token)]
    if whole.offers and not doubted:
        return whole
    # If the caller sees no word that begins so, the sidecar is asked again, and the word may be wrong.
    tried = Answer([], [*(Premise(token.text) for token in doubted), *whole.premises])
    if unfinished:
        rest = [token for token in asked.tokens if token not in unfinished]
        loosely = replace(asked, matching=Matching.ALL_WORDS) if unfinished[0] != asked.tokens[-1] else asked
        mended = loosely.answer(visibility, rest) if rest else Answer([], [])
        offers = [
            each for each in mended.offers if not any(_changes(Answer([each], []), t) for t in unfinished)
        ]
        tried = Answer(offers, [*tried.premises, *mended.premises])
        if offers:
            return tried
    if whole.offers and not reach.only_prefixes and all(_is_held(asked, token) for token in doubted):
        return whole  # A whole word may well be finished, and wrong: `copper cattle`.
    if reach.lenient and not whole.offers and len(words := between_spaces(asked.text, asked.tokens)) > 1:
        wrong = [word for word in words if word[-1] not in unfinished and _may_be_wrong(asked, word)]
        return asked.joined([asked.answer(visibility, word) for word in wrong[:_MOST_PARTS]], tried)
    return tried._replace(near_miss=whole.near_miss)


def may_be_prefix(reach: Reach, tokens: list[Token], token: Token) -> bool:
    in_place = reach.prefixes is Prefixes.ANY or (reach.prefixes is Prefixes.LAST and token == tokens[-1])
    return in_place and token.script.is_word


def _unfinished(asked: Asked, visibility: Visibility) -> list[Token]:
    """The words with which some word begins. Before the last, one that is a word itself is taken as that."""
    tokens, corpus = asked.tokens, asked.corrector.corpus
    return [
        token
        for token in (tokens if len(tokens) > 1 else ())  # Alone, it would have had hits.
        if may_be_prefix(visibility.reach, tokens, token)
        and (token == tokens[-1] or not _is_held(asked, token))
        and corpus.completions(token.text.lower())
        and not visibility.hides(Premise(token.text))
    ]


def _may_be_wrong(asked: Asked, word: list[Token]) -> bool:
    """Not whether the snapshot holds it, which may be owed to a document that the caller cannot see."""
    languages = asked.corrector.corpus.languages
    return len(word) > 1 or not languages.is_common(word[0].text) or not _is_held(asked, word[0])


def _is_held(asked: Asked, token: Token) -> bool:
    return asked.corrector.corpus.holds(asked.corrector.entries([token])[0])


def _changes(answer: Answer, token: Token) -> bool:
    edits = (edit for offer in answer.offers for edit in offer.suggestion.edits)
    return any(edit.start < token.end and token.start < edit.end for edit in edits)
