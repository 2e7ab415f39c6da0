"""What each action makes of an entry. Each takes the entry as it was named, and the stored one if any."""

import time

from msgspec.structs import replace

from sidecar.errors import Conflict, UserError
from sidecar.lists.entries import MANUAL, NEVER, Entry, EntryState, ListKind
from sidecar.text.fold import normal
from sidecar.times import format_time


def added(named: Entry, old: Entry | None) -> Entry:
    """An entry that is in force keeps whatever is not given, and no harvest retires it from now on."""
    if named.kind.has_pairs and not named.to and named.state is not EntryState.REMOVED:
        raise UserError(f"{named.term} needs its fix")
    if not (old and old.in_force and named.state is EntryState.ACTIVE):
        return _with_details(named, named, named.expires)
    is_adopted = (old.harvested and not named.harvested) or old.held_back
    kept = replace(old, note=named.note or old.note, sources=named.sources if is_adopted else old.sources)
    return _with_details(kept, named, named.expires or old.expires)


def created(named: Entry, old: Entry | None) -> Entry:
    if old and old.in_force:
        raise Conflict(f"{old} is already listed for {old.place}")
    return added(named, old)


def edited(named: Entry, old: Entry | None) -> Entry:
    """The note, the expiry and a pin's fix. `named.changed` is the version that was seen, or 0 for any."""
    if not old or old.state is not EntryState.ACTIVE:
        raise Conflict(f"{named.term} is no longer listed for {named.place}")
    if named.changed not in (0, old.changed):
        raise Conflict(f"someone else changed {old.term} at {format_time(int(old.changed))}")
    new = _with_details(replace(old, note=named.note), named, named.expires)
    return old if new == old else replace(new, edited=True)


def removed(named: Entry, old: Entry | None) -> Entry:
    if old and old.state is EntryState.REMOVED:
        return old
    return replace(old or named, state=EntryState.REMOVED, rejected=bool(old and old.awaits_review))


def put_back(named: Entry, old: Entry | None) -> Entry:
    """What was rejected returns to the review queue. An expiry that has passed is cleared."""
    if not old or (old.state is not EntryState.REMOVED and not old.expired):
        raise Conflict(f"{named} is neither removed nor expired for {named.place}")
    if old.kind.has_pairs and not old.to:
        raise UserError(f"{old.term} needs its fix")
    is_proposal = old.rejected and old.kind is not ListKind.BLOCKED
    state = EntryState.PROPOSED if is_proposal else EntryState.ACTIVE
    return replace(old, state=state, expires=None if old.expired else old.expires, rejected=False)


def approved(named: Entry, old: Entry | None) -> Entry:
    return replace(_proposal(named, old), state=EntryState.ACTIVE, sources=(MANUAL,), added=int(time.time()))


def rejected(named: Entry, old: Entry | None) -> Entry:
    return removed(named, _proposal(named, old))


def _with_details(entry: Entry, named: Entry, expires: float | None) -> Entry:
    to = named.to if named.to and named.kind is ListKind.PINNED else entry.to
    anywhere = entry.anywhere if named.anywhere is None else named.anywhere or None
    return replace(entry, to=to, expires=None if expires == NEVER else expires, anywhere=anywhere)


def _proposal(named: Entry, old: Entry | None) -> Entry:
    if not old or not old.awaits_review:
        what = {ListKind.PINNED: "pin", ListKind.BLOCKED: "pair"}.get(named.kind, "term")
        raise UserError(f"the review queue of {named.place} has no {what} {named}")
    if named.to and normal(named.to) != normal(old.to):
        raise UserError(f"the proposal has changed to {old}")
    return old
