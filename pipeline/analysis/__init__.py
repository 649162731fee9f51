"""Checks of heuristics, and reports on datasets."""
