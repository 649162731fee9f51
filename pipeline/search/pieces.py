"""One hard instance on many cores: each large iteration of its search is divided into pieces.

A solver *hands over* an iteration in place of running it. Threads or jobs search its pieces, in
any order, and `Iteration.after` adds up what they found. `Resumed` then either has the answer, or
lets the solver go on from the next bound, where it may hand over again.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from pipeline.errors import StoppedError
from pipeline.search.control import Limits, StopFlag
from pipeline.search.outcome import SHARES, Batch, Handover, Iteration, Outcome, Solver


class Resumed(Batch):
    """The search of one instance, after the pieces of `iteration` are done or were dropped."""

    def __init__(self, solver: Solver, state: str, iteration: Iteration, limits: Limits) -> None:
        self._earlier, cost = iteration, iteration.cost
        proven = iteration.bound + solver.bound_step * (iteration.shares_done == SHARES)
        is_solved = cost is not None and cost <= proven
        self._answer = Outcome("optimal", cost, cost, iteration.solution, 0, 0, 0.0)
        self._onward = None if is_solved else solver.batch([state], [proven], limits)

    def run(self, stop: StopFlag) -> None:
        if self._onward:
            self._onward.run(stop)
            if handover := self._onward.handover:
                self.handover = handover._replace(iteration=handover.iteration.plus(self._earlier))

    def finished(self) -> list[Outcome]:
        outcomes = self._onward.finished() if self._onward else [self._answer]
        return [outcome.after(self._earlier) for outcome in outcomes]


def solve_on_threads(
    make_solver: Callable[[], Solver], state: str, bound: float, limits: Limits, threads: int
) -> Outcome:
    solver = make_solver()
    batch = solver.batch([state], [bound], limits)
    batch.run(StopFlag())
    while batch.handover:
        iteration = _search_pieces(make_solver, state, batch.handover, threads)
        batch = Resumed(solver, state, iteration, limits)
        batch.run(StopFlag())
    return batch.finished()[0]


def _search_pieces(
    make_solver: Callable[[], Solver], state: str, handover: Handover, threads: int
) -> Iteration:
    iteration, settled = handover.iteration, StopFlag()
    own, adding = threading.local(), threading.Lock()

    def search(piece: range) -> None:
        nonlocal iteration
        own.solver = getattr(own, "solver", None) or make_solver()
        with suppress(StoppedError):
            settled.raise_if_set()
            found = own.solver.search_piece(state, iteration, piece, settled)
            with adding:
                iteration = iteration.after(piece, found)
                if iteration.is_settled:
                    settled.set()

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(search, handover.pieces))
    return iteration
