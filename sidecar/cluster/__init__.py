"""Talking to the cluster: the connection, mappings, analysis and scanning."""
