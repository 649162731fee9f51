"""What a search returns, and the shape in which the pipeline runs many."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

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
    """`optimal`, `solved` (not proven optimal), `unsolvable` or `limit`.

    Only on the way to one of those, it may be `hard` or `pending`.
    """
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

    def after(self, *earlier: Effort) -> "Outcome":
        """With the effort of the searches that this one continued."""
        return self._replace(
            expanded=self.expanded + sum(each.expanded for each in earlier),
            generated=self.generated + sum(each.generated for each in earlier),
            seconds=self.seconds + sum(each.seconds for each in earlier),
        )


class Batch(Protocol):
    def run(self, stop: StopFlag) -> None:
        """Search each instance in turn, until all are done or `stop` is set."""

    def finished(self) -> list[Outcome]:
        """The outcomes so far, in order. Another thread may ask while `run` is at work."""


class Solver(Protocol):
    def batch(self, states: Sequence[str], bounds: Sequence[float], limits: Limits) -> Batch:
        """`bounds` are lower bounds that earlier searches proved, or zero."""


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
