"""A user's states for the generic algorithms, which see only the number that each is given."""

import sys
from collections.abc import Hashable
from typing import NamedTuple

from pipeline.search.arrays import Array
from pipeline.search.control import resident_bytes
from pipeline.search.domains.plugin.rules import Rules
from pipeline.search.problem import on_path

_BETWEEN_MEMORY_CHECKS = 256


class Arc(NamedTuple):
    move: str
    target: int
    cost: float


class PluginProblem:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.states: list[Hashable] = []
        self._numbers: dict[Hashable, int] = {}
        self._arcs: dict[int, list[Arc]] = {}
        self._most_resident = sys.maxsize

    def limit_memory(self, max_bytes: int) -> None:
        self._most_resident = resident_bytes() + max_bytes

    def number(self, state: Hashable) -> int:
        number = self._numbers.setdefault(state, len(self.states))
        if number == len(self.states):
            self.states.append(state)
            due = len(self.states) % _BETWEEN_MEMORY_CHECKS == 0
            if due and resident_bytes() > self._most_resident:
                raise MemoryError
        return number

    def arcs(self, state: Array) -> list[Arc]:
        source = state.item()
        if source not in self._arcs:
            successors = self.rules.successors(self.states[source])
            arcs = [Arc(move, self.number(target), cost) for move, target, cost in successors]
            self._arcs[source] = arcs
        return self._arcs[source]

    def degree(self, state: Array) -> int:
        return len(self.arcs(state))

    def cost(self, state: Array, move: int) -> float:
        return self.arcs(state)[move].cost

    def play(self, state: Array, move: int) -> int:
        source = int(state.item())
        state[0] = self.arcs(state)[move].target
        return source

    def undo(self, state: Array, token: int) -> None:
        state[0] = token

    def is_goal(self, state: Array) -> bool:
        return self.rules.is_goal(self.states[state.item()])

    def returns(self, state: Array, move: int, tokens: Array, depth: int) -> bool:
        target = self.arcs(state)[move].target
        return target == state.item() or on_path(target, tokens, depth)


class UserHeuristic(NamedTuple):
    name: str

    def estimate(self, problem: PluginProblem, state: Array) -> float:
        return problem.rules.estimate(self.name, problem.states[state.item()])
