"""The work behind Correct and Rescue."""

import msgspec

from sidecar.cluster.connection import Json
from sidecar.correct.suggestion import Matching, Suggestion
from sidecar.correct.visibility import Offer, Premise, Visibility
from sidecar.query import checks
from sidecar.query.clauses import is_fused
from sidecar.query.limits import MAX_CHANGED_WORDS, MAX_CHECK_BYTES, MAX_PREMISES
from sidecar.query.search import read_search
from sidecar.query.suggest import highlighted, utf16_length
from sidecar.query.user_text import UserText, user_texts
from sidecar.serve.behaviour import Behaviour, Mode, Trigger
from sidecar.serve.scope import Scope
from sidecar.serve.v1 import didyoumean_pb2 as pb

_MATCHING = {pb.MATCHING_ANY_WORD: Matching.ANY_WORD, pb.MATCHING_PHRASE: Matching.PHRASE}
_OFFERED, _ASSUMED = "+", "?"


def correct(request: pb.CorrectRequest, scope: Scope) -> pb.CorrectResponse:
    answer = scope.answer(request.text, _MATCHING.get(request.matching, Matching.ALL_WORDS))
    return pb.CorrectResponse(suggestions=[_suggestion(each.suggestion) for each in answer.offers])


def rescue(request: pb.RescueRequest, scope: Scope) -> pb.RescueResponse:
    """Even with no candidates the response holds the user's text, for the journal."""
    behaviour, response = scope.behaviour, pb.RescueResponse()
    trigger = _trigger(request, behaviour)
    if request.has_hits and trigger is Trigger.ZERO_HITS:
        return response
    search = read_search(request.body, request.params, total_unknown=request.total_unknown)
    if search is None or not search.may_show(behaviour.suggester):
        return response
    if request.has_hits and is_fused(search.deciding):
        return response
    for number, user_text in enumerate(user_texts(search.deciding, scope.schema, behaviour.words_in_filter)):
        response.text = response.text or user_text.words.typed
        if trigger is Trigger.ALL_WORDS and user_text.hits_have_every_word:
            continue
        offered = _offer(request, response, search.deciding, user_text, str(number), scope)
        if not offered:
            continue
        if request.has_hits:
            response.must_be_empty = _gate(search.deciding, user_text, offered)
        elif behaviour.mode is Mode.REPLACE and search.replaceable and _is_low_risk(offered):
            query = checks.rewritten(search.deciding, user_text, offered[0].suggestion.text)["query"]
            response.replacement.query = msgspec.json.encode(query)
            response.replacement.suggester = f"{behaviour.suggester}_replaced"
        response.text, response.length = user_text.words.typed, utf16_length(user_text.words.typed)
        break
    if (response.candidates or response.premises) and behaviour.mode is not Mode.SHADOW:
        response.suggester = behaviour.suggester
    return response


def failed_offers(request: pb.RescueRequest) -> int:
    """How many checks of earlier answers' candidates have failed."""
    return sum(key.startswith(_OFFERED) for key in request.failed_premises)


def premise_of(key: str) -> Premise:
    """From the `premise` of a Check that `rescue` wrote."""
    return Premise.of(key[2:])


def _trigger(request: pb.RescueRequest, behaviour: Behaviour) -> Trigger:
    """A search that found nothing is corrected alike under all."""
    if not request.has_hits:
        return Trigger.ZERO_HITS
    tried = (each for each in Trigger if each.value == request.trigger and not behaviour.recorded)
    return next(tried, behaviour.trigger)


def _is_low_risk(offered: list[Offer]) -> bool:
    return len(offered) == 1 and offered[0].suggestion.low_risk


def _gate(search: Json, user_text: UserText, offered: list[Offer]) -> bytes:
    """A snapshot may be behind its index. A pin names no word: it holds if no document has them all."""
    typed = [premise for offer in offered for premise in offer.instead_of]
    return checks.with_any(search, user_text, typed) if typed else checks.with_all_words(search, user_text)


def _offer(
    request: pb.RescueRequest,
    response: pb.RescueResponse,
    search: Json,
    user_text: UserText,
    name: str,
    scope: Scope,
) -> list[Offer]:
    """Add a text's candidates and premises to the response, and return the candidates' offers.

    On the wire a premise is a sign for its role, the one-character `name` of its text, and its key.
    """
    failed = {key[2:] for key in request.failed_premises if key[1:2] == name}
    trigger = _trigger(request, scope.behaviour)
    visibility = Visibility(
        failed, user_text.any_word_is_enough and not request.has_hits, user_text.reach, trigger
    )
    matching = user_text.matching
    answer, offered, checked = scope.answer(user_text.words.plain, matching, visibility), [], set[Premise]()
    for plain, premises, instead_of in answer.offers:
        suggestion = user_text.words.put_back(plain)
        if not suggestion or len(suggestion.words) > MAX_CHANGED_WORDS:
            continue
        candidate = pb.Candidate(
            suggestion=_suggestion(suggestion),
            highlighted=highlighted(user_text.words.typed, suggestion.edits),
        )
        # An exact score would show how often the words occur in documents that the caller cannot see.
        candidate.suggestion.score = round(suggestion.score, 2)
        for premise in premises:
            check = checks.check(search, user_text, premise, suggestion.text)
            candidate.checks.append(_check(check, _OFFERED + name + premise.key))
        if response.ByteSize() + candidate.ByteSize() > MAX_CHECK_BYTES:
            break
        response.candidates.append(candidate)
        offered.append(Offer(suggestion, premises, instead_of))
        checked.update(premises)
    others = [each for each in dict.fromkeys(answer.premises) if each not in checked and request.asks_left]
    for premise in others[:MAX_PREMISES]:
        if response.ByteSize() < MAX_CHECK_BYTES:
            response.premises.append(
                _check(checks.check(search, user_text, premise), _ASSUMED + name + premise.key)
            )
    return offered


def _check(check: checks.Check, premise: str) -> pb.Check:
    return pb.Check(**msgspec.to_builtins(check, builtin_types=[bytes]), premise=premise)


def _suggestion(suggestion: Suggestion) -> pb.Suggestion:
    return pb.Suggestion(**msgspec.to_builtins(suggestion))
