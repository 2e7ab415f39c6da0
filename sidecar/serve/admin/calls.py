"""The calls of admin.proto. Each answers with plain data that has the fields of its response message."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

from sidecar.errors import Unavailable, UserError
from sidecar.files.lines import BadLines
from sidecar.lists.editor import Editor
from sidecar.lists.entries import Entry, EntryState, ListKind, make_entry
from sidecar.lists.history import log_line
from sidecar.logs.objects import read_objects
from sidecar.logs.records import Event
from sidecar.processes.log import log
from sidecar.quality import audit, causes
from sidecar.quality.events import Feedback
from sidecar.quality.explanation import explain
from sidecar.quality.feedback import feedback, from_ubi
from sidecar.quality.journal import Journal
from sidecar.quality.report import report
from sidecar.serve.admin.upkeep import Upkeep
from sidecar.serve.scope import Scope
from sidecar.serve.v1 import admin_pb2 as pb

T = TypeVar("T")

MAX_BATCH = 1000
"""Entries or feedback events in one call."""
_BY = "admin API"


class InScope(Protocol):
    def __call__(self, index: str, job: Callable[[Scope], T]) -> Awaitable[T]:
        """Run a job on the corrector's thread. Raises UserError if the index cannot be corrected."""


class Admin:
    def __init__(
        self,
        journal: Journal,
        redis_url: str | None,
        data: Path,
        in_scope: InScope,
        indices: Callable[[], Iterable[str]],
    ) -> None:
        self._journal, self._store, self._in_scope, self._indices = journal, journal.store, in_scope, indices
        self._editor = Editor(redis_url, data)
        self.upkeep = Upkeep(journal)

    async def GetStatus(self, _: pb.GetStatusRequest) -> object:
        problem = await asyncio.to_thread(self._editor.problem)
        indices = [*dict.fromkeys(filter(None, self._indices()))]
        return {"indices": indices, "lists_problem": problem, "journal_problem": self.upkeep.problem}

    async def Explain(self, request: pb.ExplainRequest) -> object:
        return await self._in_scope(
            request.index,
            lambda scope: explain(scope.correctors, scope.rules, scope.behaviour.policy, request.text),
        )

    async def ListEntries(self, request: pb.ListEntriesRequest) -> object:
        page = await asyncio.to_thread(
            self._editor.page,
            _kind(request.kind) if request.kind else None,
            scope=request.scope if request.HasField("scope") else None,
            state=EntryState.PROPOSED if request.proposed else EntryState.ACTIVE,
            search=request.search,
            offset=request.offset,
            limit=min(request.limit or 50, MAX_BATCH),
        )
        names = pb.Entry.DESCRIPTOR.fields_by_name
        entries = [{name: getattr(entry, name) for name in names} for entry in page.entries]
        return {"entries": entries, "total": page.total}

    async def ChangeEntries(self, request: pb.ChangeEntriesRequest) -> object:
        if request.action not in ("add", "remove", "approve", "reject"):
            raise UserError("the action is add, remove, approve or reject")
        entries = [_entry(each) for each in _batch(request.entries, "entries")]
        change = await asyncio.to_thread(getattr(self._editor, request.action), entries, by=_BY)
        fields = {"event": "lists_changed", "action": request.action, "entries": len(entries)}
        log.info("the lists were changed (%s, %d entries)", request.action, len(entries), extra=fields)
        return {"change": log_line(change)}

    async def ListChanges(self, _: pb.ListChangesRequest) -> object:
        return {"changes": (await asyncio.to_thread(self._editor.log))[0]}

    async def RestoreLists(self, _: pb.RestoreListsRequest) -> object:
        change = await asyncio.to_thread(self._editor.restore, _BY)
        return {"change": change and log_line(change)}

    async def SendFeedback(self, request: pb.SendFeedbackRequest) -> object:
        events = _batch(request.events, "events")
        return self._add_feedback(
            [feedback(**{field.name: value for field, value in each.ListFields()}) for each in events]
        )

    async def SendUbiEvents(self, events: Sequence[object]) -> object:
        """Over HTTP only: UBI events are JSON of no fixed shape."""
        if not all(isinstance(each, dict) and "action_name" in each for each in _batch(events, "events")):
            raise UserError("a UBI event is an object with an action_name")
        records = read_objects(enumerate(events, 1), BadLines("the body"), None)
        problems: list[str] = []
        converted = from_ubi((each for each in records if isinstance(each, Event)), problems)
        if problems:
            raise UserError(problems[0])
        return self._add_feedback(converted)

    def _add_feedback(self, events: Sequence[Feedback]) -> dict[str, Any]:
        if not self._journal.add_feedback(events):
            raise Unavailable("too much feedback is waiting to be written")
        return {"queued": len(events)}

    async def GetReport(self, request: pb.GetReportRequest) -> object:
        return await asyncio.to_thread(report, self._store, request.days or 7, request.index)

    async def GetCauses(self, request: pb.GetCausesRequest) -> object:
        queries = await asyncio.to_thread(causes.unrescued, self._store, request.days or 7, request.index)
        diagnoses = {}
        for index, text in causes.busiest(queries):  # a job each, so that searches get their turns between
            try:
                diagnoses[index, text] = await self._in_scope(index, partial(_diagnose, text))
            except UserError as error:
                diagnoses[index, text] = causes.Diagnosis("unknown", str(error))
        return causes.grouped(queries, diagnoses)

    async def GetAudit(self, request: pb.GetAuditRequest) -> object:
        return {"audit": await asyncio.to_thread(audit.sample, self._store, request.week)}

    async def Judge(self, request: pb.JudgeRequest) -> object:
        verdict = request.week, request.number, request.verdict, request.remedy
        judged = await asyncio.to_thread(audit.judge, self._store, self._editor, *verdict, by=_BY)
        self.upkeep.review_soon()
        return {"audit": judged}


def _diagnose(text: str, scope: Scope) -> causes.Diagnosis:
    return causes.diagnose(scope.correctors, scope.rules, text)


def _batch(items: Sequence[T], name: str) -> Sequence[T]:
    if not 1 <= len(items) <= MAX_BATCH:
        raise UserError(f"send 1 to {MAX_BATCH} {name} at a time")
    return items


def _kind(name: str) -> ListKind:
    if name not in list(ListKind):
        raise UserError(f"a list's kind is one of {', '.join(ListKind)}")
    return ListKind(name)


def _entry(entry: pb.Entry) -> Entry:
    expires = entry.expires if entry.HasField("expires") else None
    return make_entry(
        _kind(entry.kind),
        entry.term,
        entry.to,
        scope=entry.scope,
        expires=expires,
        note=entry.note,
        anywhere=entry.anywhere if entry.HasField("anywhere") else None,
    )
