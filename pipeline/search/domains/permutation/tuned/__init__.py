"""The tuned solver for any definition."""
