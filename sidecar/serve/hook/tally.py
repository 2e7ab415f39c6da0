"""What a hook has to report to the sidecar, and what it learns in return. Java has Reporter."""

import threading
from collections import Counter

from sidecar.query.limits import MAX_INDEX_LENGTH, MAX_PER_REPORT
from sidecar.serve.v1 import didyoumean_pb2 as pb

REPORT_SECONDS = 0.5
_MAX_WATCHED = 16 * MAX_PER_REPORT


class Tally:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self.watched: set[str] = set()
        """Names whose searches the sidecar wants to see even when they have hits."""
        self._lock = threading.Lock()
        self._searches, self._empty = Counter[str](), Counter[str]()
        self._outcomes: list[pb.Outcome] = []

    def count(self, index: str, *, empty: bool) -> None:
        with self._lock:
            if index in self._searches or (
                len(self._searches) < MAX_PER_REPORT and len(index) <= MAX_INDEX_LENGTH
            ):
                self._searches[index] += 1
                self._empty[index] += empty

    def add(self, outcome: pb.Outcome) -> None:
        with self._lock:
            if len(self._outcomes) < MAX_PER_REPORT:
                self._outcomes.append(outcome)

    def take(self) -> pb.ReportRequest:
        """All since the last report."""
        with self._lock:
            searches, empty, outcomes = self._searches, self._empty, self._outcomes
            self._searches, self._empty, self._outcomes = Counter(), Counter(), []
        counts = [
            pb.Count(index=name, searches=number, empty=empty[name]) for name, number in searches.items()
        ]
        return pb.ReportRequest(counts=counts, outcomes=outcomes)

    def learn(self, report: pb.ReportRequest, response: pb.ReportResponse) -> None:
        counted = {each.index for each in report.counts}
        kept = self.watched - counted if len(self.watched) <= _MAX_WATCHED else set()
        self.watched = kept.union(response.watched)
