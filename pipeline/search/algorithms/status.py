"""How a search ends: what its algorithm returns, and the reasons that `Meter.halt` can give."""

FOUND, EXHAUSTED, HALTED = range(3)
RUNNING, STOPPED, PAUSED, NODES, SECONDS, MEMORY, COST = range(7)
LIMIT_NAMES = {NODES: "nodes", SECONDS: "seconds", MEMORY: "memory", COST: "cost"}
