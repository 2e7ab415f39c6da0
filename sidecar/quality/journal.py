"""The journal's writing end. Callers append to memory, and `flush` takes it to the store."""

import hashlib
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from sidecar.correct.suggestion import MAX_QUERY_LENGTH, MAX_SUGGESTIONS
from sidecar.lists.editor import Editor
from sidecar.quality.events import EmptySearch, Feedback, Shown, ShownPair
from sidecar.quality.store import CLICKS, COMPLAINTS, COUNTED, DAY, SEARCHES, SHOWN, JournalStore, Retention
from sidecar.quality.votes import hold_back, vote
from sidecar.text.personal import is_personal

MAX_WAITING = 20_000
"""Searches, and as many feedback events, that wait for a store that is down."""
MAX_INDICES = 200
"""Index names that a process counts separately in a day. Callers choose them, so they need a bound."""
MAX_BY_USER = {"accept": 30, "click": 30, "complaint": 10}
"""Feedback events of one user that a process counts in a day."""
OTHER_INDICES = "(other)"
_MAX_USERS = 100_000
_MAX_TEXT = MAX_QUERY_LENGTH
_PATIENCE = 10
"""Seconds that feedback waits for its search, which a hook or another replica may still be holding."""

_encode = msgspec.msgpack.encode


class Journal:
    def __init__(self, store: JournalStore, editor: Editor | None = None) -> None:
        """With an `editor`, a pair that several users complain of is held back."""
        self.store, self._editor = store, editor
        self._complained, self._by_user = set[ShownPair](), Counter[int]()
        self._lock = threading.Lock()
        self._counts: Counter[tuple[int, str, str]] = Counter()
        self._searches: list[EmptySearch] = []
        self._feedback: list[tuple[float, Feedback]] = []
        self._tally: Counter[str] = Counter()
        self._day, self._indices = 0, set[str]()

    def count(self, index: str, *, searches: int, empty: int) -> None:
        """A hook saw so many searches, of which `empty` found nothing."""
        with self._lock:
            self._count(time.time(), index, "searches", searches)
            self._count(time.time(), index, "empty", empty)

    def record(self, search: EmptySearch) -> None:
        """Every search is counted, but the text of some is not kept."""
        typed_and_offered = [search.typed, *(each.text for each in search.offers)]
        is_kept = self.store.days != 0 and not any(map(is_personal, typed_and_offered))
        if is_personal(search.first_hit):
            search = replace(search, first_hit="")
        if search.near_miss and (search.offers or is_personal(search.near_miss.text)):
            search = replace(search, near_miss=None)
        offers = tuple(replace(each, text=each.text[:_MAX_TEXT]) for each in search.offers[:MAX_SUGGESTIONS])
        texts = {name: getattr(search, name)[:_MAX_TEXT] for name in ("index", "typed", "first_hit")}
        with self._lock:
            self._count(search.time, search.index, search.outcome)
            if not is_kept:
                return
            if len(self._searches) < MAX_WAITING:
                self._searches.append(replace(search, offers=offers, **texts))
            else:
                self._tally["dropped"] += 1

    def add_feedback(self, events: Sequence[Feedback]) -> bool:
        """False, with none of them taken, if too many are waiting."""
        with self._lock:
            if room := len(self._feedback) + len(events) <= MAX_WAITING:
                self._feedback += [(time.monotonic() + _PATIENCE, event) for event in events]
            return room

    def tally(self) -> Counter[str]:
        """Each figure's rise since the last call, for the metrics."""
        with self._lock:
            tally, self._tally = self._tally, Counter()
            return tally

    def flush(self, *, last: bool = False) -> None:
        """For one thread at a time. Raises UserError, and keeps what was not written for the next call."""
        if searches := self._searches[:]:
            pairs = (
                Shown(each.index, each.typed, offer.text, offer.reason == "pinned")
                for each in searches
                for offer in each.offers
            )
            self.store.put(SHOWN, {pair.id: _encode(pair) for pair in pairs})
            self.store.append(SEARCHES, [*map(_encode, searches)])
            with self._lock:
                del self._searches[: len(searches)]
        if waiting := self._feedback[:]:
            self._attribute(waiting, last)
        if counts := self._counts.copy():
            self.store.add(counts)
            with self._lock:
                self._counts -= counts
        if self._complained and self._editor:
            hold_back(self.store, self._editor, self._complained)
            self._complained.clear()

    def _attribute(self, waiting: list[tuple[float, Feedback]], last: bool) -> None:
        """Count each event under the search that showed its suggestion."""
        ids, counts_only = {event.id for _, event in waiting}, self.store.days == 0
        # With no searches to match against, every event is believed.
        blank = _encode(ShownPair(OTHER_INDICES, "", ""))
        shown = dict.fromkeys(ids, blank) if counts_only else self.store.get(SHOWN, ids)
        now, later, events = time.monotonic(), [], []
        for until, event in waiting:
            if event.id in shown or last or until < now:
                events.append(event)
            else:
                later.append((until, event))
        digests = [_digest(each, each.id in shown) for each in events]
        new = self.store.put_new(COUNTED, dict.fromkeys(filter(None, digests), b""))
        cast: dict[Retention, list[bytes]] = defaultdict(list)
        with self._lock:
            self._feedback[: len(waiting)] = later
            for event, digest in zip(events, digests, strict=True):
                if (digest and digest not in new) or self._is_too_busy(event):
                    continue
                new.discard(digest)
                if event.id not in shown:
                    self._count(event.time, event.index, "unmatched")
                    continue
                found = msgspec.msgpack.decode(shown[event.id], type=Shown)
                pair = ShownPair(event.index or found.index, found.typed, found.suggested)
                self._count(event.time, pair.index, f"{event.action}s")
                if event.action == "click" and event.position == event.first_position:
                    self._count(event.time, pair.index, "first_clicks")
                if event.action == "click" and event.user and not counts_only:
                    cast[CLICKS].append(_encode(vote(event, pair)))
                if event.action == "complaint" and not counts_only:
                    cast[COMPLAINTS].append(_encode(vote(event, pair)))
                    if self._editor and not found.is_pinned:
                        self._complained.add(pair)
        for stream, values in cast.items():
            self.store.append(stream, values)

    def _is_too_busy(self, event: Feedback) -> bool:
        """Whether its user has had their share of the day's figures, or has made this complaint."""
        if not event.user:
            return False
        if len(self._by_user) >= _MAX_USERS:  # Those who are nearest to the bound stay.
            self._by_user = Counter(dict(self._by_user.most_common(_MAX_USERS // 10)))
        share = hash((event.user, event.time // DAY, event.action))
        if event.action == "complaint":
            self._by_user[same := hash((share, event.id))] += 1
            if self._by_user[same] > 1:
                return True
        self._by_user[share] += 1
        return self._by_user[share] > MAX_BY_USER[event.action]

    def _count(self, when: float, index: str, figure: str, count: int = 1) -> None:
        if (today := int(time.time() // DAY)) != self._day:
            self._day, self._indices = today, set()
        if len(self._indices) < MAX_INDICES and len(index) <= _MAX_TEXT:
            self._indices.add(index)
        self._counts[int(when // DAY), index if index in self._indices else OTHER_INDICES, figure] += count
        self._tally[figure] += count


def searches(store: JournalStore, days: float, index: str = "") -> list[EmptySearch]:
    """Those of the last `days` that the journal still holds, newest first."""
    found = map(msgspec.msgpack.Decoder(EmptySearch).decode, store.latest(SEARCHES, days))
    since = time.time() - days * DAY  # a search may have waited long to be written
    return [each for each in found if index in ("", each.index) and each.time > since]


def _digest(event: Feedback, matched: bool) -> str:
    """Empty without a key. An event that went unmatched may still be counted when it is sent again."""
    identity = [event.action, event.id, event.position, event.key, matched]
    return hashlib.sha256(_encode(identity)).hexdigest()[:20] if event.key else ""
