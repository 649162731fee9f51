"""Shortest paths in a weighted graph."""
