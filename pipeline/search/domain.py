"""A domain as the pipeline sees it, in text, and as the algorithms see it, in arrays."""

import json
from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from pipeline.search.arrays import Array
from pipeline.search.plugins import Plugins
from pipeline.search.problem import Heuristic, Landscape, Problem


class Terrain(NamedTuple):
    """A landscape of whole solutions."""

    landscape: Landscape
    point: Array
    effort: int
    """How many neighbours a local search looks at, if no limit says."""


class Instance(ABC):
    """One state, made ready to search."""

    problem: Problem
    start: Array
    goal: Array | None
    """A goal state, if one is known."""
    solvable = True
    """False only if that is certain without a search."""
    scale = 1
    """The problem and its heuristics count in this many units to a cost of 1.

    That makes decimals whole, and so their sums exact.
    """

    @abstractmethod
    def heuristic(self, name: str) -> Heuristic: ...

    @abstractmethod
    def describe(self, state: Array) -> str:
        """A state that the search met, for a trace."""

    @abstractmethod
    def write(self, moves: list[int]) -> str:
        """The solution's text."""

    @abstractmethod
    def read(self, solution: str) -> list[int]:
        """The moves that `write` gave this text for."""

    def as_start(self, state: Array) -> str | None:
        """The instance that starts at a state of this one, if the domain can write it."""
        return None

    @abstractmethod
    def replay(self, solution: str) -> float | None:
        """The solution's cost or profit by the rules alone, or None if it is no solution."""

    def backward(self) -> Problem:
        """The problem with every move reversed, where the domain is `reversible`."""
        return self.problem

    def limit_memory(self, max_bytes: int) -> None:
        """Raise MemoryError past this, if the problem keeps states of its own."""
        return

    def terrain(self) -> Terrain | None:
        """None if local searches are to walk the problem's own states."""
        return None

    def moves_to(self, point: Array) -> list[int]:
        """The moves that build a point of the terrain."""
        raise NotImplementedError

    def approximate(self) -> list[int] | None:
        """The moves of a good solution, always the same one, if that can be had with no search."""
        return None

    def stake(self, state: Array) -> float:
        """The profit still to be won or given up, where the domain `maximises`."""
        raise NotImplementedError


class Domain(ABC):
    """What all the instances of a dataset share."""

    name: ClassVar[str]
    maximises: ClassVar[bool] = False
    reversible: ClassVar[bool] = False
    """Whether there is a single goal to search back from."""
    compiled: ClassVar[bool] = True
    plugins: Plugins | None = None
    """Where its rules come from, if they are a user's."""

    def loaded_from(self, plugins: Plugins) -> "Domain":
        """The same domain, with any code of a user's run now, as part of `plugins`."""
        return self

    @property
    @abstractmethod
    def puzzle(self) -> str:
        """A short label."""

    @property
    def goal(self) -> str | None:
        """The goal, if all instances have the same."""
        return None

    @property
    def unit_costs(self) -> bool:
        return False

    @property
    @abstractmethod
    def heuristics(self) -> dict[str, bool]:
        """Each name, and whether it is known to be admissible. The default comes last."""

    @property
    def exact(self) -> tuple[str, str | None]:
        """The algorithm and the heuristic that label this domain's instances."""
        return "astar", [name for name, admissible in self.heuristics.items() if admissible][-1]

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The constructor's arguments, as JSON values."""

    def dumps(self) -> str:
        return json.dumps({"domain": self.name, **self.settings()}, ensure_ascii=False)

    @abstractmethod
    def parse_state(self, text: str) -> str:
        """The canonical text of what a user typed. Raises InputError."""

    @abstractmethod
    def sample(self, seed: int, start: int, stop: int) -> list[str]:
        """States `start` to `stop` of the seed's sequence."""

    @abstractmethod
    def draw(self, state: str, solution: str | None = None) -> str: ...

    @abstractmethod
    def instance(self, state: str) -> Instance: ...
