"""Moves and heuristics in a graph. A state is one place's number."""

from typing import Any, NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.problem import on_path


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


def graph_of(places: int, sources: Array, targets: Array, costs: Array) -> Graph:
    """With place 0 as the goal. Of parallel arcs it keeps the cheapest, and it keeps no loops."""
    order = np.lexsort((costs, targets, sources))
    order = order[np.diff((sources * places + targets)[order], prepend=-1) != 0]
    order = order[sources[order] != targets[order]]
    first_arc = np.searchsorted(sources[order], np.arange(places + 1))
    return Graph(first_arc, targets[order], costs[order], 0)


def straight_line_scale(graph: Graph, points: Array) -> float:
    """The greatest factor, up to 1, at which no arc costs less than its straight line.

    Scaled by it, the straight line to the goal is consistent whatever the coordinates' units.
    """
    sources = np.repeat(np.arange(len(points)), np.diff(graph.first_arc))
    lengths = np.hypot(*(points[sources] - points[graph.targets]).T)
    return float(np.min(graph.costs[lengths > 0] / lengths[lengths > 0], initial=1.0))
