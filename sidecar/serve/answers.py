"""The work behind Correct and Rescue."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from sidecar.correct.corrector import Corrector
from sidecar.correct.rules import Rules
from sidecar.correct.suggestion import MAX_SUGGESTIONS, Matching, Policy, Suggestion
from sidecar.engine import checks
from sidecar.engine.limits import MAX_CHANGED_WORDS, MAX_CHECK_BYTES
from sidecar.engine.readings import Reading, readings
from sidecar.engine.schema import Schema
from sidecar.engine.search import Json, Search, read_search
from sidecar.engine.suggest import highlighted, utf16_length
from sidecar.serve.behaviour import Behaviour, Mode, Trigger
from sidecar.serve.v1 import didyoumean_pb2 as pb

_MATCHING = {pb.MATCHING_ANY_WORD: Matching.ANY_WORD, pb.MATCHING_PHRASE: Matching.PHRASE}


@dataclass(frozen=True, slots=True)
class Scope:
    """What is known about the indices of one call."""

    correctors: Sequence[Corrector]
    rules: Rules
    schema: Schema
    behaviour: Behaviour = field(default_factory=Behaviour)
    name: str = ""
    """Of the first snapshot. The journal goes by it, so that a thousand tenants' aliases are one index."""

    @property
    def policy(self) -> Policy:
        return self.behaviour.policy

    @property
    def is_quick(self) -> bool:
        """A snapshot's work is bounded. A model's device may hang."""
        return all(each.models is None for each in self.correctors)

    def suggestions(self, text: str, matching: Matching) -> list[Suggestion]:
        found = [
            suggestion
            for corrector in self.correctors
            for suggestion in corrector.correct(text, matching=matching, rules=self.rules, policy=self.policy)
        ]
        best: dict[str, Suggestion] = {}
        for suggestion in sorted(found, key=lambda each: -each.score):
            best.setdefault(suggestion.text, suggestion)
        return list(best.values())[:MAX_SUGGESTIONS]


def correct(request: pb.CorrectRequest, scope: Scope) -> pb.CorrectResponse:
    matching = _MATCHING.get(request.matching, Matching.ALL_WORDS)
    return pb.CorrectResponse(suggestions=map(_suggestion, scope.suggestions(request.text, matching)))


def rescue(request: pb.RescueRequest, scope: Scope) -> pb.RescueResponse:
    """With no candidates, it still has the user's text, if the search had any."""
    behaviour = scope.behaviour
    if request.has_hits and behaviour.trigger is not Trigger.ALL_WORDS:
        return pb.RescueResponse()
    search = read_search(request.body, request.params, total_unknown=request.total_unknown)
    if search is None or not search.may_show(behaviour.suggester):
        return pb.RescueResponse()
    found = readings(search.deciding, scope.schema)
    for reading in found:
        if request.has_hits:
            response = _despite_hits(search.deciding, reading, scope)
        else:
            response = _for_no_hits(search, reading, scope)
        if response.candidates:
            response.text, response.length = reading.words.typed, utf16_length(reading.words.typed)
            response.suggester = "" if behaviour.mode is Mode.SHADOW else behaviour.suggester
            return response
    return pb.RescueResponse(text=found[0].words.typed if found else "")


def _for_no_hits(search: Search, reading: Reading, scope: Scope) -> pb.RescueResponse:
    response = pb.RescueResponse()
    offered = _offer(response, search.deciding, reading, scope, all_words=False)
    if scope.behaviour.mode is Mode.REPLACE and search.replaceable and _is_low_risk(offered):
        query = checks.rewritten(search.deciding, reading, offered[0].text)["query"]
        response.replacement.query = msgspec.json.encode(query)
        response.replacement.suggester = f"{scope.behaviour.suggester}_replaced"
    return response


def _despite_hits(search: Json, reading: Reading, scope: Scope) -> pb.RescueResponse:
    response = pb.RescueResponse()
    loose = any(clause.loose for clause, _ in reading.clauses)
    if loose and _offer(response, search, reading, scope, all_words=True):
        response.must_be_empty = checks.with_all_words(search, reading)
    return response


def _is_low_risk(offered: list[Suggestion]) -> bool:
    return len(offered) == 1 and offered[0].low_risk


def _offer(
    response: pb.RescueResponse, search: Json, reading: Reading, scope: Scope, *, all_words: bool
) -> list[Suggestion]:
    """Add the candidates to the response, and return their suggestions."""
    offered, room = [], MAX_CHECK_BYTES
    for plain in scope.suggestions(
        reading.words.plain, Matching.ALL_WORDS if all_words else reading.matching
    ):
        suggestion = reading.words.put_back(plain)
        if suggestion and len(suggestion.words) <= MAX_CHANGED_WORDS:
            candidate = _candidate(search, reading, suggestion, plain.text if all_words else "")
            if (room := room - candidate.ByteSize()) < 0:
                break
            response.candidates.append(candidate)
            offered.append(suggestion)
    return offered


def _candidate(search: Json, reading: Reading, suggestion: Suggestion, required: str) -> pb.Candidate:
    candidate = pb.Candidate(
        suggestion=_suggestion(suggestion), highlighted=highlighted(reading.words.typed, suggestion.edits)
    )
    for word in dict.fromkeys(suggestion.words or [""]):
        check = checks.check(search, reading, suggestion.text, word, required)
        attempts = map(_attempt, check.attempts)
        candidate.checks.add(word=check.word, attempts=attempts, fallback=_attempt(check.fallback))
    return candidate


def _attempt(attempt: checks.Attempt) -> pb.Attempt:
    return pb.Attempt(body=attempt.body, full_page=attempt.full_page, max_reply_bytes=attempt.max_reply_bytes)


def _suggestion(suggestion: Suggestion) -> pb.Suggestion:
    edits = [
        pb.Edit(start=edit.start, end=edit.end, replacement=edit.replacement) for edit in suggestion.edits
    ]
    return pb.Suggestion(
        text=suggestion.text,
        score=suggestion.score,
        reason=suggestion.reason,
        edits=edits,
        words=suggestion.words,
        low_risk=suggestion.low_risk,
    )
