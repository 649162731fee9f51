"""Adding up a graph's costs without rounding.

A float holds every whole number below 2^53. So costs are counted in units of their last decimal
place, and sums are exact as long as no route can cost that many units.

Computed lengths fill a float's digits, and fit no such units. A search adds them as floats, whose
errors pile up along a route, so `cheapest_route` finds its optimum again with twice the digits.
"""

import numpy as np

from pipeline.search.algorithms.frontier import Frontier, pop, push
from pipeline.search.algorithms.meter import Meter
from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined, kernel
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
    """Whether sums up to `dearest` are exact. A cost with decimals has kept only 15 digits."""
    return bool(dearest * 10**decimals < (10**15 if decimals else 2**53))


def dearest_route(graph: Graph) -> float:
    """No less than any route costs, since a route leaves each place at most once."""
    firsts = graph.first_arc[:-1][np.diff(graph.first_arc) > 0]
    return float(np.maximum.reduceat(graph.costs, firsts).sum())


def cheapest_route(graph: Graph, start: int) -> list[int]:
    """The places on the way to the graph's goal, which must be in reach."""
    places = len(graph.first_arc) - 1
    sums, parents = np.full((places, 2), np.inf), np.empty(places, np.int32)
    items, no_states = np.empty((len(graph.targets) + 1, 3)), np.empty((places, 0), np.int32)
    frontier = Frontier(items, np.zeros(1, np.int64), no_states, low_g=True)
    _dijkstra(graph, start, frontier, sums, parents, Meter().for_kernels())
    route = [graph.goal]
    while route[-1] != start:
        route.append(int(parents[route[-1]]))
    return route[::-1]


@kernel
def _dijkstra(
    graph: Graph, start: int, frontier: Frontier, sums: Array, parents: Array, meter: Meter
) -> None:
    """Each sum is two floats: the one nearest to it, and the rest. The frontier orders by both."""
    sums[start, 0] = sums[start, 1] = 0.0
    push(frontier, 0.0, 0.0, start, meter)
    while frontier.size[0] and frontier.items[0, 2] != graph.goal:
        near, rest, place = frontier.items[0, 0], frontier.items[0, 1], int(frontier.items[0, 2])
        pop(frontier)
        if (near, rest) != (sums[place, 0], sums[place, 1]):
            continue
        for arc in range(graph.first_arc[place], graph.first_arc[place + 1]):
            target, (rounded, error) = graph.targets[arc], _two_sum(near, graph.costs[arc])
            total = _two_sum(rounded, error + rest)
            if total < (sums[target, 0], sums[target, 1]):
                sums[target, 0], sums[target, 1] = total
                parents[target] = place
                push(frontier, total[0], total[1], target, meter)


@inlined
def _two_sum(a: float, b: float) -> tuple[float, float]:
    """Knuth's: the rounded sum, and exactly what the rounding lost."""
    rounded = a + b
    from_b = rounded - a
    return rounded, (a - (rounded - from_b)) + (b - from_b)
