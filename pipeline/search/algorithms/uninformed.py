"""Breadth-first and depth-first search: one loop, over a queue or a stack."""

import math

from pipeline.search.algorithms.meter import Meter, affordable, count_open, expand
from pipeline.search.algorithms.nodes import NO_NODE, Nodes, set_root, successor, write_path
from pipeline.search.algorithms.status import EXHAUSTED, FOUND, HALTED
from pipeline.search.arrays import Array
from pipeline.search.intrinsics import signed
from pipeline.search.problem import ILLEGAL, Problem, copy


def uninformed(
    problem: Problem,
    start: Array,
    depth_first: bool,
    nodes: Nodes,
    waiting: Array,
    path: Array,
    meter: Meter,
) -> int:
    """Each state enters `waiting` once. The goal is recognised when it is expanded."""
    set_root(nodes, start)
    waiting[0], head = 0, 0
    state = nodes.scratch

    while meter.frontier:
        node = signed(waiting[head + meter.frontier - 1 if depth_first else head])
        meter.bound = max(meter.bound, nodes.g[node])
        if not expand(meter):
            return HALTED
        head += 0 if depth_first else 1
        meter.frontier -= 1
        copy(nodes.states[node], state)
        if problem.is_goal(state):
            meter.cost, meter.length = nodes.g[node], write_path(problem, nodes, node, path)
            return FOUND

        degree = problem.degree(state)
        for nth in range(degree):
            # A stack is filled backward, so that both searches try the first move first.
            move = degree - 1 - nth if depth_first else nth
            g = nodes.g[node] + problem.cost(state, move)
            if g == ILLEGAL:
                continue
            child = successor(problem, nodes, state, move, meter)
            if child == NO_NODE:
                return HALTED
            if nodes.g[child] == math.inf and affordable(meter, g):
                nodes.g[child], nodes.h[child], nodes.parent[child] = g, 0.0, node
                waiting[head + meter.frontier] = child
                count_open(meter)
    return EXHAUSTED
