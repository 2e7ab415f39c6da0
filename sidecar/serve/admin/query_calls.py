"""The calls that correct a query for the admin: an explanation, and the demo's search."""

from functools import partial
from typing import Any

import msgspec

from sidecar.correct.rules import Ruling
from sidecar.errors import UserError
from sidecar.quality.explanation import Explanation, explain
from sidecar.serve.admin.sample import Sample
from sidecar.serve.admin.served import Served
from sidecar.serve.scope import Scope
from sidecar.serve.v1 import admin_pb2 as pb

_OBJECTIONS = {
    "blocked": "the pair is blocked",
    "never-suggest": "it holds a never-suggest word",
    "whitelist": "it changes a whitelisted term",
}


class QueryCalls:
    def __init__(self, served: Served) -> None:
        self._served, self._sample = served, Sample.of(served.settings.data)

    async def Explain(self, request: pb.ExplainRequest) -> object:
        corrections, index = self._served.corrections, request.index or ",".join(self._served.indices())
        if not request.body:
            return await corrections.in_scope(index, partial(_explained, request.text))
        explanation = await corrections.explain_search(request.index, request.body)
        return await corrections.in_scope(index, partial(_with_entries, explanation))

    async def SearchSample(self, request: pb.SearchSampleRequest) -> object:
        if self._sample is None:
            raise UserError("only didyoumean demo --web has a sample catalog")
        search = partial(self._sample.search, request.text, self._served.journal)
        return await self._served.corrections.in_scope(self._sample.index, search)


def _explained(text: str, scope: Scope) -> dict[str, Any]:
    found = _with_entries(explain(scope.correctors, scope.rules, scope.behaviour.policy, text), scope)
    for verdict in found["verdicts"]:
        is_shown_pin = verdict["shown"] and verdict["reason"] == "pinned"
        if is_shown_pin and not any(each.has_hits(verdict["text"]) for each in scope.correctors):
            verdict |= {"shown": False, "why": "it is pinned, but no document matches it"}
    return found


def _with_entries(explanation: Explanation, scope: Scope) -> dict[str, Any]:
    """With the list entries that had a say, so that each can be taken off where it is seen."""
    rules, text = scope.rules, explanation.text
    found: dict[str, Any] = msgspec.to_builtins(explanation)
    for verdict in found["verdicts"]:
        objections = rules.objections(text, verdict["text"])
        verdict["entries"] = _as_entries(objections)
        verdict["why"] = _OBJECTIONS[objections[0].kind] if objections else verdict["why"]
    entries = _as_entries(rules.applied_to(text, scope.correctors[0].corpus.languages))
    return found | {"mode": scope.behaviour.mode.value, "entries": entries}


def _as_entries(rulings: list[Ruling]) -> list[dict[str, str]]:
    return [each._asdict() for each in dict.fromkeys(rulings)]
