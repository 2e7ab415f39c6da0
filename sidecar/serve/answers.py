"""The work behind the two gRPC calls. It runs on the worker's thread."""

from collections.abc import Sequence
from dataclasses import dataclass

from sidecar.correct.corrector import Corrector
from sidecar.correct.rules import Rules
from sidecar.correct.suggestion import MAX_SUGGESTIONS, Matching, Suggestion
from sidecar.engine import checks
from sidecar.engine.limits import MAX_CHANGED_WORDS, MAX_CHECK_BYTES
from sidecar.engine.readings import Reading, readings
from sidecar.engine.schema import Schema
from sidecar.engine.search import Json, empty_search
from sidecar.engine.suggest import highlighted, utf16_length
from sidecar.serve.v1 import didyoumean_pb2 as pb

_MATCHING = {pb.MATCHING_ANY_WORD: Matching.ANY_WORD, pb.MATCHING_PHRASE: Matching.PHRASE}


@dataclass(frozen=True, slots=True)
class Scope:
    """What is known about the indices of one call."""

    correctors: Sequence[Corrector]
    rules: Rules
    schema: Schema

    def suggestions(self, text: str, matching: Matching) -> list[Suggestion]:
        found = [
            suggestion
            for corrector in self.correctors
            for suggestion in corrector.correct(text, matching=matching, rules=self.rules)
        ]
        best: dict[str, Suggestion] = {}
        for suggestion in sorted(found, key=lambda each: -each.score):
            best.setdefault(suggestion.text, suggestion)
        return list(best.values())[:MAX_SUGGESTIONS]


def correct(request: pb.CorrectRequest, scope: Scope) -> pb.CorrectResponse:
    matching = _MATCHING.get(request.matching, Matching.ALL_WORDS)
    return pb.CorrectResponse(suggestions=map(_suggestion, scope.suggestions(request.text, matching)))


def rescue(request: pb.RescueRequest, scope: Scope) -> pb.RescueResponse:
    search = empty_search(request.body, request.params, total_unknown=request.total_unknown)
    if search is None:
        return pb.RescueResponse()
    for reading in readings(search, scope.schema):
        typed, candidates, room = reading.words.typed, [], MAX_CHECK_BYTES
        for plain in scope.suggestions(reading.words.plain, reading.matching):
            suggestion = reading.words.put_back(plain)
            if suggestion and len(suggestion.words) <= MAX_CHANGED_WORDS:
                candidate = _candidate(search, reading, suggestion)
                if (room := room - candidate.ByteSize()) < 0:
                    break
                candidates.append(candidate)
        if candidates:
            return pb.RescueResponse(text=typed, length=utf16_length(typed), candidates=candidates)
    return pb.RescueResponse()


def _candidate(search: Json, reading: Reading, suggestion: Suggestion) -> pb.Candidate:
    candidate = pb.Candidate(
        suggestion=_suggestion(suggestion), highlighted=highlighted(reading.words.typed, suggestion.edits)
    )
    for word in dict.fromkeys(suggestion.words or [""]):
        check = checks.check(search, reading, suggestion.text, word)
        attempts = map(_attempt, check.attempts)
        candidate.checks.add(word=check.word, attempts=attempts, fallback=_attempt(check.fallback))
    return candidate


def _attempt(attempt: checks.Attempt) -> pb.Attempt:
    return pb.Attempt(body=attempt.body, full_page=attempt.full_page, max_reply_bytes=attempt.max_reply_bytes)


def _suggestion(suggestion: Suggestion) -> pb.Suggestion:
    edits = [
        pb.Edit(start=edit.start, end=edit.end, replacement=edit.replacement) for edit in suggestion.edits
    ]
    return pb.Suggestion(text=suggestion.text, score=suggestion.score, reason=suggestion.reason, edits=edits)
