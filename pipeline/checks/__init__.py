"""Hold heuristics against what is known, and say what that proves."""
