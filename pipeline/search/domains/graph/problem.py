"""Moves and heuristics in a graph. A state is one place's number."""

from typing import Any, NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.problem import on_path

_ARCS_SORTED_AT_ONCE = 200_000
_MOST_RANGES = 24


class Graph(NamedTuple):
    first_arc: Array
    """The arcs out of place p are those from first_arc[p] up to first_arc[p + 1]."""
    targets: Array
    costs: Array
    goal: int

    def degree(self, state: Array) -> int:
        return int(self.first_arc[state[0] + 1] - self.first_arc[state[0]])

    def cost(self, state: Array, move: int) -> float:
        return float(self.costs[self.first_arc[state[0]] + move])

    def play(self, state: Array, move: int) -> int:
        place = int(state[0])
        state[0] = self.targets[self.first_arc[place] + move]
        return place

    def undo(self, state: Array, token: int) -> None:
        state[0] = token

    def is_goal(self, state: Array) -> bool:
        return bool(state[0] == self.goal)

    def returns(self, state: Array, move: int, tokens: Array, depth: int) -> bool:
        return on_path(self.targets[self.first_arc[state[0]] + move], tokens, depth)


class Lookup(NamedTuple):
    estimates: Array

    def estimate(self, problem: Any, state: Array) -> float:
        return float(self.estimates[state[0]])


def graph_of(places: int, costs: Array, *directions: tuple[Array, Array]) -> Graph:
    """A graph with place 0 as its goal, no loops, and only the cheapest of parallel arcs.

    Each direction is the edges' sources and targets. The arcs are sorted for one range of sources
    at a time, since sorting them all at once takes several times the memory of the graph.
    """
    most = len(costs) * len(directions)
    graph = Graph(np.zeros(places + 1, np.int64), np.empty(most, np.int32), np.empty(most), 0)
    step = 1 + places // min(1 + most // _ARCS_SORTED_AT_ONCE, _MOST_RANGES)
    for first in range(0, places, step):
        last, keys, weights = min(first + step, places), [], []
        for sources, targets in directions:
            chosen = np.flatnonzero((sources >= first) & (sources < last))
            chosen = chosen[sources[chosen] != targets[chosen]]
            keys.append(sources[chosen].astype(np.int64) * places + targets[chosen])
            weights.append(costs[chosen])
        pairs = np.concatenate(keys)
        order = np.argsort(pairs, kind="stable")
        runs = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        starts, ends = np.divmod(pairs[order[runs]], places)
        arcs = slice(graph.first_arc[first], graph.first_arc[first] + len(runs))
        graph.targets[arcs] = ends
        graph.costs[arcs] = np.minimum.reduceat(np.concatenate(weights)[order], runs)
        graph.first_arc[first : last + 1] = arcs.start + np.searchsorted(
            starts, np.arange(first, last + 1)
        )
    count = graph.first_arc[-1]
    return graph._replace(targets=graph.targets[:count], costs=graph.costs[:count])


def straight_line_scale(graph: Graph, points: Array, most: float) -> float:
    """The greatest factor, up to `most`, at which no arc costs less than its straight line.

    Scaled by it, the straight line to the goal is consistent whatever the coordinates' units.
    """
    sources = np.repeat(np.arange(len(points)), np.diff(graph.first_arc))
    lengths = np.hypot(*(points[sources] - points[graph.targets]).T)
    return float(np.min(graph.costs[lengths > 0] / lengths[lengths > 0], initial=most))
