"""What a search returns, and the shape in which the pipeline runs many."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from pipeline.search.control import Effort, Limits, StopFlag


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
    """The limit that was hit: `nodes`, `seconds`, `cost`, `memory` or a beam's `width`."""
    optimal_moves: str | None = None
    """Every first move of a shortest path, where they were asked for."""

    def with_effort(self, effort: Effort) -> "Outcome":
        return self._replace(**_summed(effort))

    def after(self, earlier: Effort) -> "Outcome":
        """This outcome, plus the effort of the search that it continued."""
        return self._replace(**_summed(self, earlier))


SHARES = 1 << 12
"""An iteration consists of this many shares, and a *piece* is a range of them.

A change to that, or to which nodes a solver puts in a share, needs a new job protocol.
"""


_FEWEST_PIECES = 16
_UNSEARCHED, _SEARCHED = ".", "x"


class Iteration(NamedTuple):
    """One iteration of a hard instance's search, while it is searched in pieces."""

    bound: int
    plan: str
    """The solver's own notes. The pieces cover the iteration only if they all follow them."""
    expanded: int
    generated: int
    seconds: float
    """This effort, which the limits are held against, includes the earlier iterations'."""
    shares_done: int = 0
    cost: float | None = None
    solution: str | None = None
    """The cheapest that any piece has found. It may cost more than `bound`."""
    marks: str = ""
    """A character for each piece, which says whether it has been searched."""

    def divided(self, wanted: float) -> "Iteration":
        """The same iteration, cut into about `wanted` pieces."""
        return self._replace(marks=_UNSEARCHED * min(max(int(wanted), _FEWEST_PIECES), SHARES))

    @property
    def pieces(self) -> list[range]:
        """The pieces that are still to be searched."""
        return [piece for piece, mark in self._marked() if mark == _UNSEARCHED]

    @property
    def is_settled(self) -> bool:
        return self.cost == self.bound

    def plus(self, effort: Effort) -> "Iteration":
        return self._replace(**_summed(self, effort))

    def after(self, piece: range, found: Outcome) -> "Iteration":
        marks = "".join(_SEARCHED if each == piece else mark for each, mark in self._marked())
        summed = self.plus(found)._replace(shares_done=self.shares_done + len(piece), marks=marks)
        if found.cost is None or (self.cost is not None and self.cost <= found.cost):
            return summed
        return summed._replace(cost=found.cost, solution=found.solution)

    def _marked(self) -> Iterator[tuple[range, str]]:
        count = len(self.marks)
        for n, mark in enumerate(self.marks):
            yield range(SHARES * n // count, SHARES * (n + 1) // count), mark


class Batch(ABC):
    handover: Iteration | None = None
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
        """Search a piece of an iteration that it handed over, for a solution and the effort."""
        raise NotImplementedError

    def resume(self, state: str, iteration: Iteration, limits: Limits) -> Batch:
        """Go on with that instance, once none of its pieces is being searched."""
        return _Resumed(self, state, iteration, limits)

    def take_over(self, suspended: Iteration, begun: Iteration) -> Iteration:
        """An iteration that an earlier search left at a limit, in place of one that is just begun.

        The earlier search's effort has been counted already.
        """
        return suspended._replace(**_summed(begun))


class OneByOneSolver(Solver):
    """A solver that returns to Python after each instance."""

    @abstractmethod
    def outcomes(
        self, states: Sequence[str], bounds: Sequence[float], limits: Limits, stop: StopFlag
    ) -> Iterator[Outcome]:
        """Yield an outcome for each state in turn, until `stop` is set."""

    def batch(self, states: Sequence[str], bounds: Sequence[float], limits: Limits) -> Batch:
        return _OneByOne(partial(self.outcomes, states, bounds, limits))


class _OneByOne(Batch):
    def __init__(self, outcomes: Callable[[StopFlag], Iterator[Outcome]]) -> None:
        self._outcomes, self._finished = outcomes, list[Outcome]()

    def run(self, stop: StopFlag) -> None:
        for outcome in self._outcomes(stop):
            self._finished.append(outcome)
            if stop.is_winding_down():
                return

    def finished(self) -> list[Outcome]:
        return self._finished.copy()


class _Resumed(Batch):
    """What follows some pieces: the answer, a limit, more pieces, or the next iterations."""

    def __init__(self, solver: Solver, state: str, iteration: Iteration, limits: Limits) -> None:
        self._earlier, cost = iteration, iteration.cost
        self._outcomes: list[Outcome] = []
        self._onward: Batch | None = None
        proven = iteration.bound + solver.bound_step * (iteration.shares_done == SHARES)
        is_too_dear = limits.max_cost is not None and proven > limits.max_cost
        if cost is not None and cost <= proven:
            self._outcomes = [Outcome("optimal", cost, cost, iteration.solution, 0, 0, 0.0)]
        elif limit := "cost" if is_too_dear else limits.hit_by(iteration):
            self._outcomes = [Outcome("limit", None, proven, None, 0, 0, 0.0, limit=limit)]
        elif iteration.pieces:
            self.handover = iteration
        else:
            self._onward = solver.batch([state], [proven], limits.after(iteration))

    def run(self, stop: StopFlag) -> None:
        if self._onward:
            self._onward.run(stop)
            if self._onward.handover:
                self.handover = self._onward.handover.plus(self._earlier)

    def finished(self) -> list[Outcome]:
        outcomes = self._onward.finished() if self._onward else self._outcomes
        return [outcome.after(self._earlier) for outcome in outcomes]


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
