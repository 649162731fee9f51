"""Best-first search. Uniform cost, greedy, A* and weighted A* differ only in their `Order`."""

import math
from typing import NamedTuple

from pipeline.search.algorithms.frontier import Frontier, best, pop, push
from pipeline.search.algorithms.meter import Meter, affordable, count_open, expand
from pipeline.search.algorithms.nodes import (
    COUNT,
    NO_NODE,
    Nodes,
    prefetch_successors,
    set_root,
    successor,
    write_path,
)
from pipeline.search.algorithms.status import EXHAUSTED, FOUND, HALTED
from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.problem import (
    ILLEGAL,
    NO_ROOM,
    ROUNDING,
    Heuristic,
    Problem,
    copy,
    estimate_after,
    track,
)


class Order(NamedTuple):
    g_weight: float
    h_weight: float
    reopens: bool
    admissible: bool
    """An admissible h helps to cut off the paths that would cost more than the limit."""


def best_first(
    problem: Problem,
    heuristic: Heuristic,
    start: Array,
    order: Order,
    nodes: Nodes,
    frontier: Frontier,
    path: Array,
    meter: Meter,
) -> int:
    set_root(nodes, start)
    nodes.h[0] = heuristic.estimate(problem, start)
    frontier.size[0] = 0
    push(frontier, priority(order, 0.0, nodes.h[0]), 0.0, 0, meter)
    state = nodes.scratch

    while meter.frontier:
        node = best(frontier, nodes)
        g, h = nodes.g[node], nodes.h[node]
        meter.bound = max(meter.bound, min(g + h, meter.cut))
        if not expand(meter):
            return HALTED
        copy(nodes.states[node], state)
        prefetch_successors(problem, nodes, state)
        pop(frontier)
        nodes.closed[node] = True
        meter.frontier -= 1
        if problem.is_goal(state):
            meter.cost, meter.below_cost = g, count_below(nodes, g)
            meter.length = write_path(problem, nodes, node, path)
            return FOUND

        track(heuristic, problem, state, 0, 0, NO_ROOM)
        for move in range(problem.degree(state)):
            cost = problem.cost(state, move)
            if cost == ILLEGAL:
                continue
            child = successor(problem, nodes, state, move, meter)
            if child == NO_NODE:
                return HALTED
            if g + cost >= nodes.g[child] or (nodes.closed[child] and not order.reopens):
                continue

            if nodes.g[child] == math.inf:
                nodes.h[child] = estimate_after(heuristic, problem, state, move, h, 0)
            if not open_node(order, nodes, frontier, child, node, g + cost, meter):
                return HALTED
    return EXHAUSTED


@inlined
def open_node(
    order: Order, nodes: Nodes, frontier: Frontier, node: int, parent: int, g: float, meter: Meter
) -> bool:
    """Put an estimated node on the frontier with a lower g. False if the search must halt."""
    if not affordable(meter, g + order.admissible * max(nodes.h[node], 0.0)):
        return True
    if nodes.g[node] == math.inf or nodes.closed[node]:
        meter.reopened += int(nodes.closed[node])
        count_open(meter)
    nodes.g[node], nodes.parent[node], nodes.closed[node] = g, parent, False
    return push(frontier, priority(order, g, nodes.h[node]), g, node, meter)


@inlined
def priority(order: Order, g: float, h: float) -> float:
    # Taken as it stands, a negative estimate at the goal would let a dearer path win.
    return order.g_weight * g + order.h_weight * max(h, 0.0)


@inlined
def count_below(nodes: Nodes, cost: float) -> int:
    count = 0
    for node in range(nodes.sizes[COUNT]):
        if nodes.g[node] + max(nodes.h[node], 0.0) < cost * (1 - ROUNDING):
            count += 1
    return count
