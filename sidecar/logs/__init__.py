"""Query-log readers."""
