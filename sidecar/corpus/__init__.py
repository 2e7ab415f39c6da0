"""Build, store and read the snapshot of an index."""
