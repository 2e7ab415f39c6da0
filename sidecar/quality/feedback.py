"""Feedback as applications send it: in the API's own form, or as User Behavior Insights (UBI) events."""

import re
import time
from collections.abc import Iterable
from itertools import islice
from typing import cast, get_args

import msgspec
from msgspec.structs import replace

from sidecar.correct.suggestion import suggestion_id
from sidecar.errors import UserError
from sidecar.lists.editor import Editor
from sidecar.logs.records import Event
from sidecar.quality.events import Action, Feedback
from sidecar.quality.journal import Journal
from sidecar.quality.store import COUNTED, DAY, JournalStore

_ID = re.compile(r"[0-9a-f]{16}")
_ATTRIBUTE = "event_attributes.did_you_mean."
_UBI_ACTIONS = {
    "did_you_mean_accept": "accept",
    "click": "click",
    "click_through": "click",
    "did_you_mean_complaint": "complaint",
}
_UBI_USERS = ("user_id", "client_id", "session_id")
_BATCH = 2_000


class Imported(msgspec.Struct):
    events: int
    """Those that name a suggestion and are recent enough."""
    counted: int
    unmatched: int
    """Events about no suggestion that was shown. Those neither counted nor unmatched are repeats."""
    problems: list[str]


def feedback(
    action: str = "",
    id: str = "",
    typed: str = "",
    suggested: str = "",
    position: int = 0,
    index: str = "",
    key: str = "",
    user: str = "",
) -> Feedback:
    if action not in get_args(Action):
        raise UserError("the action of feedback is accept, click or complaint")
    if not (_ID.fullmatch(id) if id else typed and suggested):
        raise UserError("feedback needs the suggestion's id (16 hex digits), or both typed and suggested")
    if action == "click" and position < 1:
        raise UserError("a click needs the position of the hit, from 1")
    if max(len(index), len(key), len(user)) > 256:
        raise UserError("the index, key and user of feedback have at most 256 characters")
    id = id or suggestion_id(typed, suggested)
    return Feedback(action=cast(Action, action), id=id, position=position, index=index, key=key, user=user)


def from_ubi(events: Iterable[Event], problems: list[str]) -> list[Feedback]:
    """Feedback from the events that name a suggestion. Each unusable one adds a line to `problems`.

    UBI leaves open whether positions count from 0 or from 1. They count from 0 if any of `events` has that.
    """
    converted, first = [], 1
    for number, event in enumerate(events, 1):
        first = 0 if event.position == 0 else first
        named = {
            name: texts[0]
            for name in ("id", "typed", "suggested", "index")
            if (texts := event.fields.get(_ATTRIBUTE + name))
        }
        if not named or event.action not in _UBI_ACTIONS:
            continue
        now = time.time()
        when = min(event.time or now, now)
        if when < now - (COUNTED.days - 1) * DAY:  # it could no longer be told from a repeat
            continue
        action = _UBI_ACTIONS[event.action]
        position = event.position if action == "click" else 0
        try:
            key = event.query_id[:256] or str(event.time or "")
            users = (text for name in _UBI_USERS for text in event.fields.get(name, ()) if text)
            named |= {"key": key, "user": next(users, "")[:256]}
            made = feedback(action, position=-1 if position is None else position or 1, **named)
            converted.append(replace(made, position=position, time=when))
        except UserError as error:
            problems.append(f"event {number}: {error}")
    return [replace(each, first_position=first) for each in converted]


def import_ubi(store: JournalStore, events: Iterable[Event], editor: Editor | None = None) -> Imported:
    journal, problems, total = Journal(store, editor), list[str](), 0
    converted = iter(from_ubi(events, problems))
    while batch := list(islice(converted, _BATCH)):
        journal.add_feedback(batch)
        journal.flush(last=True)
        total += len(batch)
    tally = journal.tally()
    return Imported(total, sum(tally[f"{each}s"] for each in get_args(Action)), tally["unmatched"], problems)
