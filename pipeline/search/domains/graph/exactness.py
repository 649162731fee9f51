"""Whether a search can add up a graph's costs without rounding.

A float holds every whole number below 2^53. So costs are counted in units of their last decimal
place, and sums are exact as long as no route can cost that many units.
"""

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domains.graph.problem import Graph

MOST_DECIMALS = 9
_CHUNK = 1 << 18


def decimals_of(costs: Array) -> int:
    """How many decimal places they need, or MOST_DECIMALS + 1 for any more."""
    decimals = 0
    for start in range(0, len(costs), _CHUNK):
        part = costs[start : start + _CHUNK]
        while decimals <= MOST_DECIMALS and (np.round(part, decimals) != part).any():
            decimals += 1
    return decimals


def is_exact(dearest: float, decimals: int) -> bool:
    """A float holds only 15 digits of a decimal, and a cost has passed through one."""
    return bool(dearest * 10**decimals < (10**15 if decimals else 2**53))


def dearest_route(graph: Graph) -> float:
    """No less than any route costs, since a route leaves each place at most once."""
    firsts = graph.first_arc[:-1][np.diff(graph.first_arc) > 0]
    return float(np.maximum.reduceat(graph.costs, firsts).sum())
