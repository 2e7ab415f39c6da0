"""The calls on the journal: feedback, the report, the causes and the audit.

The journal says what happened. Each row is also told what the lists do about it now.
"""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Any

import msgspec

from sidecar.errors import Unavailable, UserError
from sidecar.files.lines import BadLines
from sidecar.logs.objects import read_objects
from sidecar.logs.records import Event
from sidecar.quality import audit, causes
from sidecar.quality.events import Feedback
from sidecar.quality.feedback import feedback, from_ubi
from sidecar.quality.report import report
from sidecar.serve.admin.served import Served, author, batch
from sidecar.serve.admin.upkeep import Upkeep
from sidecar.serve.scope import Scope
from sidecar.serve.v1 import admin_pb2 as pb
from sidecar.tuning.store import gains

Row = dict[str, Any]


class QualityCalls:
    def __init__(self, served: Served, upkeep: Upkeep) -> None:
        self._served, self._store, self._upkeep = served, served.journal.store, upkeep

    async def SendFeedback(self, request: pb.SendFeedbackRequest) -> object:
        events = batch(request.events, "events")
        return self._add_feedback(
            [feedback(**{field.name: value for field, value in each.ListFields()}) for each in events]
        )

    async def SendUbiEvents(self, events: Sequence[object]) -> object:
        """Over HTTP only: UBI events are JSON of no fixed shape."""
        if not all(isinstance(each, dict) and "action_name" in each for each in batch(events, "events")):
            raise UserError("a UBI event is an object with an action_name")
        records = read_objects(enumerate(events, 1), BadLines("the body"), None)
        problems: list[str] = []
        converted = from_ubi((each for each in records if isinstance(each, Event)), problems)
        if problems:
            raise UserError(problems[0])
        return self._add_feedback(converted)

    async def GetReport(self, request: pb.GetReportRequest) -> object:
        tunings = await asyncio.to_thread(gains, self._served.settings.data)
        found = await asyncio.to_thread(report, self._store, request.days or 7, request.index, tunings)
        answer: Row = msgspec.to_builtins(found)
        await self._mark_stopped(answer["complained"])
        return answer

    async def GetCauses(self, request: pb.GetCausesRequest) -> object:
        queries = await asyncio.to_thread(causes.unrescued, self._store, request.days or 7, request.index)
        diagnoses, pins = {}, {}
        for query in causes.busiest(queries):  # a job each, so that searches get their turns between
            index, text = query
            try:
                job = partial(_diagnosed, text)
                diagnoses[query], pins[query] = await self._served.corrections.in_scope(index, job)
            except UserError as error:
                diagnoses[query] = causes.Diagnosis("unknown", str(error))
        answer: Row = msgspec.to_builtins(causes.grouped(queries, diagnoses))
        for row in (row for cause in answer["causes"] for row in cause["queries"]):
            row["pinned"] = pins.get((row["index"], row["text"]), "")
        return answer

    async def GetAudit(self, request: pb.GetAuditRequest) -> object:
        return await self._with_marks(await asyncio.to_thread(audit.sample, self._store, request.week))

    async def Judge(self, request: pb.JudgeRequest) -> object:
        verdict = request.week, request.number, request.verdict, request.remedy, author(request.by)
        judged = await asyncio.to_thread(audit.judge, self._store, self._served.editor, *verdict)
        self._upkeep.review_soon()
        await self._served.follow_the_lists()
        return await self._with_marks(judged)

    def _add_feedback(self, events: Sequence[Feedback]) -> Row:
        if not self._served.journal.add_feedback(events):
            raise Unavailable("too much feedback is waiting to be written")
        return {"queued": len(events)}

    async def _with_marks(self, found: audit.Audit) -> Row:
        answer: Row = msgspec.to_builtins(found)
        await self._mark_stopped([*answer["items"], *answer["near_misses"]])
        return {"audit": answer, "trend": await asyncio.to_thread(audit.trend, self._store)}

    async def _mark_stopped(self, pairs: Sequence[Row]) -> None:
        for pair in pairs:
            pair["stopped_by"] = await self._served.if_served(pair["index"], partial(_stopping, pair)) or []


def _diagnosed(text: str, scope: Scope) -> tuple[causes.Diagnosis, str]:
    """The cause as it was before any pin, so that a row stays in its place, and the pin's fix if it works."""
    diagnosis = causes.diagnose(scope.correctors, scope.rules.unpinned(), text)
    if not scope.rules.pinned(text, scope.correctors[0].corpus.languages):
        return diagnosis, ""
    offered = [each for corrector in scope.correctors for each in corrector.rescue(text, rules=scope.rules)]
    return diagnosis, next((each.text for each in offered if each.reason == "pinned"), "")


def _stopping(pair: Row, scope: Scope) -> list[Row]:
    """The list entries that keep the pair from being offered."""
    rules, typed, suggested = scope.rules, pair["typed"], pair["suggested"]
    found = rules.objections(typed, suggested)
    if not rules.pins_whole(typed):
        found += rules.whitelist_against(typed, suggested)
    return [each._asdict() for each in dict.fromkeys(found)]
