"""Permutation puzzles as a domain."""
