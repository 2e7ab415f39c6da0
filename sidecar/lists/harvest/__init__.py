"""Harvest whitelist terms and pins from source code and query logs, and work out what a rerun changes."""

from collections.abc import Iterable

from msgspec.structs import replace

from sidecar.lists.edit import ListEdit
from sidecar.lists.entries import EVERY_INDEX, Entry, EntryState, ListKind, id_prefix
from sidecar.lists.store import ListStore


def reconcile(store: ListStore, scope: str, source: str, found: Iterable[Entry]) -> ListEdit:
    """Make the lists say what `source` now holds. An admin's entries and removals stay as they are."""

    def stored(scope: str) -> dict[str, Entry]:
        return {
            e.id: e
            for kind in (ListKind.WHITELIST, ListKind.PINNED)
            for e in store.scan(id_prefix(kind, scope))
        }

    edit, there, held = ListEdit(by_harvest=True), stored(scope), {entry.id: entry for entry in found}
    for entry in stored(EVERY_INDEX).values() if scope else ():
        if entry.state is EntryState.REMOVED:  # for all indices, so for this one too
            held.pop(replace(entry, scope=scope).id, None)
    for key, new in held.items():
        if (old := there.pop(key, None)) is None or old.harvested:
            edit.set(old, _as_edited(old, _merged(old, new, source)))
    for old in there.values():
        if old.harvested and source in old.sources:
            edit.set(old, _without(old, source))
    return edit


def _as_edited(old: Entry | None, new: Entry) -> Entry:
    return replace(new, note=old.note, expires=old.expires, edited=True) if old and old.edited else new


def _without(entry: Entry, source: str) -> Entry | None:
    others = tuple(each for each in entry.sources if each != source)
    return replace(entry, sources=others) if others else None


def _merged(old: Entry | None, new: Entry, source: str) -> Entry:
    """Merge one harvest's entry into the stored one. Only sources that agree with the result are listed."""
    if old is None:
        return new
    others = _without(old, source)
    if others is None:
        return replace(new, added=old.added) if old.state is new.state else new
    if (others.state, others.to) == (new.state, new.to):
        return replace(others, sources=tuple(sorted([*others.sources, source])))
    return new if new.state is EntryState.ACTIVE else others
