"""A user's class behind a guard: whatever goes wrong in it is reported with the state."""

import math
from collections.abc import Callable, Hashable
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from pipeline.errors import InputError
from pipeline.search.plugins import Plugins, Reference, blame
from pipeline.search.problem import LARGEST_TERM

T = TypeVar("T")

MOST_MOVES = 100_000

_REQUIRED = ("parse", "format", "successors", "is_goal")
_HEURISTIC = "heuristic_"


class Successor(NamedTuple):
    move: str
    state: Hashable
    cost: float


class Rules:
    def __init__(self, reference: Reference, plugins: Plugins) -> None:
        self._name = f"{reference.file}:{reference.name}"
        kind, self._watch = plugins.load(reference)
        try:
            self._user = self._watch.call(kind)
        except (Exception, SystemExit) as error:
            raise InputError(f"{self._name}() raised {blame(error)}") from error
        self.require(*_REQUIRED)
        self.heuristics = {
            method.removeprefix(_HEURISTIC).replace("_", "-"): method
            for method in dir(self._user)
            if method.startswith(_HEURISTIC) and self.has(method)
        }

    def has(self, method: str) -> bool:
        return callable(getattr(self._user, method, None))

    def require(self, *methods: str) -> None:
        if missing := [method for method in methods if not self.has(method)]:
            raise InputError(f"{self._name} needs a method named {' and one named '.join(missing)}")

    def call(self, method: str, argument: Any, check: Callable[[Any], T]) -> T:
        """`check` converts the result, and raises if it is not of the right kind."""
        try:
            return self._watch.call(lambda: check(getattr(self._user, method)(argument)))
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(
                f"{self._name}.{method} failed on {argument!r:.200}: {blame(error)}"
            ) from error

    def parse(self, text: str) -> Hashable:
        return self.call("parse", text, hashable)

    def format(self, state: Hashable) -> str:
        return self.call("format", state, str)

    def is_goal(self, state: Hashable) -> bool:
        return self.call("is_goal", state, bool)

    def successors(self, state: Hashable) -> list[Successor]:
        return self.call("successors", state, _successors)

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
