"""Uniform-cost search from both ends, always on the side whose cheapest open node is nearer.

The first meeting need not be the best. The search ends when the two cheapest open nodes together
cost no less than the best meeting so far.
"""

import math
from typing import NamedTuple

from pipeline.search.algorithms.frontier import Frontier, best, pop, push
from pipeline.search.algorithms.meter import Meter, count_open, expand, halt
from pipeline.search.algorithms.nodes import (
    NO_NODE,
    Nodes,
    find,
    hash_of,
    move_between,
    reach,
    set_root,
    successor,
    write_path,
)
from pipeline.search.algorithms.status import COST, EXHAUSTED, FOUND, HALTED
from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.intrinsics import signed
from pipeline.search.problem import ILLEGAL, Problem, copy


class Side(NamedTuple):
    problem: Problem
    roots: Array
    nodes: Nodes
    frontier: Frontier


def bidirectional(forward: Side, backward: Side, meeting: Array, path: Array, meter: Meter) -> int:
    meter.frontier = 0
    if not (_open_roots(forward, meter) and _open_roots(backward, meter)):
        return HALTED
    copy(forward.roots[0], meeting)
    meter.cost = math.inf if find(backward.nodes, meeting, hash_of(meeting)) == NO_NODE else 0.0

    while True:
        ahead, behind = _least_g(forward), _least_g(backward)
        if ahead + behind >= meter.cost:
            break
        meter.bound = max(meter.bound, ahead + behind)
        if meter.bound > meter.max_cost:
            halt(meter, COST)
            return HALTED
        side, other = (forward, backward) if ahead <= behind else (backward, forward)
        if not _expand_best(side, other.nodes, meeting, meter):
            return HALTED
    if meter.cost == math.inf:
        return EXHAUSTED

    hashed = hash_of(meeting)
    node = find(forward.nodes, meeting, hashed)
    meter.length = write_path(forward.problem, forward.nodes, node, path)
    node = find(backward.nodes, meeting, hashed)
    while backward.nodes.parent[node] != NO_NODE:
        onward = signed(backward.nodes.parent[node])
        path[meter.length] = move_between(forward.problem, backward.nodes, node, onward)
        meter.length, node = meter.length + 1, onward
    return FOUND


@inlined
def _open_roots(side: Side, meter: Meter) -> bool:
    """Start the side afresh, with its roots open. Returns False if the search must halt."""
    set_root(side.nodes, side.roots[0])
    side.frontier.size[0] = 0
    for root in range(len(side.roots)):
        node = reach(side.nodes, side.roots[root], meter)
        if node == NO_NODE or not push(side.frontier, 0.0, 0.0, node, meter):
            return False
        side.nodes.g[node] = side.nodes.h[node] = 0.0
        count_open(meter)
    return True


@inlined
def _least_g(side: Side) -> float:
    node = best(side.frontier, side.nodes)
    return math.inf if node == NO_NODE else float(side.nodes.g[node])


@inlined
def _expand_best(side: Side, opposite: Nodes, meeting: Array, meter: Meter) -> bool:
    """Expand the side's cheapest open node. Returns False if the search must halt."""
    problem, _, nodes, frontier = side
    if not expand(meter):
        return False
    node, state = best(frontier, nodes), nodes.scratch
    pop(frontier)
    meter.frontier -= 1
    copy(nodes.states[node], state)
    for move in range(problem.degree(state)):
        g = nodes.g[node] + problem.cost(state, move)
        if g == ILLEGAL:
            continue
        child = successor(problem, nodes, state, move, meter)
        if child == NO_NODE:
            return False
        if g < nodes.g[child]:
            if nodes.g[child] == math.inf:
                count_open(meter)
            nodes.g[child], nodes.h[child], nodes.parent[child] = g, 0.0, node
            if not push(frontier, g, g, child, meter):
                return False
            reached = nodes.states[child]
            twin = find(opposite, reached, hash_of(reached))
            if twin != NO_NODE and g + opposite.g[twin] < meter.cost:
                meter.cost = g + opposite.g[twin]
                copy(reached, meeting)
    return True
