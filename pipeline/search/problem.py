"""What an algorithm may ask of a domain and of a heuristic.

A built-in one is a NamedTuple of arrays with these methods, and the algorithm is compiled for it.
Any other object with the same methods will do, and the algorithm is then interpreted.

A state is a row of integers, changed in place. Its moves are numbered from 0. Every problem
minimises: one that maximises charges for the profit that a move gives up.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from pipeline.search.arrays import Array
from pipeline.search.compiled import compiled_as, expose_method, inlined

ILLEGAL = math.inf
"""The cost of a move that cannot be made."""
LARGEST_TERM = 1e100
"""The most that a user's cost or estimate may be, since an overflow would pass for ILLEGAL."""
ROUNDING = 1e-12
"""The relative error allowed between two sums of the same costs."""

NO_ROOM = -math.inf
"""For `Tracking.track`, in a search that follows no path and tracks every state at depth 0."""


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


class Tracking(Heuristic, Protocol):
    """One that keeps notes on each state of a path, from which its children's estimates follow."""

    def track(self, problem: Any, state: Array, move: int, depth: int, room: float) -> None:
        """Called before a state's children are estimated, save any to which a move `returns`.

        At depth 0 it may be any state. Otherwise `move` made it from the last one at `depth - 1`.
        `room` is a hint: where moves cost 1, no child with a greater estimate will be tracked.
        """

    def estimate_child(self, problem: Any, child: Array, move: int, depth: int) -> float:
        """Of the state that `move` made from the last one tracked at `depth`."""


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


_DECLARED = vars(Landscape) | vars(Problem) | vars(Heuristic) | vars(Incremental) | vars(Tracking)
for _name, _method in _DECLARED.items():
    if not _name.startswith("_"):
        expose_method(_method)


def _if_it_has(method: str, own: Callable[..., Any], otherwise: Callable[..., Any]) -> Any:
    """A function that is `own` for a heuristic with that method. Kernels choose as they compile."""

    def choose(kind: type) -> Callable[..., Any]:
        return own if hasattr(kind, method) else otherwise

    @compiled_as(lambda heuristic, *_: choose(heuristic.instance_class))
    def chosen(heuristic: Heuristic, *arguments: Any) -> Any:
        return choose(type(heuristic))(heuristic, *arguments)

    return chosen


track = _if_it_has(
    "track",
    lambda own, problem, state, move, depth, room: own.track(problem, state, move, depth, room),
    lambda other, problem, state, move, depth, room: None,
)
"""`Tracking.track`, for any heuristic."""

estimate_child = _if_it_has(
    "estimate_child",
    lambda own, problem, child, move, depth: own.estimate_child(problem, child, move, depth),
    lambda other, problem, child, move, depth: other.estimate(problem, child),
)
"""`Tracking.estimate_child`, for any heuristic."""


def _by_update(own: Any, problem: Problem, state: Array, move: int, h: float, depth: int) -> Any:
    return own.update(problem, state, move, h)


def _by_playing(other: Any, problem: Problem, state: Array, move: int, h: float, depth: int) -> Any:
    token = problem.play(state, move)
    estimate = estimate_child(other, problem, state, move, depth)
    problem.undo(state, token)
    return estimate


estimate_after = _if_it_has("update", _by_update, _by_playing)
"""The estimate after `move` from a `state` that has the estimate `h`, and is tracked at `depth`."""


class Zero(NamedTuple):
    value: float = 0.0
    """Numba cannot call a method of an empty tuple."""

    def estimate(self, problem: Any, state: Array) -> float:
        return self.value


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
