"""Checked "did you mean" suggestions for searches that found nothing."""
