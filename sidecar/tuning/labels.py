"""What is known of what an index's queries meant: one label a query, from the source that is trusted most."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

import msgspec

from sidecar.corpus.learnt import storable_pairs
from sidecar.corpus.priors import Pair
from sidecar.correct.suggestion import MAX_QUERY_LENGTH
from sidecar.lists.editor import Editor
from sidecar.lists.entries import EVERY_INDEX, ListKind
from sidecar.quality import audit
from sidecar.quality.events import GivenPair
from sidecar.quality.store import CLICKS, COMPLAINTS, GIVEN, JournalStore
from sidecar.quality.votes import voters
from sidecar.text.fold import normal

LEAST_LABELS = 20
MAX_LABELS = 5_000
"""Of each source."""
LEAST_USERS = 2
"""How many must agree on a click, a complaint or a retyping."""


class Source(StrEnum):
    """The most trusted first."""

    VERDICTS = "verdicts"
    LISTS = "lists"
    PAIRS = "pairs"
    RETYPINGS = "retypings"
    FEEDBACK = "feedback"


class Label(NamedTuple):
    typed: str
    source: Source
    right: tuple[str, ...] = ()
    """What it may have meant. If that is `typed`, silence is right."""
    wrong: tuple[str, ...] = ()

    @property
    def is_as_meant(self) -> bool:
        return self.typed in self.right

    @property
    def digest(self) -> int:
        """Too short to tell the text, so it may be stored where `forget` does not look."""
        return zlib.crc32(msgspec.msgpack.encode(self))


def remember(store: JournalStore, index: str, pairs: Iterable[Pair], source: Source) -> None:
    """A file of pairs takes the place of the one before. Retypings add up."""
    least = LEAST_USERS if source is Source.RETYPINGS else 0
    given = [
        GivenPair(index, typed, meant, source)
        for typed, meant, users in storable_pairs(pairs)
        if users >= least and max(len(typed), len(meant)) <= MAX_QUERY_LENGTH
    ]
    values = {hashlib.sha256(each).hexdigest()[:20]: each for each in map(msgspec.msgpack.encode, given)}
    values = dict(sorted(values.items())[:MAX_LABELS])  # by digest, so a sample of a long file is a fair one
    store.put(GIVEN, values)
    if source is Source.PAIRS:
        earlier = {key for key, each in _given(store) if (each.index, each.source) == (index, source)}
        store.delete(GIVEN, earlier - values.keys())


def labels_of(store: JournalStore, editor: Editor, index: str, learnt: Iterable[Pair] = ()) -> list[Label]:
    """`learnt` holds the pairs of `build --pairs`."""
    labels: dict[str, Label] = {}
    counts, order = dict.fromkeys(Source, 0), list(Source)
    said = [*_said(store, editor, index), *((Source.RETYPINGS, *pair[:2], True) for pair in learnt)]
    for source, typed, fix, is_right in sorted(said, key=lambda row: order.index(row[0])):
        key = normal(typed)
        if key not in labels and counts[source] < MAX_LABELS:
            labels[key], counts[source] = Label(typed, source), counts[source] + 1
        # A source that only rules fixes out leaves a lesser one to say what was meant.
        if (label := labels.get(key)) and fix not in label.wrong:
            if not is_right and (label.source is source or not label.right):
                right = tuple(each for each in label.right if each != fix)
                labels[key] = label._replace(right=right, wrong=tuple(sorted([*label.wrong, fix])))
            elif is_right and (label.source is source or not label.right):
                labels[key] = label._replace(right=tuple(sorted({*label.right, fix})))
    return list(labels.values())


def _said(store: JournalStore, editor: Editor, index: str) -> Iterator[tuple[Source, str, str, bool]]:
    """Each with what was typed, a fix, and whether that is right."""
    for week in audit.kept_weeks(store):
        for item in [*week.items, *week.near_misses]:
            if item.index == index and item.verdict in ("right", "wrong"):
                yield Source.VERDICTS, item.typed, item.suggested, item.verdict == "right"
    for kind in (ListKind.PINNED, ListKind.BLOCKED):
        for entry in [*editor.entries(kind, index), *editor.entries(kind, EVERY_INDEX)]:
            if not entry.held_back:  # No admin has looked at it yet.
                yield Source.LISTS, entry.term, entry.to, kind is ListKind.PINNED
    for _, given in sorted(_given(store), key=lambda row: row[0]):
        if given.index == index:
            yield Source(given.source), given.typed, given.suggested, True
    clicks, complaints = (voters(store, stream, only_users=True) for stream in (CLICKS, COMPLAINTS))
    for pair in clicks | complaints:
        # Users click on what they are given, and seldom trouble to complain.
        against = complaints.get(pair, 0)
        if pair.index == index and (against >= LEAST_USERS or clicks.get(pair, 0) >= LEAST_USERS):
            yield Source.FEEDBACK, pair.typed, pair.suggested, against < LEAST_USERS


def _given(store: JournalStore) -> Iterator[tuple[str, GivenPair]]:
    return ((key, msgspec.msgpack.decode(value, type=GivenPair)) for key, value in store.items(GIVEN))
