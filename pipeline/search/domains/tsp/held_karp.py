"""Held and Karp's bound: the spanning-tree bound, under penalties that make the tree a path.

Each city has a penalty for leaving it and one for entering it. Every tour pays each of them once,
so they can be taken off again, but a tree pays more where it branches. Subgradient ascent finds
the penalties that give the start its highest bound.

Any penalties give an admissible bound, so the ascent cannot affect a proof. They then stay fixed,
which makes the bound consistent. Distances are rounded down, and penalties rounded, to multiples
of a power of two, so that every sum in an estimate is exact.
"""

import math
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.domains.tsp.problem import CITY, Salesperson, entered
from pipeline.search.domains.tsp.spanning_tree import SpanningTree, span, spanning_tree
from pipeline.search.problem import copy

_MOST_ARCS_PRICED = 10**8
"""The budget of a whole ascent, which no limit or signal can interrupt."""
_MOMENTUM = 0.7
_SHRINKING = 0.5
_FINEST_STEP = 1e-4
"""The ascent ends at this step, as a share of the bound's mean leg."""


class HeldKarp(NamedTuple):
    distances: Array
    """Rounded down to multiples of `grain`."""
    transposed: Array
    """A copy, since reading a large matrix by columns is several times slower."""
    grain: float
    longest: float
    is_whole: bool
    """Whether all distances are whole numbers, so that the bound can be rounded up."""
    is_symmetric: bool
    tree: SpanningTree
    """Over the distances with their penalties."""
    penalties: Array
    """For leaving each city, then for entering each."""
    is_fitted: Array
    """The first estimate runs the ascent, so that its time counts as the search's."""
    scratch: Array

    def estimate(self, problem: Salesperson, state: Array) -> float:
        if not self.is_fitted[0]:
            _ascend(self)
            self.is_fitted[0] = True
        if problem.is_goal(state):
            return 0.0
        leaving, entering = _halves(self.penalties)
        bound = self.tree.estimate(problem, state) - leaving[state[CITY]] - entering[0]
        for city in range(1, len(leaving)):
            if not entered(state, city):
                bound -= leaving[city] + entering[city]
        return float(max(np.ceil(bound) if self.is_whole else bound, 0.0))


def held_karp(distances: Array) -> HeldKarp:
    count, longest = len(distances), float(distances.max())
    # No penalty exceeds the longest distance, so no sum reaches 8 of those for each city.
    grain = math.ulp(8 * count * longest)
    rounded = np.floor(distances / grain) * grain
    return HeldKarp(
        distances=rounded,
        transposed=rounded.T.copy(),
        grain=grain,
        longest=longest,
        is_whole=bool((distances % 1 == 0).all()),
        is_symmetric=bool((distances == distances.T).all()),
        tree=spanning_tree(distances.copy()),
        penalties=np.zeros(2 * count),
        is_fitted=np.zeros(1, np.bool_),
        scratch=np.zeros((3, 2 * count)),
    )


@inlined
def _ascend(bound: HeldKarp) -> None:
    """Raise the penalties that the tree pays more than once, and lower those that it avoids."""
    count, best = len(bound.distances), bound.penalties
    trial, excess, direction = bound.scratch[0], bound.scratch[1], bound.scratch[2]
    highest, step, failures = -math.inf, bound.longest / count, 0
    for _ in range(_MOST_ARCS_PRICED // count**2):
        value = _one_tree(bound, trial, excess)
        if value > highest + step * _FINEST_STEP:
            highest, failures = value, 0
            copy(trial, best)
        elif (failures := failures + 1) == count:
            step, failures = step * _SHRINKING, 0
        if step <= max(_FINEST_STEP * highest / count, bound.grain) or not excess.any():
            break
        for place in range(2 * count):
            direction[place] = _MOMENTUM * direction[place] + (1 - _MOMENTUM) * excess[place]
            penalty = trial[place] + step * direction[place]
            penalty = min(max(penalty, -bound.longest), bound.longest)
            trial[place] = np.floor(penalty / bound.grain) * bound.grain
    _price(bound, best)


@inlined
def _one_tree(bound: HeldKarp, penalties: Array, excess: Array) -> float:
    """The bound on a whole tour. Fills `excess` with how often each penalty is paid, less one."""
    _price(bound, penalties)
    arcs, _, cities, parents, _ = bound.tree
    count, first, last = len(arcs), 1, 1
    for city in range(1, count):
        cities[city - 1] = city
        first = city if arcs[0, city] < arcs[0, first] else first
        last = city if arcs[city, 0] <= arcs[last, 0] else last
    value = arcs[0, first] + arcs[last, 0] + span(bound.tree, count - 1)
    for place in range(2 * count):
        value, excess[place] = value - penalties[place], -1

    _travel(bound, 0, first, excess)
    _travel(bound, last, 0, excess)
    for place in range(count - 2):
        a, b = int(cities[place]), int(parents[place])
        source, target = (a, b) if arcs[a, b] < arcs[b, a] else (b, a)
        _travel(bound, source, target, excess)
    return float(value)


@inlined
def _travel(bound: HeldKarp, source: int, target: int, excess: Array) -> None:
    """Where both directions are as long, half goes each way, which keeps the penalties equal."""
    departures, arrivals = _halves(excess)
    back = 0.5 if bound.is_symmetric else 0.0
    departures[source] += 1 - back
    arrivals[target] += 1 - back
    departures[target] += back
    arrivals[source] += back


@inlined
def _price(bound: HeldKarp, penalties: Array) -> None:
    leaving, entering = _halves(penalties)
    arcs, edges = bound.tree.arcs, bound.tree.edges
    for a in range(len(arcs)):
        for b in range(len(arcs)):
            there = leaving[a] + bound.distances[a, b] + entering[b]
            back = leaving[b] + bound.transposed[a, b] + entering[a]
            arcs[a, b], edges[a, b] = there, min(there, back)


@inlined
def _halves(values: Array) -> tuple[Array, Array]:
    return values[: len(values) // 2], values[len(values) // 2 :]
