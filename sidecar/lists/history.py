"""The change log as people read it, and taking a change back."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from sidecar.errors import Conflict, UserError
from sidecar.lists.edit import ListEdit
from sidecar.lists.entries import Difference, Entry, ListChange
from sidecar.lists.store import BATCH, STEP_SIZE, ListStore, Step, stored_versions
from sidecar.text.fold import normal
from sidecar.times import format_time

HOLD_BACK, RESTORE = "hold back", "restore"
"""The actions that have no undo. A pair would only be held back again: it is rejected instead."""
_MATCHES_SHOWN = 10


class FieldChange(msgspec.Struct):
    field: str
    old: str
    new: str


class LoggedEntry(msgspec.Struct):
    kind: str
    scope: str
    term: str
    to: str
    fields: list[FieldChange]


class LogLine(msgspec.Struct):
    """admin.proto's `Change` defines each."""

    time: float
    by: str
    action: str
    added: int
    removed: int
    proposed: int
    examples: Sequence[str]
    changed: int
    id: str
    entries: list[LoggedEntry]
    matches: list[str]
    undoable: bool
    undone: bool


def log_line(change: ListChange, search: str = "", *, undone: bool = False) -> LogLine:
    wanted = normal(search)
    return LogLine(
        *(change.time, change.by, change.action, change.added, change.removed, change.proposed),
        examples=change.examples,
        changed=change.changed,
        id=change.id,
        entries=[*map(logged_entry, change.differences)],
        matches=[each for each in change.others if wanted and wanted in normal(each)][:_MATCHES_SHOWN],
        undoable=_is_undoable(change) and not undone,
        undone=undone,
    )


def log_page(changes: Sequence[ListChange], search: str, rows: slice) -> tuple[list[LogLine], int]:
    """Of `changes`, newest first: some of those that hold the text, and how many do."""
    undone, wanted = set[str](), normal(search)
    for change in changes:
        if change.undoes and change.id not in undone:
            undone.add(change.undoes)
    found = [each for each in changes if not wanted or wanted in normal(_words(each))]
    return [log_line(each, search, undone=each.id in undone) for each in found[rows]], len(found)


def logged_entry(difference: Difference) -> LoggedEntry:
    old, new = map(_fields, difference)
    entry = difference.new or difference.old
    assert entry
    fields = [FieldChange(name, old.get(name, ""), new.get(name, "")) for name in {**old, **new}]
    # Where the entry came or went, its fix stands in the heading and its source says nothing new.
    unsaid = () if all(difference) else ("fix", "source")
    shown = [each for each in fields if each.old != each.new and each.field not in unsaid]
    return LoggedEntry(entry.kind, entry.scope, entry.term, entry.to, shown)


def reversal(store: ListStore, change: ListChange) -> ListEdit:
    """It is refused if any of the entries has been changed since."""
    if not _is_undoable(change):
        raise UserError(f"that line of the log ({change.action}) cannot be undone")
    edit = ListEdit()
    edit.undoes = change.id
    made = {entry.id: each for each in _differences(store, change) if (entry := each.new or each.old)}
    for (old, new), now in zip(made.values(), stored_versions(store, list(made)), strict=True):
        if _essence(now) != _essence(new):
            raise Conflict(f"{now or new} has been changed since: undo the later change first")
        edit.set(now, old)
    return edit


def _is_undoable(change: ListChange) -> bool:
    return bool(change.id and change.differences) and change.action not in (HOLD_BACK, RESTORE)


def _differences(store: ListStore, change: ListChange) -> Iterator[Difference]:
    first, count = change.steps
    steps: list[Step] = []
    for start in range(first, first + count, at_once := BATCH // STEP_SIZE):
        steps += store.steps(start, min(at_once, first + count - start))
    numbers = [step.revision.number for step in steps]
    if numbers != [*range(first, first + count)] or steps[-1].revision.token != change.id:
        raise UserError("that change is too old or too large to be undone")
    for step in steps:
        was = {entry.id: entry for entry in step.was}
        yield from (Difference(was.get(entry.id), entry) for entry in step.put)
        yield from (Difference(entry, None) for entry in step.drop)


def _essence(entry: Entry | None) -> Entry | None:
    return entry and replace(entry, changed=0)


def _words(change: ListChange) -> str:
    details = (f"{each.to} {each.note}" for difference in change.differences for each in difference if each)
    return " ".join([change.by, change.action, *change.examples, *change.others, *details])


def _fields(entry: Entry | None) -> dict[str, str]:
    if entry is None:
        return {}
    return {
        "state": "held back" if entry.held_back else "rejected" if entry.rejected else entry.state.value,
        "fix": entry.to,
        "anywhere": "yes" if entry.anywhere else "",
        "expires": format_time(entry.expires) if entry.expires else "",
        "note": entry.note,
        "source": ", ".join(entry.sources),
    }
