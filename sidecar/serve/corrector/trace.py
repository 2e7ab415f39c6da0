"""Explain a real search: run it and its checks on the cluster, and say what each step did with it."""

import dataclasses
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from sidecar.cluster.connection import Cluster, Json
from sidecar.cluster.failures import connected
from sidecar.correct.suggestion import Matching
from sidecar.correct.visibility import Premise, Trigger, Visibility
from sidecar.errors import UserError
from sidecar.quality.causes import diagnose
from sidecar.quality.explanation import ExplainedCandidate, Explanation, Step, ranked
from sidecar.query.advice import filter_advice, read_text
from sidecar.query.user_text import UserText
from sidecar.serve.behaviour import Mode
from sidecar.serve.corrector import answers
from sidecar.serve.hook.checking import Findings
from sidecar.serve.hook.rehearsal import Rehearsal, shown
from sidecar.serve.scope import Scope
from sidecar.serve.v1 import didyoumean_pb2 as pb

Run = Callable[[Callable[[], Any]], Awaitable[Any]]
"""Runs a job where the correctors may be used."""
_Rounds = list[tuple[pb.RescueResponse, Findings]]
_NEEDS = {Matching.ANY_WORD: "any word", Matching.ALL_WORDS: "all words", Matching.PHRASE: "the phrase"}


async def trace(cluster: Cluster, index: str, body: Json, scope: Scope, run: Run) -> Explanation:
    if not index or index.startswith("_"):
        raise UserError("name the index that the search is on")
    served = scope.behaviour
    scope = dataclasses.replace(scope, behaviour=served.asked("test"))
    with connected(cluster, index, "run the search") as client:
        search = Rehearsal(client, index, body, lambda request: run(partial(answers.rescue, request, scope)))
        await search.search()
        has_hits, steps = search.emptiness is None, [Step("search", _outcome(search))]
        raw = msgspec.json.encode(body)
        if advice := filter_advice(raw, scope.schema, served.words_in_filter, index):
            steps.append(Step("text", advice))
        if isinstance(texts := read_text(raw, scope.schema, served.words_in_filter, served.suggester), str):
            return Explanation("The search", False, [], steps=[*steps, Step("text", texts)])
        found = await search.under(served.trigger)
        offered = next((answer.text for answer, _ in found if answer.candidates), None)
        text = next((each for each in texts if each.words.typed == offered), texts[0])
        steps.append(Step("text", _described(text)))
        if has_hits and search.is_complete:
            others = {each: shown(await search.under(each)) for each in Trigger}
            steps.append(Step("trigger", _by_trigger(served.trigger, others)))
    dropped = dict(_dropped(found))
    verdicts = await run(partial(_verdicts, scope, text, found, dropped, has_hits))
    if not has_hits or any(answer.candidates or answer.premises for answer, _ in found):
        steps += [Step("rank", _ranking(found, verdicts)), *_check_steps(found, dropped, search.errors)]
    kept = ", ".join(f"“{each}”" for each in shown(found)) or "nothing"
    steps.append(
        Step("shown", f"nothing in shadow mode, else {kept}" if served.mode is Mode.SHADOW else kept)
    )
    explanation = Explanation(text.words.typed, has_hits and not shown(found), verdicts, steps=steps)
    if has_hits or shown(found):
        return explanation
    cause, evidence = await run(partial(diagnose, scope.correctors, scope.rules, text.words.plain))
    return replace(explanation, cause=cause, evidence=evidence)


def _outcome(search: Rehearsal) -> str:
    if not search.is_complete:
        return "it timed out, or not every shard answered, so it is left alone"
    if search.emptiness:
        return "it finds nothing"
    total = search.reply["hits"].get("total")
    if not isinstance(total, dict):
        return "it has hits"
    return (
        f"it has {'over ' * (total['relation'] != 'eq')}{total['value']:,} hit{'s' * (total['value'] != 1)}"
    )


