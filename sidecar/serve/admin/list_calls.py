"""The calls on the lists and their change log."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from sidecar.errors import UserError
from sidecar.lists import cautions
from sidecar.lists.editor import Editor
from sidecar.lists.entries import Difference, Entry, EntryState, ListChange, ListKind, make_entry, to_come
from sidecar.lists.exchange import csv_lines
from sidecar.lists.history import log_line, logged_entry
from sidecar.lists.uploads import read_upload
from sidecar.processes.log import log
from sidecar.serve.admin.served import MAX_BATCH, Served, author, batch
from sidecar.serve.behaviour import Mode
from sidecar.serve.scope import Scope
from sidecar.serve.v1 import admin_pb2 as pb
from sidecar.times import format_time

MAX_EXPORT = 200_000
_PREVIEWED = 200
_WRITING = {"add": Editor.add, "create": Editor.create, "edit": Editor.edit}
_MOVING = {
    "remove": Editor.remove,
    "put back": Editor.put_back,
    "approve": Editor.approve,
    "reject": Editor.reject,
}


class ListCalls:
    def __init__(self, served: Served) -> None:
        self._served, self._editor = served, served.editor

    async def ListEntries(self, request: pb.ListEntriesRequest) -> object:
        page = await asyncio.to_thread(
            self._editor.page,
            _kind(request.kind) if request.kind else None,
            scope=request.scope if request.HasField("scope") else None,
            shared=request.shared,
            state=EntryState.PROPOSED if request.proposed else request.state or EntryState.ACTIVE,
            search=request.search,
            offset=request.offset,
            limit=min(request.limit or 50, MAX_BATCH),
        )
        names = pb.Entry.DESCRIPTOR.fields_by_name
        entries = [{name: getattr(entry, name) for name in names} for entry in page.entries]
        return {"entries": entries, "total": page.total}

    async def ChangeEntries(self, request: pb.ChangeEntriesRequest) -> object:
        actions: dict[str, Callable[..., ListChange]] = {**_WRITING, **_MOVING}
        if (action := actions.get(request.action)) is None:
            raise UserError(f"the action is one of {', '.join(actions)}")
        read = _written if request.action in _WRITING else _named
        entries = [*map(read, batch(request.entries, "entries"))]
        change = await self._make(partial(action, self._editor, entries, author(request.by)))
        takes_effect = request.action not in ("remove", "reject")
        return {"change": log_line(change), "warnings": await self._warnings(entries) if takes_effect else []}

    async def ImportEntries(self, request: pb.ImportEntriesRequest) -> object:
        entries = await asyncio.to_thread(
            read_upload,
            request.name,
            request.content,
            _kind(request.kind),
            scope=request.scope if request.HasField("scope") else None,
            expires=_to_come(request.expires) if request.HasField("expires") else None,
            encoding=request.encoding or None,
            anywhere=request.anywhere or None,
        )
        preview = _preview(await asyncio.to_thread(self._editor.preview, entries))
        making = partial(self._editor.add, entries, author(request.by), "import")
        change = None if request.dry_run else log_line(await self._make(making))
        return {**preview, "change": change, "warnings": await self._warnings(entries)}

    async def ExportEntries(self, request: pb.ExportEntriesRequest) -> object:
        kind, scope = _kind(request.kind), request.scope if request.HasField("scope") else None

        def export() -> str:
            if self._editor.page(kind, scope=scope, limit=1).total > MAX_EXPORT:
                raise UserError(f"the list has over {MAX_EXPORT:,} entries: run didyoumean {kind} export")
            scopes = dict.fromkeys(["", scope] if request.shared and scope else [scope])
            entries = (e for each in scopes for e in self._editor.entries(kind, each, request.everything))
            return "".join(csv_lines(entries, kind))

        return {"csv": await asyncio.to_thread(export)}

    async def ListChanges(self, request: pb.ListChangesRequest) -> object:
        page = request.search, request.offset, min(request.limit or 50, MAX_BATCH)
        changes, total = await asyncio.to_thread(self._editor.log, *page)
        return {"changes": changes, "total": total}

    async def UndoChange(self, request: pb.UndoChangeRequest) -> object:
        change = await self._make(partial(self._editor.undo, request.id, author(request.by)))
        return {"change": log_line(change)}

    async def RestoreLists(self, request: pb.RestoreListsRequest) -> object:
        change = await asyncio.to_thread(self._editor.restore, author(request.by))
        return {"change": change and log_line(change)}

    async def _make(self, making: Callable[[], ListChange]) -> ListChange:
        change = await asyncio.to_thread(making)
        count = change.added + change.changed + change.removed + change.proposed
        fields = {"event": "lists_changed", "action": change.action, "entries": count}
        log.info("the lists were changed (%s, %d entries)", change.action, count, extra=fields)
        await self._served.follow_the_lists()
        return change

    async def _warnings(self, entries: Sequence[Entry]) -> list[str]:
        """Why users may see no effect of these entries."""
        pins = [each for each in entries if each.kind is ListKind.PINNED and each.to][: cautions.MOST_PINS]
        found: list[str] = []
        for scope in [*dict.fromkeys(each.scope for each in entries)][: cautions.MOST_SHOWN]:
            found += await self._about(scope, [pin for pin in pins if pin.scope == scope])
        return found[: cautions.MOST_SHOWN]

    async def _about(self, name: str, pins: Sequence[Entry]) -> list[str]:
        """A pin for all indices is in order if the users of one of them see it."""

        def unseen(scope: Scope) -> list[str]:
            if pins and scope.behaviour.mode is Mode.SHADOW:
                return [f"Users will not see {pin} while {scope.name} is in shadow mode." for pin in pins]
            return [cautions.about_a_pin(pin, scope.rules, scope.correctors) for pin in pins]

        known = self._served.indices()
        answers = [await self._served.if_served(index, unseen) for index in ([name] if name else known)]
        if by_index := [each for each in answers if each is not None]:
            return [reasons[0] for reasons in zip(*by_index, strict=True) if all(reasons)]
        if name in known:
            return [f"Searches on {name} are not being corrected just now."]
        return [cautions.about_an_index(name, known)] if name else []


def _preview(differences: list[Difference]) -> dict[str, object]:
    new = [Difference(None, each.new) for each in differences if not (each.old and each.old.in_force)]
    listed = [each for each in differences if each.old and each.old.in_force]
    changed = [each for each in listed if each.old != each.new]
    return {
        "new": len(new),
        "changed": len(changed),
        "listed": len(listed) - len(changed),
        "entries": [logged_entry(each) for each in [*changed, *new][:_PREVIEWED]],
    }


def _kind(name: str) -> ListKind:
    if name not in list(ListKind):
        raise UserError(f"a list's kind is one of {', '.join(ListKind)}")
    return ListKind(name)


def _named(entry: pb.Entry) -> Entry:
    return make_entry(_kind(entry.kind), entry.term, entry.to, scope=entry.scope, note=entry.note)


def _written(entry: pb.Entry) -> Entry:
    if len(entry.term.strip().splitlines()) > 1:
        raise UserError("a term has several lines: send an entry for each, or use ImportEntries")
    made = make_entry(
        *(_kind(entry.kind), entry.term, entry.to),
        scope=entry.scope,
        expires=_to_come(entry.expires) if entry.HasField("expires") else None,
        note=entry.note,
        anywhere=entry.anywhere if entry.HasField("anywhere") else None,
    )
    return replace(made, changed=entry.changed)


def _to_come(expires: float) -> float:
    if not 0 < expires < 1e11:
        raise UserError("an expiry is in seconds since 1970")
    return to_come(expires, format_time(expires))
