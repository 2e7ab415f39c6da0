"""Fitting the ranker to one index, from what its users and admins have said. Start at `tune.py`."""
