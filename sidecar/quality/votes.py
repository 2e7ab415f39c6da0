"""Complaints and clicks by pair, counted by who sent them, so that no one searcher decides anything."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator

import msgspec

from sidecar.lists.editor import Editor
from sidecar.quality.events import Feedback, ShownPair, Vote
from sidecar.quality.store import COMPLAINTS, JournalStore, Retention

HOLD_BACK_AT = 3
"""How many users must complain of a pair."""
_VOTERS = 1024


def vote(event: Feedback, pair: ShownPair) -> Vote:
    """With no user, each key counts as one, and all events with neither count as one."""
    digest = hashlib.sha256(msgspec.msgpack.encode([event.id, event.user or event.key])).digest()
    voter = int.from_bytes(digest) % _VOTERS
    return Vote(pair.index, pair.typed, pair.suggested, event.time, voter, bool(event.user))


def votes(store: JournalStore, stream: Retention, days: float | None = None) -> Iterator[Vote]:
    """Newest first. By default, all that are kept."""
    found = store.latest(stream, stream.kept_days(store.days) if days is None else days)
    return map(msgspec.msgpack.Decoder(Vote).decode, found)


def voters(store: JournalStore, stream: Retention, *, only_users: bool) -> dict[ShownPair, int]:
    by_pair = defaultdict(set)
    for each in votes(store, stream):
        if each.is_user or not only_users:
            by_pair[ShownPair(each.index, each.typed, each.suggested)].add(each.voter)
    return {pair: len(found) for pair, found in by_pair.items()}


def hold_back(store: JournalStore, editor: Editor, pairs: Collection[ShownPair]) -> None:
    """Those of the pairs that several have complained of."""
    for pair, count in voters(store, COMPLAINTS, only_users=False).items():
        if count >= HOLD_BACK_AT and pair in pairs:
            editor.hold_back(pair.typed, pair.suggested, pair.index, count, f"{count} users complained")