def _described(text: UserText) -> str:
    fields = list(dict.fromkeys(name for _, names in text.clauses for name in names))
    named = ", ".join(fields[:5]) + f" and {len(fields) - 5} more" * (len(fields) > 5)
    return f"“{text.words.plain}” in {named}, where a hit needs {_NEEDS[text.matching]}"


def _by_trigger(own: Trigger, suggested: dict[Trigger, list[str]]) -> str:
    if suggested[own]:
        return f"{own.value} corrects it despite its hits"
    wider = next((each for each, texts in suggested.items() if texts), None)
    other = (
        f"--trigger {wider.value} would suggest “{suggested[wider][0]}”" if wider else "so would the others"
    )
    return f"{own.value} leaves it alone, and {other}"


def _dropped(found: _Rounds) -> Iterator[tuple[str, str]]:
    """Each candidate that failed, and why."""
    for answer, findings in found:
        for position, candidate in enumerate(answer.candidates):
            failed = [each.premise for each in candidate.checks if each.premise in findings.failed]
            if position not in findings.passed and candidate.suggestion.text not in shown(found):
                visible = "the typed word stands in too many documents, or the cluster is shedding load"
                yield candidate.suggestion.text, _lack(answers.premise_of(failed[0])) if failed else visible


def _lack(premise: Premise) -> str:
    if premise.documents > 1:
        return f"fewer than {premise.documents} documents that the search can find have “{premise.text}”"
    if premise.word:
        return f"no hit has “{premise.word}” letter for letter in a searched field"
    return f"the search finds nothing for “{premise.text}”" if premise.text else "it has no hits"


def _ranking(found: _Rounds, verdicts: list[ExplainedCandidate]) -> str:
    if offered := dict.fromkeys(each.suggestion.text for answer, _ in found for each in answer.candidates):
        return "sure enough: " + ", ".join(f"“{each}”" for each in offered)
    return f"“{verdicts[0].text}” is the best, but {verdicts[0].why}" if verdicts else "there is no candidate"


def _check_steps(found: _Rounds, dropped: dict[str, str], errors: list[str]) -> Iterator[Step]:
    yield from (Step("check", f"“{text}” is dropped: {why}") for text, why in dropped.items())
    for answer, findings in found:
        for key in (each.premise for each in answer.premises if each.premise in findings.failed):
            yield Step("check", f"{_lack(answers.premise_of(key))}, so it is ranked again")
    yield from (Step("check", f"the engine refused one: {each}") for each in dict.fromkeys(errors))
    yield from (Step("check", f"“{text}” passes") for text in shown(found))


def _verdicts(
    scope: Scope, text: UserText, found: _Rounds, dropped: dict[str, str], has_hits: bool
) -> list[ExplainedCandidate]:
    """The ranker's verdicts on the whole text, with what really became of each."""
    visibility = Visibility(sees_no_typed_word=text.any_word_is_enough and not has_hits)
    plain = ranked(scope.correctors, scope.rules, scope.behaviour.policy, text.words.plain, visibility)
    instead = "the search has hits" if has_hits else "it is not sure enough for this search"
    by_text = {e.text: replace(e, shown=False, why=instead) if e.shown else e for e in plain}
    if text.words.plain != text.words.typed and any(answer.candidates for answer, _ in found):
        by_text = {e.text: e for e in plain if not e.shown}  # The others come below, with their syntax.
    for answer, _ in found:
        for each in (candidate.suggestion for candidate in answer.candidates):
            own = by_text.pop(each.text, None)
            is_shown = each.text in shown(found)
            why = "it is sure enough, and has hits" if is_shown else dropped.get(each.text, instead)
            factors = own.factors if own else []
            by_text[each.text] = ExplainedCandidate(
                each.text, each.score, each.reason, is_shown, why, factors
            )
    return sorted(by_text.values(), key=lambda each: (not each.shown, -each.score))
