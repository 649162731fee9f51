"""A job that searches one piece of a hard instance's iteration."""

from collections.abc import Callable

from sqlalchemy import Connection

from db import catalog, iterations, ledger, results
from pipeline.errors import StoppedError
from pipeline.jobs.context import Work
from pipeline.jobs.solvers import code_for, solver_for
from pipeline.search.control import StopFlag
from pipeline.search.outcome import Iteration, Outcome


class Piece(Work):
    may_be_overtaken = True
    _outcome: Outcome | None = None

    @property
    def _shares(self) -> range:
        return range(self._job.first_share, self._job.last_share + 1)

    def run(self, stop: StopFlag) -> None:
        context, job = self._context, self._job
        with context.database.read() as connection:
            experiment = catalog.experiment_by_id(connection, job.experiment_id)
            states = results.open_instances(connection, job, experiment).states
            iteration = iterations.find(connection, job.parent_id, Iteration)
        if not (states and iteration):
            raise StoppedError  # another piece has just solved it
        solver = solver_for(context, experiment, code_for(context, experiment), stop)
        self._outcome = solver.search_piece(states[0], iteration, self._shares, stop)

    def save(self, *, still_running: bool) -> Callable[[Connection], None]:
        job, outcome = self._job, self._outcome

        def transaction(connection: Connection) -> None:
            # The iteration is locked before any job, so that two pieces cannot deadlock.
            iteration = iterations.find(connection, job.parent_id, Iteration, lock=True)
            if not (outcome and iteration):
                return ledger.release(connection, job)
            ledger.finish(connection, job)
            iteration = iteration.after(self._shares, outcome)
            return iterations.advance(connection, job, iteration, is_over=iteration.is_settled)

        return transaction
