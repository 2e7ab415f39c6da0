"""What a store of the journal must do, and the bounds of what it holds."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from sidecar.errors import UserError

DAY = 86_400


class Retention(NamedTuple):
    """A stream or table, which holds no more than `entries` and nothing older than `days`."""

    name: str
    entries: int
    days: int

    def kept_days(self, asked: int | None) -> int:
        """`asked` is --journal-days. COUNTED ignores it: it holds no text, and imports need all its days."""
        return self.days if asked is None or self is COUNTED else asked


SEARCHES = Retention("searches", 100_000, 30)
COMPLAINTS = Retention("complaints", 10_000, 30)
CLICKS = Retention("clicks", 20_000, 30)
SHOWN = Retention("shown", 100_000, 30)
"""Pairs by suggestion id."""
COUNTED = Retention("counted", 200_000, 30)
"""Digests of the feedback that came with a key."""
SAMPLES = Retention("samples", 3_000, 91)
VERDICTS = Retention("verdicts", 3_000, 91)
GIVEN = Retention("given", 50_000, 400)
"""The pairs that `tune` was given."""
STREAMS = (SEARCHES, COMPLAINTS, CLICKS)
TABLES = (SHOWN, COUNTED, SAMPLES, VERDICTS, GIVEN)
COUNTER_DAYS = 400

Counts = Mapping[tuple[int, str, str], int]
"""By UTC day since 1970, index and figure."""


class JournalStore(Protocol):
    """Safe for several threads and processes. Each method raises UserError when the store cannot be used."""

    days: int | None
    """How long texts are kept. None for the default of each stream and table."""

    def append(self, stream: Retention, values: Sequence[bytes]) -> None: ...

    def latest(self, stream: Retention, days: float) -> list[bytes]:
        """What was appended in the last `days`, newest first."""

    def put(self, table: Retention, values: Mapping[str, bytes]) -> None: ...

    def put_new(self, table: Retention, values: Mapping[str, bytes]) -> set[str]:
        """Leaves the keys that are there alone, and returns the others."""

    def get(self, table: Retention, keys: Collection[str]) -> dict[str, bytes]: ...

    def items(self, table: Retention) -> Iterator[tuple[str, bytes]]: ...

    def delete(self, table: Retention, keys: Collection[str]) -> None: ...

    def erase(self, stream: Retention, matches: Callable[[bytes], bool]) -> int:
        """Take out the values that match, and count them."""

    def compact(self) -> None:
        """Leave no trace of what was taken out."""

    def add(self, counts: Counts) -> None: ...

    def counts(self, days: range) -> Counts: ...

    def prune(self) -> None:
        """Drop what is past its retention."""


def check_days(days: int | None) -> None:
    if not 0 <= (days or 0) <= COUNTER_DAYS:
        raise UserError(f"--journal-days must be from 0 to {COUNTER_DAYS}")
