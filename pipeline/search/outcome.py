"""What a search returns, and the shape in which the pipeline runs many."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from pipeline.search.control import Limits, StopFlag


class Effort(Protocol):
    @property
    def expanded(self) -> int: ...
    @property
    def generated(self) -> int: ...
    @property
    def seconds(self) -> float: ...


class Outcome(NamedTuple):
    status: str
    """`optimal`, `solved` (not proven optimal), `unsolvable` or `limit`."""
    cost: float | None
    """The profit, where the domain maximises."""
    lower_bound: float | None
    """Proven: the optimum is no less."""
    solution: str | None
    """On a `limit`, the best one known, if any. One of the bounds is then its cost or profit."""
    expanded: int
    generated: int
    seconds: float
    reopened: int | None = None
    peak_frontier: int | None = None
    below_optimal: int | None = None
    """States with g + h below the optimal cost, where a best-first search proved that cost."""
    upper_bound: float | None = None
    """Proven: the optimum is no more."""
    limit: str | None = None
    """Which one was hit: `nodes`, `seconds`, `cost` or `memory`."""
    optimal_moves: str | None = None
    """Every first move of a shortest path, where they were asked for."""

    def after(self, earlier: Effort) -> "Outcome":
        """With the effort of the search that this one continued."""
        return self._replace(**_summed(self, earlier))


SHARES = 1 << 12
"""An iteration consists of this many shares, and a *piece* is a range of them.

A change to that, or to which nodes a solver puts in a share, needs a new job protocol.
"""


_FEWEST_PIECES = 16


def divided(wanted: float) -> list[range]:
    """The shares as about so many pieces."""
    count = min(max(int(wanted), _FEWEST_PIECES), SHARES)
    return [range(SHARES * n // count, SHARES * (n + 1) // count) for n in range(count)]


class Iteration(NamedTuple):
    """One iteration of a hard instance's search, while it is searched in pieces."""

    bound: int
    plan: str
    """The solver's own notes. The pieces cover the iteration only if they all follow them."""
    expanded: int
    generated: int
    seconds: float
    shares_done: int = 0
    cost: float | None = None
    solution: str | None = None
    """The cheapest that any piece has found. It may cost more than `bound`."""

    @property
    def is_settled(self) -> bool:
        return self.cost == self.bound

    def plus(self, effort: Effort) -> "Iteration":
        return self._replace(**_summed(self, effort))

    def after(self, piece: range, found: Outcome) -> "Iteration":
        summed = self.plus(found)._replace(shares_done=self.shares_done + len(piece))
        if found.cost is None or (self.cost is not None and self.cost <= found.cost):
            return summed
        return summed._replace(cost=found.cost, solution=found.solution)


class Handover(NamedTuple):
    iteration: Iteration
    pieces: Sequence[range]


class Batch(ABC):
    handover: Handover | None = None
    """Set if `run` ended at a hard instance, the one after those that are finished."""

    @abstractmethod
    def run(self, stop: StopFlag) -> None:
        """Search each instance in turn, until all are done or `stop` is set."""

    @abstractmethod
    def finished(self) -> list[Outcome]:
        """The outcomes so far, in order. Another thread may ask while `run` is at work."""


class Solver(ABC):
    """Belongs to one thread."""

    bound_step = 1
    """After an iteration that finds nothing, no solution costs less than its bound plus this."""

    @abstractmethod
    def batch(self, states: Sequence[str], bounds: Sequence[float], limits: Limits) -> Batch:
        """`bounds` are lower bounds that earlier searches proved, or zero."""

    def search_piece(
        self, state: str, iteration: Iteration, piece: range, stop: StopFlag
    ) -> Outcome:
        """Of an iteration that it handed over. Only the solution and the effort count."""
        raise NotImplementedError


def solve_each(
    solver: Solver,
    states: Sequence[str],
    limits: Limits | None = None,
    bounds: Sequence[float] | None = None,
) -> list[Outcome]:
    """For a caller that never stops a search."""
    batch = solver.batch(states, bounds or [0] * len(states), limits or Limits())
    batch.run(StopFlag())
    return batch.finished()


def _summed(*efforts: Effort) -> dict[str, Any]:
    names = ("expanded", "generated", "seconds")
    return {name: sum(getattr(effort, name) for effort in efforts) for name in names}
