"""All the searches of some logs as arrays, with UBI's clicks joined in. Users are kept only as hashes."""

import math
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sidecar.logs.read import UBI_EVENTS, UBI_QUERIES, Log
from sidecar.logs.records import Event
from sidecar.text.fold import fold
from sidecar.text.personal import is_personal

_CHOICES = ("click", "add_to_cart", "purchase")
_REPORT_EVERY = 50_000


@dataclass(frozen=True, slots=True)
class History:
    texts: list[str]
    """The distinct queries, case and width aside."""
    text: NDArray[np.int32]
    """For each search, its place in `texts`."""
    count: NDArray[np.int64]
    time: NDArray[np.float64]
    """NaN if unknown."""
    hits: NDArray[np.int8]
    """1 for some, 0 for none, -1 if unknown."""
    clicked: NDArray[np.bool_]
    corrected: NDArray[np.bool_]
    user: NDArray[np.int64]
    """0 if unknown."""
    users: NDArray[np.int64]
    """The distinct users of each row, where the log is a report that gives them."""


def read_history(logs: Sequence[Log], progress: Callable[[int], None] = lambda _: None) -> History:
    places: dict[str, int] = {}
    text, time, flags = array("i"), array("d"), array("b")
    count, user, users, ids, clicked_ids = (array("q") for _ in range(5))
    for log in logs:
        before = len(text) + len(clicked_ids)
        for each in log.records(UBI_QUERIES, UBI_EVENTS):
            if isinstance(each, Event):
                # A click on a suggestion is no vote for the query as typed.
                on_suggestion = any("suggestion" in name for name in [each.action, *each.fields])
                chosen = any(word in each.action for word in _CHOICES) and not on_suggestion
                clicked_ids.append(hash(each.query_id) if chosen else 0)
                continue
            if is_personal(each.text):
                continue
            text.append(places.setdefault(fold(each.text), len(places)))
            time.append(math.nan if each.time is None else each.time)
            flags.extend((-1 if each.hits is None else each.hits > 0, bool(each.clicks), each.corrected))
            count.append(each.count)
            user.append(hash(each.user))  # that of "" is 0
            users.append(each.users or 0)
            ids.append(hash(each.id))
            if not len(text) % _REPORT_EVERY:
                progress(len(text))
        if len(text) + len(clicked_ids) == before:
            raise log.holds_nothing()
    if not text:
        raise logs[0].holds_nothing()
    hits, clicked, corrected = np.asarray(flags).reshape(-1, 3).T
    joined = np.isin(np.asarray(ids), np.setdiff1d(clicked_ids, [0]))
    columns = np.asarray(text), np.asarray(count), np.asarray(time)
    return History(
        [*places], *columns, hits, (clicked > 0) | joined, corrected > 0, np.asarray(user), np.asarray(users)
    )
