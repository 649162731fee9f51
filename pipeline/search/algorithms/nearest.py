"""Nearest neighbour: take the cheapest move and never look back."""

from pipeline.search.algorithms.deepening import Stack
from pipeline.search.algorithms.meter import Meter, expand, generate, halt
from pipeline.search.algorithms.status import FOUND, HALTED, MEMORY
from pipeline.search.arrays import Array
from pipeline.search.problem import ILLEGAL, Problem, copy


def nearest_neighbour(
    problem: Problem, start: Array, stack: Stack, path: Array, meter: Meter
) -> int:
    """This needs a problem in which every sequence of moves ends at a goal."""
    state, meter.cost = stack.state, 0.0
    copy(start, state)
    while not problem.is_goal(state):
        if not expand(meter) or (meter.length == len(path) and not halt(meter, MEMORY)):
            return HALTED
        nearest, least = 0, ILLEGAL
        for move in range(problem.degree(state)):
            cost = problem.cost(state, move)
            if cost != ILLEGAL and not generate(meter):
                return HALTED
            if cost < least:
                nearest, least = move, cost
        problem.play(state, nearest)
        path[meter.length] = nearest
        meter.cost, meter.length = meter.cost + least, meter.length + 1
    return FOUND
