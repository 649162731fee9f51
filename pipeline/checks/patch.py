"""A piece of a state space, in the same form for every domain."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array


class Label(NamedTuple):
    """What the store knows of an instance. See Patch for the two bounds."""

    number: int
    state: str
    proven: float
    reached: float
    solution: str | None
    """The path that gives `reached`."""


class Edges(NamedTuple):
    first: Array
    """The edges out of state s are those from first[s] up to first[s + 1]."""
    targets: Array
    costs: Array


class Place(NamedTuple):
    """A state, for people."""

    state: str
    number: int | None = None
    """The instance that it is, or belongs to."""
    path: str | None = None


class Patch(ABC):
    """The first `size` states are under examination. The others are their successors.

    Costs and bounds are multiplied by `sign`, so that less is better even where they are profits.
    """

    sign = 1
    noise = 0.0
    """A rounding error in the estimates that their own size does not show."""

    def __init__(self, edges: Edges, total: int) -> None:
        self.edges, self.size = edges, len(edges.first) - 1
        self.proven = np.full(total, -math.inf)
        """No path is better than this. Infinite where none exists."""
        self.reached = np.full(total, math.inf)
        """A known path is this good."""
        self.is_goal = np.zeros(total, np.bool_)

    def settle(self, which: Array | slice | int, costs: Array | float) -> None:
        self.proven[which] = self.reached[which] = costs

    @abstractmethod
    def estimates(self, heuristic: str) -> Array:
        """A built-in heuristic's value for every state."""

    @abstractmethod
    def texts(self, indices: Sequence[int]) -> Sequence[str | None]:
        """Each state as an instance, where the domain can write it."""

    @abstractmethod
    def place(self, index: int) -> Place: ...
