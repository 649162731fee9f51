"""Batched A* and beam search, for a heuristic that is quick only on many states at once.

Neither calls the heuristic. Each works in *rounds*: it opens the nodes that were last estimated,
expands the best few, and returns. The nodes that it has newly reached are then the last of `nodes`,
in one block, and the caller fills in their h before the next round.
"""

import math
from typing import NamedTuple

from pipeline.search.algorithms.best_first import Order, count_below, open_node
from pipeline.search.algorithms.frontier import Frontier, best, pop
from pipeline.search.algorithms.meter import Meter, expand, halt, in_time
from pipeline.search.algorithms.nodes import (
    COUNT,
    NO_NODE,
    Nodes,
    prefetch_successors,
    successor,
    write_path,
)
from pipeline.search.algorithms.status import EXHAUSTED, FOUND, HALTED, UNESTIMATED, WIDTH
from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.problem import ILLEGAL, Problem, copy


class Rounds(NamedTuple):
    """What the search keeps from one round to the next."""

    chosen: Array
    """Room for the nodes that one round expands."""
    first_new: Array
    """Its one item is the first node that waits for its estimate."""
    has_dropped: Array
    """Its one item is whether the beam has been too narrow for some node."""


def batched_astar(
    problem: Problem,
    order: Order,
    nodes: Nodes,
    frontier: Frontier,
    rounds: Rounds,
    path: Array,
    meter: Meter,
) -> int:
    """One round. A goal waits until it comes first, as it does in A*, whose guarantees so hold."""
    if not _open_new(problem, order, nodes, frontier, rounds, meter):
        return HALTED
    if not meter.frontier:
        return EXHAUSTED
    first = best(frontier, nodes)
    meter.bound = max(meter.bound, min(nodes.g[first] + nodes.h[first], meter.cut))
    if problem.is_goal(nodes.states[first]):
        meter.below_cost = count_below(nodes, nodes.g[first])
        return _finish(problem, nodes, first, path, meter)
    chosen = rounds.chosen[: _choose(problem, nodes, frontier, rounds, meter)]
    return _expand_all(problem, order, nodes, frontier, rounds, chosen, meter)


def beam(
    problem: Problem,
    order: Order,
    nodes: Nodes,
    frontier: Frontier,
    rounds: Rounds,
    path: Array,
    meter: Meter,
) -> int:
    """One round, which is one level. It forgets the nodes that it does not choose."""
    if not _open_new(problem, order, nodes, frontier, rounds, meter):
        return HALTED
    if not meter.frontier:
        if rounds.has_dropped[0]:
            halt(meter, WIDTH)
        return HALTED if rounds.has_dropped[0] else EXHAUSTED
    goal = _cheapest_goal(problem, nodes, frontier)
    if goal != NO_NODE:
        return _finish(problem, nodes, goal, path, meter)
    chosen = rounds.chosen[: _choose(problem, nodes, frontier, rounds, meter)]
    if not len(chosen):
        return HALTED
    rounds.has_dropped[0] |= meter.frontier > 0
    for place in range(frontier.size[0]):
        node = int(frontier.items[place, 2])
        if not nodes.closed[node]:
            nodes.g[node] = math.inf
    frontier.size[0] = meter.frontier = 0
    return _expand_all(problem, order, nodes, frontier, rounds, chosen, meter)


@inlined
def _open_new(
    problem: Problem, order: Order, nodes: Nodes, frontier: Frontier, rounds: Rounds, meter: Meter
) -> bool:
    for node in range(rounds.first_new[0], nodes.sizes[COUNT]):
        if problem.is_goal(nodes.states[node]):
            nodes.h[node] = 0.0  # whatever a model makes of it
        g, nodes.g[node] = nodes.g[node], math.inf
        if not open_node(order, nodes, frontier, node, nodes.parent[node], g, meter):
            return False
    rounds.first_new[0] = nodes.sizes[COUNT]
    return True


@inlined
def _choose(
    problem: Problem, nodes: Nodes, frontier: Frontier, rounds: Rounds, meter: Meter
) -> int:
    """Close the best nodes, up to any goal. Returns how many, or 0 if the search must halt."""
    count = 0
    while meter.frontier and count < len(rounds.chosen):
        node = best(frontier, nodes)
        if problem.is_goal(nodes.states[node]):
            break
        if not expand(meter):
            return 0
        pop(frontier)
        rounds.chosen[count], nodes.closed[node] = node, True
        count, meter.frontier = count + 1, meter.frontier - 1
    return count


@inlined
def _expand_all(
    problem: Problem,
    order: Order,
    nodes: Nodes,
    frontier: Frontier,
    rounds: Rounds,
    chosen: Array,
    meter: Meter,
) -> int:
    if not (len(chosen) and in_time(meter)):
        return HALTED
    state = nodes.scratch
    for node in chosen:
        copy(nodes.states[node], state)
        prefetch_successors(problem, nodes, state)
        for move in range(problem.degree(state)):
            cost = problem.cost(state, move)
            if cost == ILLEGAL:
                continue
            child, g = successor(problem, nodes, state, move, meter), nodes.g[node] + cost
            if child == NO_NODE:
                return HALTED
            if g >= nodes.g[child] or (nodes.closed[child] and not order.reopens):
                continue
            if child >= rounds.first_new[0]:
                nodes.g[child], nodes.parent[child] = g, node
            elif not open_node(order, nodes, frontier, child, node, g, meter):
                return HALTED
    return UNESTIMATED


@inlined
def _cheapest_goal(problem: Problem, nodes: Nodes, frontier: Frontier) -> int:
    goal, least = NO_NODE, math.inf
    for place in range(frontier.size[0]):
        node = int(frontier.items[place, 2])
        if nodes.g[node] < least and problem.is_goal(nodes.states[node]):
            goal, least = node, nodes.g[node]
    return goal


@inlined
def _finish(problem: Problem, nodes: Nodes, goal: int, path: Array, meter: Meter) -> int:
    if not expand(meter):
        return HALTED
    meter.cost, meter.length = nodes.g[goal], write_path(problem, nodes, goal, path)
    return FOUND
