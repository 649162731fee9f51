"""Patches of any domain, one instance at a time."""

import heapq
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.checks.patch import Edges, Label, Patch, Place
from pipeline.search.arrays import Array
from pipeline.search.compiled import kernel
from pipeline.search.domain import Domain, Instance
from pipeline.search.problem import ILLEGAL, Heuristic, Problem

_ROUNDING = 1e-15


class _Arc(NamedTuple):
    move: int
    cost: float
    target: Array


class StatePatch(Patch):
    def __init__(
        self,
        domain: Domain,
        instance: Instance,
        states: Sequence[Array],
        place: Callable[[int], Place],
    ) -> None:
        self._domain, self._instance, self._place = domain, instance, place
        successors = [list(_arcs(instance.problem, state)) for state in states]
        arcs = list(itertools.chain.from_iterable(successors))
        self._states = np.array([*states, *(arc.target for arc in arcs)])
        first = np.cumsum([0, *map(len, successors)])
        targets = len(states) + np.arange(len(arcs))
        costs = np.array([arc.cost for arc in arcs], np.float64)
        if domain.maximises:
            # A move's cost is the profit that it gives up, so the rest of the stake is won.
            self.stakes = np.array([instance.stake(state) for state in self._states])
            costs -= self.stakes[: len(states)].repeat(np.diff(first)) - self.stakes[targets]
            self.sign, self.noise = -1, _ROUNDING * self.stakes.max() / instance.scale
        super().__init__(Edges(first, targets, costs / instance.scale), len(self._states))
        self.is_goal[:] = [instance.problem.is_goal(state) for state in self._states]
        self.settle(self.is_goal, 0.0)

    def estimates(self, heuristic: str) -> Array:
        instance, found = self._instance, np.empty(len(self._states))
        estimate_all = _estimate_compiled if self._domain.compiled else _estimate_all
        estimate_all(instance.heuristic(heuristic), instance.problem, self._states, found)
        return (self.stakes - found if self._domain.maximises else found) / instance.scale

    def texts(self, indices: Sequence[int]) -> list[str | None]:
        return [
            self._instance.as_start(self._states[index])
            # The start of a dataset's instance has a text even where no other state does.
            or (self.place(index).state if index == 0 else None)
            for index in indices
        ]

    def place(self, index: int) -> Place:
        if index < self.size:
            return self._place(index)
        return Place(self._instance.describe(self._states[index]))


def labelled(domain: Domain, instance: Instance, label: Label) -> StatePatch:
    place = Place(label.state, label.number, label.solution)
    patch = StatePatch(domain, instance, [instance.start], lambda _: place)
    patch.proven[0], patch.reached[0] = label.proven, label.reached
    return patch


def along_path(domain: Domain, instance: Instance, label: Label) -> StatePatch:
    """The states after each move of an optimal path, which must have some."""
    state, states, costs = instance.start.copy(), [], []
    for move in instance.read(label.solution or ""):
        costs.append(instance.problem.cost(state, move))
        instance.problem.play(state, move)
        states.append(state.copy())
    patch = StatePatch(
        domain, instance, states, lambda n: _place_of(domain, instance, label.number, states[n:])
    )
    remaining = np.append(np.cumsum(costs[:0:-1])[::-1], 0.0)
    if domain.maximises:
        remaining -= patch.stakes[: patch.size]
    patch.settle(slice(patch.size), remaining / instance.scale)
    return patch


def near_goal(domain: Domain, instance: Instance, number: int | None, wanted: int) -> StatePatch:
    """The states nearest to the instance's goal, or that alone if moves cannot be reversed."""
    assert instance.goal is not None
    states: list[Array] = []
    distances, onward, seen = [], list[int](), set()
    frontier = [(0.0, instance.goal.tolist(), -1)]
    while frontier and len(states) < wanted:
        distance, cells, successor = heapq.heappop(frontier)
        if tuple(cells) in seen:
            continue
        seen.add(tuple(cells))
        states.append(np.array(cells, instance.goal.dtype))
        distances.append(distance)
        onward.append(successor)
        if domain.reversible:
            for _, cost, parent in _arcs(instance.backward(), states[-1]):
                heapq.heappush(frontier, (distance + cost, parent.tolist(), len(states) - 1))

    def place(index: int) -> Place:
        route = []
        while index >= 0:
            route.append(states[index])
            index = onward[index]
        return _place_of(domain, instance, number, route)

    patch = StatePatch(domain, instance, states, place)
    patch.settle(slice(patch.size), np.array(distances) / instance.scale)
    return patch


def _place_of(domain: Domain, instance: Instance, number: int | None, route: list[Array]) -> Place:
    """The route's first state: as an instance with a solution, where the domain can write one."""
    text = instance.as_start(route[0])
    if text is None:
        names = list(map(instance.describe, route))
        return Place(names[0], number, " -> ".join(names))
    moves = []
    for state, following in itertools.pairwise(route):
        arcs = _arcs(instance.problem, state)
        moves.append(min((a.cost, a.move) for a in arcs if (a.target == following).all())[1])
    return Place(text, number, domain.instance(text).write(moves))


def _arcs(problem: Problem, state: Array) -> Iterator[_Arc]:
    for move in range(problem.degree(state)):
        if (cost := problem.cost(state, move)) != ILLEGAL:
            target = state.copy()
            problem.play(target, move)
            yield _Arc(move, cost, target)


def _estimate_all(heuristic: Heuristic, problem: Problem, states: Array, estimates: Array) -> None:
    for row in range(len(states)):
        estimates[row] = heuristic.estimate(problem, states[row])


_estimate_compiled = kernel(_estimate_all)
