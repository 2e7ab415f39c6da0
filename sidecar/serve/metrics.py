"""What /metrics shows. No label holds a query or an index name, so their number is bounded."""

from prometheus_client import Counter, Gauge, Histogram

CALLS = Counter("didyoumean_calls", "gRPC calls by how they ended.", ["method", "outcome"])
SECONDS = Histogram(
    "didyoumean_call_seconds",
    "Time to answer a gRPC call, waiting included.",
    buckets=(0.0005, 0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1),
)
READY = Gauge("didyoumean_ready", "1 when /readyz answers 200.")
SNAPSHOTS_LOADED = Counter("didyoumean_snapshots_loaded", "Snapshots taken into use.")
PROXY_RESTARTS = Counter("didyoumean_proxy_restarts", "Times the proxy process died and was started again.")
