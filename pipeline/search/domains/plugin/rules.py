"""A user's class behind a guard: whatever goes wrong in it is reported with the state."""

import math
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from pipeline.errors import InputError
from pipeline.search.plugins import Plugins, Reference, blame
from pipeline.search.plugins.outline import HEURISTIC, heuristic_name
from pipeline.search.problem import LARGEST_TERM

T = TypeVar("T")

MOST_MOVES = 100_000
MOST_GOALS = 100_000

_REQUIRED = ("parse", "format", "successors", "is_goal")


class Successor(NamedTuple):
    move: str
    state: Hashable
    cost: float


class Rules:
    def __init__(
        self, name: str, reference: Reference, arguments: Mapping[str, Any], plugins: Plugins
    ) -> None:
        self.name = name
        kind, self._watch = plugins.load(reference)
        try:
            self._user = self._watch.call(lambda: kind(**arguments))
        except (Exception, SystemExit) as error:
            hint = "; see --param NAME=VALUE" * isinstance(error, TypeError)
            raise InputError(
                f"{name}{'()' * (not arguments)} raised {blame(error)}{hint}"
            ) from error
        self.require(*_REQUIRED)
        self.heuristics = {
            heuristic_name(method): method
            for method in dir(self._user)
            if method.startswith(HEURISTIC) and self.has(method)
        }

    def has(self, method: str) -> bool:
        return callable(getattr(self._user, method, None))

    def require(self, *methods: str) -> None:
        if missing := [method for method in methods if not self.has(method)]:
            raise InputError(f"{self.name} needs a method named {' and one named '.join(missing)}")

    def call(self, method: str, argument: Any, check: Callable[[Any], T]) -> T:
        """`check` converts the result, and raises if it is not of the right kind."""
        try:
            return self._watch.call(lambda: check(getattr(self._user, method)(argument)))
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(
                f"{self.name}.{method} failed on {argument!r:.200}: {blame(error)}"
            ) from error

    def parse(self, text: str) -> Hashable:
        return self.call("parse", text, hashable)

    def format(self, state: Hashable) -> str:
        return self.call("format", state, str)

    def is_goal(self, state: Hashable) -> bool:
        return self.call("is_goal", state, bool)

    def successors(self, state: Hashable) -> list[Successor]:
        return self.call("successors", state, _successors)

    def predecessors(self, state: Hashable) -> list[tuple[Hashable, float]]:
        """Each state that has a move to this one, and the move's cost."""
        return self.call("predecessors", state, _predecessors)

    @cached_property
    def goals(self) -> tuple[Hashable, ...]:
        """The listed goals, in the order of their texts, which is the same in every process."""
        try:
            listed = self._watch.call(lambda: set(islice(self._user.goals(), MOST_GOALS + 1)))
        except (Exception, SystemExit) as error:
            raise InputError(f"{self.name}.goals failed: {blame(error)}") from error
        if not 0 < len(listed) <= MOST_GOALS:
            raise InputError(f"{self.name}.goals must list from 1 to {MOST_GOALS:,} states")
        return tuple(sorted(map(self._require_goal, listed), key=self.format))

    def goals_of(self, state: Hashable) -> tuple[Hashable, ...]:
        """The goals to search back from. A state may be of a size that `goals` is not for."""
        if not self.has("goal"):
            return self.goals
        goal = self._require_goal(self.call("goal", state, hashable))
        return self.goals if self.has("goals") and goal in self.goals else (goal,)

    def follow(self, state: Hashable, solution: str) -> list[Successor] | None:
        """Each move of the solution, or None if one is not legal."""
        path = []
        for name in solution.split():
            move = next((each for each in self.successors(state) if each.move == name), None)
            if move is None:
                return None
            path.append(move)
            state = move.state
        return path

    def _require_goal(self, state: Hashable) -> Hashable:
        if not self.is_goal(state):
            raise InputError(f"{self.name} gives {state!r:.200} as a goal, but is_goal denies it")
        return state

    def estimate(self, heuristic: str, state: Hashable) -> float:
        return self.call(self.heuristics[heuristic], state, _finite)


def hashable(state: Hashable) -> Hashable:
    hash(state)
    return state


def _finite(value: Any) -> float:
    if not math.isfinite(value):
        raise ValueError(f"{value} is not a finite number")
    if abs(value) > LARGEST_TERM:
        raise ValueError(f"{value:g} is too large to add up; the limit is {LARGEST_TERM:g}")
    return float(value)


def _predecessors(triples: Any) -> list[tuple[Hashable, float]]:
    """Only `successors` names the moves of a solution, so these names do not matter."""
    found = [(hashable(state), _finite(cost)) for _, state, cost in islice(triples, MOST_MOVES + 1)]
    if len(found) > MOST_MOVES:
        raise ValueError(f"a state has at most {MOST_MOVES:,} predecessors")
    if any(cost < 0 for _, cost in found):
        raise ValueError("a move has a negative cost")
    return found


def _successors(triples: Any) -> list[Successor]:
    first = islice(triples, MOST_MOVES + 1)
    found = [Successor(str(move), hashable(state), _finite(cost)) for move, state, cost in first]
    if len(found) > MOST_MOVES:
        raise ValueError(f"a state has at most {MOST_MOVES:,} moves")
    for move, _, cost in found:
        if cost < 0:
            raise ValueError(f"the move {move} has the negative cost {cost:g}")
        if move.split() != [move]:
            raise ValueError(f"the move's name {move!r} is not one word")
    if len({successor.move for successor in found}) < len(found):
        raise ValueError("two moves have the same name")
    return found
