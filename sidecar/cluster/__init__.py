"""Talking to the cluster: the connection, mappings, analysis, scanning and where the plugin is attached."""
