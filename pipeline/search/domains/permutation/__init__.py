"""Permutation puzzles: pancakes, TopSpin, cubes, and any that a file defines."""
