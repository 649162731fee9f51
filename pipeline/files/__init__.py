"""Readers for the files that each domain's instances usually come in."""
