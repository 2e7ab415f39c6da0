"""The background work of a running sidecar's journal: write it out, keep it in bounds, raise the alert."""

import asyncio
import threading
import time

from sidecar.errors import UserError
from sidecar.processes.log import log
from sidecar.quality import audit
from sidecar.quality.journal import Journal
from sidecar.quality.store import DAY, Counts
from sidecar.serve import metrics

_FLUSH_SECONDS = 0.5
_REVIEW_SECONDS = 15


class Upkeep:
    def __init__(self, journal: Journal) -> None:
        self.problem = ""
        """Why the journal could not be written the last time."""
        self.last_search: dict[str, float] = {}
        """By index, when its count of searches was last seen to rise, on this replica or another."""
        self._journal = journal
        self._searches: Counts | None = None
        self._next_review, self._alerted = 0.0, ""
        self._turn = threading.Lock()  # cancelling `run` does not stop a round that has begun

    def review_soon(self) -> None:
        self._next_review = 0.0

    def notice(self, counts: Counts) -> None:
        """Take note of the journal's latest counts."""
        now, before = time.time(), self._searches
        today = {key: count for key, count in counts.items() if key[0] == now // DAY and key[2] == "searches"}
        for key, count in today.items():
            if before is not None and count > before.get(key, 0):
                self.last_search[key[1]] = now
        self._searches = today

    async def run(self) -> None:
        try:
            while True:
                await asyncio.to_thread(self._round)
                await asyncio.sleep(_FLUSH_SECONDS)
        finally:
            await asyncio.to_thread(self._round, last=True)

    def _round(self, last: bool = False) -> None:
        """Never raises, since a failing journal must not stop the corrector."""
        with self._turn:
            try:
                self._journal.flush(last=last)
                if not last and (self.problem or time.monotonic() >= self._next_review):
                    self._review()
                if self.problem:
                    log.info("the journal is being written again", extra={"event": "journal_up"})
                self.problem = ""
            except Exception as error:
                if not self.problem:
                    unexpected = not isinstance(error, UserError)
                    fields = {"event": "journal_down"}
                    log.warning("the journal waits in memory: %s", error, exc_info=unexpected, extra=fields)
                self.problem = str(error) or repr(error)
            metrics.JOURNAL_WRITABLE.set(not self.problem)
            metrics.count(self._journal.tally())

    def _review(self) -> None:
        self._next_review = time.monotonic() + _REVIEW_SECONDS
        self._journal.store.prune()
        today = int(time.time() // DAY)
        self.notice(self._journal.store.counts(range(today, today + 1)))
        settled = audit.latest_settled(self._journal.store)
        metrics.AUDIT_WRONG.set(settled.wrong / audit.SIZE if settled else 0)
        if settled and settled.alert and settled.week != self._alerted:
            self._alerted = settled.week
            fields = {"event": "audit_alert", "week": settled.week, "wrong": settled.wrong}
            message = "%d of %d audited corrections are wrong. %s"
            log.warning(message, settled.wrong, len(settled.items), settled.recommendation, extra=fields)
