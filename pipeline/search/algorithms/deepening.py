"""IDA*, and iterative deepening, which bounds the number of moves in place of g + h.

Only the current path is kept. A visited set would lose the cheaper ways into a state.
"""

import math
from typing import NamedTuple

import numpy as np

from pipeline.search.algorithms.meter import Meter, affordable, expand, generate, halt
from pipeline.search.algorithms.status import COST, EXHAUSTED, FOUND, HALTED, MEMORY
from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.intrinsics import signed, unsigned
from pipeline.search.problem import ILLEGAL, Heuristic, Problem, copy, estimate_after, track

LEVEL_BYTES = 8 + 8 + 4


class Stack(NamedTuple):
    """For each state on the path: its g and h, and the token that leads back to it."""

    g: Array
    h: Array
    tokens: Array
    state: Array


def reserve_stack(like: Array, depth: int) -> Stack:
    return Stack(np.empty(depth), np.empty(depth), np.empty(depth, np.int32), np.empty_like(like))


def deepening(
    problem: Problem,
    heuristic: Heuristic,
    start: Array,
    by_depth: bool,
    admissible: bool,
    stack: Stack,
    path: Array,
    meter: Meter,
) -> int:
    copy(start, stack.state)
    stack.g[0], stack.h[0] = 0.0, heuristic.estimate(problem, start)
    if problem.is_goal(start):
        meter.cost = 0.0
        return FOUND
    bound = max(meter.bound, stack.h[0])
    while bound < math.inf:
        meter.bound = bound
        if admissible and bound > meter.max_cost:
            halt(meter, COST)
            return HALTED
        result, bound = _iterate(problem, heuristic, bound, by_depth, stack, path, meter)
        if result != EXHAUSTED:
            return result
    return EXHAUSTED


@inlined
def _iterate(
    problem: Problem,
    heuristic: Heuristic,
    bound: float,
    by_depth: bool,
    stack: Stack,
    path: Array,
    meter: Meter,
) -> tuple[int, float]:
    """Search depth first within `bound`. Also returns the least f that lay beyond it."""
    state, beyond = stack.state, math.inf
    depth = move = meter.length = 0
    g, h = 0.0, stack.h[0]
    if not expand(meter):
        return HALTED, beyond
    track(heuristic, problem, state, 0, 0, bound - 1)
    while True:
        if move == problem.degree(state):
            if depth == 0:
                return EXHAUSTED, beyond
            depth -= 1
            level = unsigned(depth)
            problem.undo(state, stack.tokens[level])
            g, h, move = stack.g[level], stack.h[level], int(path[level]) + 1
            continue

        cost = problem.cost(state, move)
        if cost == ILLEGAL or problem.returns(state, move, stack.tokens, depth):
            move += 1
            continue
        if not generate(meter):
            return HALTED, beyond
        child_h = estimate_after(heuristic, problem, state, move, h, depth)
        f = depth + 1.0 if by_depth else g + cost + (child_h if child_h > 0 else 0.0)
        if f > bound or not affordable(meter, g + cost):
            if bound < f < beyond:
                beyond = f
            move += 1
            continue

        if depth >= meter.peak_frontier - 1:
            meter.peak_frontier = depth + 2
            if depth + 1 == len(stack.g):
                halt(meter, MEMORY)
                return HALTED, beyond
        level = unsigned(depth)
        stack.g[level], stack.h[level], path[level] = g, h, move
        stack.tokens[level] = problem.play(state, move)
        g, h, move, depth = g + cost, child_h, 0, depth + 1
        if problem.is_goal(state):
            meter.cost, meter.length = g, depth
            return FOUND, beyond
        if not expand(meter):
            meter.length = depth
            return HALTED, beyond
        track(heuristic, problem, state, signed(path[level]), depth, bound - g - 1)
