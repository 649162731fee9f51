"""Search problems, each beside its heuristics."""
