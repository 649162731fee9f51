"""States to hold a heuristic against: each with its edges, and what is known of its cost."""
