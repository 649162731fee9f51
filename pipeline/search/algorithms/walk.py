"""A path problem as a landscape, so that the local searches can descend its heuristic.

A point is the number of a node. Nodes remember how they were first reached, which gives a path
without loops however the search wandered.
"""

import math
from typing import Any, NamedTuple

from pipeline.search.algorithms.meter import Meter, random_below
from pipeline.search.algorithms.nodes import NO_NODE, Nodes, hash_of, reach
from pipeline.search.arrays import Array
from pipeline.search.problem import (
    ILLEGAL,
    NO_ROOM,
    Heuristic,
    Problem,
    copy,
    estimate_after,
    track,
)

_LONGEST_RESTART = 100


class Walk(NamedTuple):
    problem: Problem
    heuristic: Heuristic
    nodes: Nodes
    meter: Meter
    tracked: Array
    """Its one item is the node that the heuristic last tracked."""

    def degree(self, state: Array) -> int:
        return self.problem.degree(self.nodes.states[state[0]])

    def change(self, point: Array, move: int) -> float:
        state, h = self.nodes.states[point[0]], float(self.nodes.h[point[0]])
        if self.problem.cost(state, move) == ILLEGAL:
            return ILLEGAL
        if self.tracked[0] != point[0]:
            self.tracked[0] = point[0]
            track(self.heuristic, self.problem, state, 0, 0, NO_ROOM)
        return float(estimate_after(self.heuristic, self.problem, state, move, h, 0)) - h

    def shift(self, point: Array, move: int) -> None:
        nodes, node, state = self.nodes, point[0], self.nodes.scratch
        copy(nodes.states[node], state)
        g = nodes.g[node] + self.problem.cost(state, move)
        self.problem.play(state, move)
        child = reach(nodes, state, self.meter)
        if child == NO_NODE:
            return
        if nodes.g[child] == math.inf:
            nodes.g[child], nodes.parent[child] = g, node
            nodes.h[child] = self.heuristic.estimate(self.problem, state)
        point[0] = child

    def scatter(self, point: Array, meter: Any) -> float:
        """Go to the start the first time, and later to the end of a random walk from it."""
        point[0] = 0
        for _ in range(random_below(meter, _LONGEST_RESTART) if meter.expanded else 0):
            state = self.nodes.states[point[0]]
            degree = self.problem.degree(state)
            if degree == 0 or self.problem.is_goal(state):
                break
            move = random_below(meter, degree)
            if self.problem.cost(state, move) != ILLEGAL:
                self.shift(point, move)
        return float(self.nodes.h[point[0]])

    def feature(self, point: Array, move: int) -> int:
        state = self.nodes.scratch
        copy(self.nodes.states[point[0]], state)
        before = hash_of(state)
        self.problem.play(state, move)
        return before + hash_of(state)

    def is_goal(self, state: Array) -> bool:
        return self.problem.is_goal(self.nodes.states[state[0]])
