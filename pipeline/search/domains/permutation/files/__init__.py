"""Readers for the files that define a user's own puzzle."""
