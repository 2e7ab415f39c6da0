"""What /metrics shows. No label holds a query or an index name, so their number is bounded."""

import os
from collections.abc import Mapping

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

_BUCKETS = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1)


def _gauge(name: str, help: str) -> Gauge:
    return Gauge(name, help, multiprocess_mode="mostrecent")


CALLS = Counter("didyoumean_calls", "gRPC calls by how they ended.", ["method", "outcome"])
SECONDS = Histogram(
    "didyoumean_call_seconds", "Time to answer a gRPC call, waiting included.", buckets=_BUCKETS
)
STAGE = Histogram("didyoumean_stage_seconds", "The parts of that time.", ["stage"], buckets=_BUCKETS)
READY = _gauge("didyoumean_ready", "1 when /readyz answers 200.")
SNAPSHOTS_LOADED = Counter("didyoumean_snapshots_loaded", "Snapshots taken into use.")
SNAPSHOTS_CURRENT = _gauge("didyoumean_snapshots_current", "0 while a snapshot is missing, or was refused.")
RESTARTS = Counter("didyoumean_restarts", "Times a process died and was started again.", ["process"])
LISTS_CURRENT = _gauge("didyoumean_lists_current", "0 while the last good copy of the lists is being served.")
JOURNAL_WRITABLE = _gauge("didyoumean_journal_writable", "0 while the journal cannot be written.")
NODES_DOWN = _gauge("didyoumean_nodes_down", "Nodes of --cluster that do not answer the proxy's probe.")
AUDIT_WRONG = _gauge("didyoumean_audit_wrong_ratio", "The wrong share of the latest settled audit sample.")

_REFUSED = Counter(
    "didyoumean_refused_checks", "Requests of the proxy's that the caller may not make.", ["api"]
)
REFUSED = {api: _REFUSED.labels(api) for api in ("_msearch", "_search", "_render/template")}
_OUTCOMES = Counter("didyoumean_corrections", "Zero-hit searches by what came of them.", ["outcome"])
_FEEDBACK = Counter("didyoumean_feedback", "Feedback on suggestions. Clicks include first_clicks.", ["kind"])
_FIGURES = {
    "searches": Counter("didyoumean_searches", "All searches that the hooks saw."),
    "empty": Counter("didyoumean_empty_searches", "Those that found nothing."),
    "dropped": Counter("didyoumean_journal_dropped", "Searches counted, but left out of the journal."),
    **{
        name: _OUTCOMES.labels(name)
        for name in ("suggested", "replaced", "shadowed", "silent", "failed_checks")
    },
    **{
        name: _FEEDBACK.labels(name)
        for name in ("accepts", "clicks", "first_clicks", "complaints", "unmatched")
    },
}


def count(tally: Mapping[str, int]) -> None:
    """Add the journal's counts to the metrics, so that the report and the metrics cannot disagree."""
    for figure, rise in tally.items():
        _FIGURES[figure].inc(rise)


def exposition() -> bytes:
    """The text for /metrics, summed over all the processes if they share a metrics folder."""
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
