"""One of a user's states, made ready to search."""

import math
from collections.abc import Callable, Hashable

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array
from pipeline.search.domain import Instance
from pipeline.search.domains.plugin.problem import PluginProblem
from pipeline.search.domains.plugin.rules import Rules, hashable
from pipeline.search.problem import Heuristic, Zero

_LARGEST_EXACT_SUM = 2.0**53


class PluginInstance(Instance):
    def __init__(self, rules: Rules, state: Hashable, named: Callable[[str], Heuristic]) -> None:
        """`named` gives the class's heuristic of a name."""
        self._rules, self._state, self._named = rules, state, named
        self.problem = self._numbered = PluginProblem(rules)
        self.start, self.goal = self._row(state), None
        if rules.has("goal"):
            self.goal = self._row(rules.call("goal", state, hashable))

    def _row(self, state: Hashable) -> Array:
        return np.array([self._numbered.number(state)], np.int32)

    def heuristic(self, name: str) -> Heuristic:
        return Zero() if name == "zero" else self._named(name)

    def limit_memory(self, max_bytes: int) -> None:
        self._numbered.limit_memory(max_bytes)

    def describe(self, state: Array) -> str:
        return self._rules.format(self._numbered.states[state.item()])

    def write(self, moves: list[int]) -> str:
        state, names = self.start.copy(), []
        for move in moves:
            names.append(self._numbered.arcs(state)[move].move)
            self.problem.play(state, move)
        return " ".join(names)

    def read(self, solution: str) -> list[int]:
        state, moves = self.start.copy(), []
        for name in solution.split():
            moves.append([arc.move for arc in self._numbered.arcs(state)].index(name))
            self.problem.play(state, moves[-1])
        return moves

    def as_start(self, state: Array) -> str:
        return self.describe(state)

    def replay(self, solution: str) -> float | None:
        if (path := self._rules.follow(self._state, solution)) is None:
            return None
        if (total := math.fsum(move.cost for move in path)) >= _LARGEST_EXACT_SUM:
            raise InputError(f"a path costs {total:g}, and sums are exact only below 2^53")
        return total if self._rules.is_goal(path[-1].state if path else self._state) else None

    def knows_moves(self, solution: str) -> bool:
        """A class lists its moves nowhere, so the first that fails must have been met nearby."""
        state, met = self._state, set[str]()
        for name in solution.split():
            targets = {each.move: each.state for each in self._rules.successors(state)}
            met.update(targets)
            if name not in targets:
                ahead = map(self._rules.successors, targets.values())
                return name in met or any(each.move == name for some in ahead for each in some)
            state = targets[name]
        return True
