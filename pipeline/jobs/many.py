"""Solve many instances at once, on threads and with no database."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from pipeline.search.control import Limits, StopFlag
from pipeline.search.outcome import Iteration, Outcome, Solver
from pipeline.search.pieces import solve_on_threads

_LARGEST_BATCH = 256
_BATCHES_PER_THREAD = 16


@dataclass(frozen=True)
class Many:
    make_solver: Callable[[], Solver]
    """Called once on each thread. Its solvers may hand over hard instances."""
    threads: int
    report: Callable[[int], None]
    """Hears how many are solved."""

    def solve(self, states: Sequence[str], limits: Limits) -> list[Outcome]:
        """Each thread takes whole instances, and then all share each of the hard ones."""
        solved, hard = dict[int, Outcome](), dict[int, Iteration]()
        stop, own = StopFlag(), threading.local()

        def search(rows: range) -> None:
            while rows:
                stop.raise_if_set()
                own.solver = getattr(own, "solver", None) or stop.governing(self.make_solver)
                batch = own.solver.batch(states[rows.start : rows.stop], [0] * len(rows), limits)
                batch.run(stop)
                solved.update(zip(rows, finished := batch.finished(), strict=False))
                rows = rows[len(finished) :]
                if batch.handover:
                    hard[rows[0]], rows = batch.handover, rows[1:]

        with ThreadPoolExecutor(self.threads) as pool:
            try:
                for _ in pool.map(search, self._batches(len(states))):
                    self.report(len(solved))
            finally:
                stop.set()
        for row, begun in hard.items():
            solved[row] = solve_on_threads(
                self.make_solver, states[row], begun, limits, self.threads
            )
            self.report(len(solved))
        return [solved[row] for row in range(len(states))]

    def _batches(self, count: int) -> Iterator[range]:
        size = max(1, min(_LARGEST_BATCH, count // (_BATCHES_PER_THREAD * self.threads)))
        return (range(count)[start : start + size] for start in range(0, count, size))
