"""Shortest paths on a grid of open and blocked cells."""
