"""A change that is about to be made: what to write, and what to say of it in the log."""

import time
from collections import Counter

from msgspec.structs import replace

from sidecar.lists.entries import Difference, Entry, EntryState, ListChange
from sidecar.lists.store import STEP_SIZE, Revision, Step

_EXAMPLES = 10
_SEARCHABLE = 2000
"""The entries of one change that a search of the log can find."""


class ListEdit:
    def __init__(self, *, by_harvest: bool = False) -> None:
        """A harvest's notes and sources are its evidence, which changes with every run and is not logged."""
        self.put: list[Entry] = []
        self.drop: list[Entry] = []
        self.effects: list[tuple[str, Entry]] = []
        """`+` added, `~` changed, `-` removed, `?` proposed."""
        self.undoes = ""
        self._was: dict[str, Entry] = {}
        self._differences: list[Difference] = []
        self._by_harvest, self._now = by_harvest, time.time()

    def set(self, old: Entry | None, new: Entry | None) -> None:
        """None is no entry. Adding what is there already changes nothing, not even its time."""
        if new is None:
            self.drop += [old] if old else []
        elif old is None or replace(new, added=old.added, changed=old.changed) != old:
            self.put.append(replace(new, changed=self._now))
            self._was |= {old.id: old} if old else {}
        if (entry := new or old) and (sign := self._sign(old, new)):
            self.effects.append((sign, entry))
            if len(self._differences) < _EXAMPLES:
                self._differences.append(Difference(old, new))

    def summary(self, action: str, by: str) -> ListChange:
        signs = Counter(sign for sign, _ in self.effects)
        examples = tuple(describe(*effect) for effect in self.effects[:_EXAMPLES])
        others = tuple(describe(*effect) for effect in self.effects[_EXAMPLES:_SEARCHABLE])
        return ListChange(
            *(self._now, by, action, signs["+"], signs["-"], signs["?"], examples),
            changed=signs["~"],
            differences=tuple(self._differences),
            others=others,
            undoes=self.undoes,
        )

    def steps(self, head: Revision | None, change: ListChange) -> list[Step]:
        """It also tells `change` which steps are its own."""
        steps = []
        for start in range(0, max(len(self.put), len(self.drop), 1), STEP_SIZE):
            head, part = Revision.after(head), slice(start, start + STEP_SIZE)
            was = [old for new in self.put[part] if self._was and (old := self._was.get(new.id))]
            steps.append(Step(head, self.put[part], self.drop[part], was=was))
        change.id, change.steps = steps[-1].revision.token, (steps[0].revision.number, len(steps))
        steps[-1].change = change
        return steps

    def _sign(self, old: Entry | None, new: Entry | None) -> str:
        was_there = old is not None and old.state is not EntryState.REMOVED
        if new is None or new.state is EntryState.REMOVED:
            return "-" if was_there else ""
        if old and self._logged(old) == self._logged(new):
            return ""
        if new.state is EntryState.PROPOSED:
            return "?"
        stays = old and old.until > self._now and old.held_back == new.held_back
        return "~" if stays else "+"

    def _logged(self, entry: Entry) -> object:
        evidence = () if self._by_harvest else (entry.note, entry.sources)
        return entry.state, entry.to, entry.expires, entry.anywhere, evidence


def describe(sign: str, entry: Entry) -> str:
    return f"{sign} {entry.kind} {entry}" + (f" ({entry.scope})" if entry.scope else "")
