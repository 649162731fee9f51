"""How a search ends: what its algorithm returns, and the reasons that `Meter.halt` can give."""

FOUND, EXHAUSTED, HALTED, UNESTIMATED = range(4)
"""UNESTIMATED ends one round of a batched search, which goes on once it has its estimates."""
RUNNING, STOPPED, PAUSED, NODES, SECONDS, MEMORY, COST, WIDTH = range(8)
LIMIT_NAMES = {NODES: "nodes", SECONDS: "seconds", MEMORY: "memory", COST: "cost", WIDTH: "width"}
