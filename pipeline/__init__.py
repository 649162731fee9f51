"""hstar: pattern databases, optimal labels and heuristic checks."""

__version__ = "0.2.0"
