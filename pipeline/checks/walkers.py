"""How a check moves among states: by one instance's problem, or through a space in batches."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domain import Domain
from pipeline.search.problem import ILLEGAL
from pipeline.search.space import Edges, Space


class Arcs(NamedTuple):
    """A row for each legal move, in the order of the states that they leave."""

    origins: Array
    moves: Array
    targets: Array
    costs: Array


class Walker:
    """It moves among the states of one instance. Costs are in its own units."""

    def __init__(self, domain: Domain, state: str) -> None:
        self.domain, self.instance = domain, domain.instance(state)

    @property
    def goals(self) -> Array:
        assert self.instance.goal is not None
        return np.array([self.instance.goal, *self.instance.other_goals()])

    def starts(self, texts: Sequence[str]) -> Array:
        return self.instance.start[None]

    def as_starts(self, states: Array) -> Sequence[str | None]:
        return list(map(self.instance.as_start, states))

    def are_goals(self, states: Array) -> Array:
        return np.array(list(map(self.instance.problem.is_goal, states)), np.bool_)

    def arcs(self, states: Array, *, backward: bool = False) -> Arcs:
        problem = self.instance.backward() if backward else self.instance.problem
        legal = [
            (origin, move, cost)
            for origin, state in enumerate(states)
            for move in range(problem.degree(state))
            if (cost := problem.cost(state, move)) != ILLEGAL
        ]
        origins, moves, costs = np.array(legal, np.float64).reshape(-1, 3).T
        targets = states[origins.astype(np.int64)]
        for target, (_, move, _) in zip(targets, legal, strict=True):
            problem.play(target, move)
        return Arcs(origins.astype(np.int64), moves.astype(np.int64), targets, costs.copy())

    def along(self, starts: Array, solutions: Sequence[str]) -> tuple[Array, Array, Array]:
        """After each move of each solution: which it is, the state, and the cost still to pay."""
        problem, state, states, costs = self.instance.problem, starts[0].copy(), [], []
        for move in self.instance.read(solutions[0]):
            costs.append(problem.cost(state, move))
            problem.play(state, move)
            states.append(state.copy())
        remaining = np.append(np.cumsum(costs[:0:-1])[::-1], 0.0)
        return np.zeros(len(states), np.int64), np.array(states), remaining

    def with_successors(self, states: Array) -> tuple[Array, Edges]:
        origins, _, targets, costs = self.arcs(states)
        first = np.searchsorted(origins, np.arange(len(states) + 1))
        edges = Edges(first, len(states) + np.arange(len(targets)), costs)
        return np.concatenate([states, targets]), edges

    def describe(self, path: Array) -> tuple[str, str]:
        """A path's first state and its moves, or its states if the first is no instance."""
        [text] = self.as_starts(path[:1])
        if text is None:
            names = list(map(self.instance.describe, path))
            return names[0], " -> ".join(names)
        moves = []
        for state, following in itertools.pairwise(path):
            arcs = self.arcs(state[None])
            costs = np.where((arcs.targets == following).all(axis=1), arcs.costs, ILLEGAL)
            moves.append(int(arcs.moves[costs.argmin()]))
        return text, self.domain.instance(text).write(moves)


class SpaceWalker(Walker):
    """It moves among the states of a whole space, many at once."""

    def __init__(self, domain: Domain, space: Space) -> None:
        super().__init__(domain, str(domain.goal))
        self._space = space

    @property
    def goals(self) -> Array:
        return self._space.goals

    def starts(self, texts: Sequence[str]) -> Array:
        return self._space.read(texts)

    def as_starts(self, states: Array) -> Sequence[str | None]:
        return self._space.write(states)

    def are_goals(self, states: Array) -> Array:
        return self._space.are_goals(states)

    def arcs(self, states: Array, *, backward: bool = False) -> Arcs:
        neighbours = self._space.predecessors if backward else self._space.successors
        origins, moves, targets = neighbours(states)
        return Arcs(origins, moves, targets, np.ones(len(moves)))

    def along(self, starts: Array, solutions: Sequence[str]) -> tuple[Array, Array, Array]:
        origins, steps, states, _ = self._space.follow(starts, solutions)
        remaining = np.bincount(origins)[origins] - 1.0 - steps
        return origins[steps > 0], states[steps > 0], remaining[steps > 0]
