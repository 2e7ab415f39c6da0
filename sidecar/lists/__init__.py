"""The operator's lists, their two stores, and the in-memory copy that a running sidecar matches against."""
