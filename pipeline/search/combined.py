"""Heuristics made of others, as a search runs a formula's max, sum and scaling."""

from typing import Any, NamedTuple

from pipeline.search.arrays import Array
from pipeline.search.compiled import expose_method
from pipeline.search.problem import Heuristic, estimate_child, track


class _Pair(NamedTuple):
    first: Heuristic
    second: Heuristic

    def combine(self, one: float, other: float) -> float:
        raise NotImplementedError

    def estimate(self, problem: Any, state: Array) -> float:
        first = self.first.estimate(problem, state)
        return self.combine(first, self.second.estimate(problem, state))

    def track(self, problem: Any, state: Array, move: int, depth: int, room: float) -> None:
        track(self.first, problem, state, move, depth, room)
        track(self.second, problem, state, move, depth, room)

    def estimate_child(self, problem: Any, child: Array, move: int, depth: int) -> float:
        first = estimate_child(self.first, problem, child, move, depth)
        return self.combine(first, estimate_child(self.second, problem, child, move, depth))


expose_method(_Pair.combine)


class Greater(_Pair):
    def combine(self, one: float, other: float) -> float:
        return max(one, other)


class Sum(_Pair):
    def combine(self, one: float, other: float) -> float:
        return one + other


class Scaled(NamedTuple):
    factor: float
    part: Heuristic

    def estimate(self, problem: Any, state: Array) -> float:
        return self.factor * self.part.estimate(problem, state)

    def track(self, problem: Any, state: Array, move: int, depth: int, room: float) -> None:
        track(self.part, problem, state, move, depth, room / self.factor if self.factor else room)

    def estimate_child(self, problem: Any, child: Array, move: int, depth: int) -> float:
        return self.factor * float(estimate_child(self.part, problem, child, move, depth))
