"""A change that is about to be made: what to write, and what to say of it in the log."""

import time
from collections import Counter

from msgspec.structs import replace

from sidecar.lists.entries import Entry, EntryState, ListChange
from sidecar.lists.store import STEP_SIZE, Revision, Step

_EXAMPLES = 10


class ListEdit:
    def __init__(self) -> None:
        self.put: list[Entry] = []
        self.drop: list[Entry] = []
        self.effects: list[tuple[str, Entry]] = []
        """`+` added or changed, `-` removed, `?` proposed."""
        self._now = time.time()

    def set(self, old: Entry | None, new: Entry | None) -> None:
        """None is no entry. Adding what is there already changes nothing, not even its time."""
        if new is None:
            self.drop += [old] if old else []
        elif old is None or replace(new, added=old.added, changed=old.changed) != old:
            self.put.append(replace(new, changed=self._now))
        before, after = _effect(old), _effect(new)
        if new and after and after != before:
            self.effects.append(("+" if new.state is EntryState.ACTIVE else "?", new))
        elif old and before and not after:
            self.effects.append(("-", old))

    def summary(self, action: str, by: str) -> ListChange:
        signs = Counter(sign for sign, _ in self.effects)
        examples = tuple(describe(*effect) for effect in self.effects[:_EXAMPLES])
        return ListChange(self._now, by, action, signs["+"], signs["-"], signs["?"], examples)

    def steps(self, head: Revision | None, change: ListChange) -> list[Step]:
        steps = []
        for start in range(0, max(len(self.put), len(self.drop), 1), STEP_SIZE):
            head, part = Revision.after(head), slice(start, start + STEP_SIZE)
            steps.append(Step(head, self.put[part], self.drop[part]))
        steps[-1].change = change
        return steps


def describe(sign: str, entry: Entry) -> str:
    return f"{sign} {entry.kind} {entry}" + (f" ({entry.scope})" if entry.scope else "")


def _effect(entry: Entry | None) -> object:
    return entry and entry.state is not EntryState.REMOVED and (entry.state, entry.to, entry.expires)
