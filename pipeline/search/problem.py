"""What an algorithm may ask of a domain and of a heuristic.

A built-in one is a NamedTuple of arrays with these methods, and the algorithm is compiled for it.
Any other object with the same methods will do, and the algorithm is then interpreted.

A state is a row of integers, changed in place. Its moves are numbered from 0. Every problem
minimises: one that maximises charges for the profit that a move gives up.
"""

import math
from typing import Any, NamedTuple, Protocol

from pipeline.search.arrays import Array
from pipeline.search.compiled import compiled_as, expose_method, inlined

ILLEGAL = math.inf
"""The cost of a move that cannot be made."""
LARGEST_TERM = 1e100
"""Of a user's costs and estimates. A sum that overflowed would pass for ILLEGAL."""


class Problem(Protocol):
    def degree(self, state: Array) -> int:
        """How many moves to try."""

    def cost(self, state: Array, move: int) -> float:
        """Not negative, or ILLEGAL."""

    def play(self, state: Array, move: int) -> int:
        """Make a legal move. Returns the token that undoes it."""

    def undo(self, state: Array, token: int) -> None: ...

    def is_goal(self, state: Array) -> bool: ...

    def returns(self, state: Array, move: int, tokens: Array, depth: int) -> bool:
        """Whether the move is seen to lead back onto the path that left `tokens[:depth]`."""


class Heuristic(Protocol):
    def estimate(self, problem: Any, state: Array) -> float: ...


class Incremental(Heuristic, Protocol):
    def update(self, problem: Any, state: Array, move: int, h: float) -> float:
        """The estimate after `move`, given the estimate `h` before it."""


class Landscape(Protocol):
    """What a local search roams: points, each with a value to minimise, and their neighbours."""

    def degree(self, state: Array) -> int: ...

    def change(self, point: Array, move: int) -> float:
        """What the move would add to the value, or ILLEGAL."""

    def shift(self, point: Array, move: int) -> None: ...

    def scatter(self, point: Array, meter: Any) -> float:
        """Jump to a random point. Returns its value."""

    def feature(self, point: Array, move: int) -> int:
        """A number that a move shares with the move that undoes it."""

    def is_goal(self, state: Array) -> bool: ...


_DECLARED = vars(Landscape) | vars(Problem) | vars(Heuristic) | vars(Incremental)
for _name, _method in _DECLARED.items():
    if not _name.startswith("_"):
        expose_method(_method)


def _by_update(heuristic: Any, problem: Problem, state: Array, move: int, h: float) -> Any:
    return heuristic.update(problem, state, move, h)


def _by_playing(heuristic: Any, problem: Problem, state: Array, move: int, h: float) -> Any:
    token = problem.play(state, move)
    estimate = heuristic.estimate(problem, state)
    problem.undo(state, token)
    return estimate


def _quickest(kind: type) -> Any:
    return _by_update if hasattr(kind, "update") else _by_playing


@compiled_as(lambda heuristic, problem, state, move, h: _quickest(heuristic.instance_class))
def estimate_after(
    heuristic: Heuristic, problem: Problem, state: Array, move: int, h: float
) -> float:
    """The estimate of a successor. `h` is the estimate of `state`, which is left as it was."""
    return float(_quickest(type(heuristic))(heuristic, problem, state, move, h))


class Zero(NamedTuple):
    value: float = 0.0
    """Numba cannot call a method of an empty tuple."""

    def estimate(self, problem: Any, state: Array) -> float:
        return self.value


class Greater(NamedTuple):
    first: Heuristic
    second: Heuristic

    def estimate(self, problem: Any, state: Array) -> float:
        return max(self.first.estimate(problem, state), self.second.estimate(problem, state))


class Sum(NamedTuple):
    first: Heuristic
    second: Heuristic

    def estimate(self, problem: Any, state: Array) -> float:
        return self.first.estimate(problem, state) + self.second.estimate(problem, state)


class Scaled(NamedTuple):
    factor: float
    part: Heuristic

    def estimate(self, problem: Any, state: Array) -> float:
        return self.factor * self.part.estimate(problem, state)


@inlined
def copy(source: Array, target: Array) -> None:
    for place in range(len(source)):
        target[place] = source[place]


@inlined
def same(first: Array, second: Array) -> bool:
    place = 0
    while place < len(first) and first[place] == second[place]:
        place += 1
    return place == len(first)


@inlined
def on_path(place: int, tokens: Array, depth: int) -> bool:
    """`returns`, for a problem whose token is the whole of the state that a move left."""
    while depth and tokens[depth - 1] != place:
        depth -= 1
    return depth > 0
