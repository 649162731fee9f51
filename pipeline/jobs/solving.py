"""A solve job: search a range of instances, and split if that takes too long.

After SLICE_SECONDS the job starts no further instance. It stores what it has finished, and gives
back the rest in parts sized by the pace it measured. If one instance is still being searched,
the job shrinks to that one. So job sizes follow the real cost, and no slow instance holds up
its neighbours. A board that the solver finds hard is split further (see `splitting`).
"""

import time
from collections.abc import Callable, Sequence

from sqlalchemy import Connection

from db import catalog, hard_boards, ledger, results
from db.catalog import Record
from db.ledger import Job, Span
from pipeline.jobs import splitting
from pipeline.jobs.context import Context
from pipeline.jobs.queueing import spans
from pipeline.jobs.solvers import solver_for
from pipeline.search.control import Limits, StopFlag, default_max_bytes
from pipeline.search.outcome import Batch, Outcome, Solver
from pipeline.search.patterns.solver import PatternSolver

SLICE_SECONDS = 5.0
_GRACE_SECONDS = 0.5
_MOST_PARTS = 16


class Solving:
    progress: float | None = None

    def __init__(self, context: Context, job: Job) -> None:
        self._context, self._job = context, job
        self._numbers: list[int] = []
        self._continued: dict[int, Record] = {}
        self._from_pieces: Outcome | None = None
        self._solver: Solver | None = None
        self._batch: Batch | None = None
        self._stop: StopFlag | None = None
        self._started = time.monotonic()
        self._saved = self._end = 0

    def run(self, stop: StopFlag) -> None:
        job = self._job
        with self._context.database.read() as connection:
            experiment, dataset = catalog.experiment_with_dataset(connection, job.experiment_id)
            numbers, states, earlier = results.open_instances(connection, job, dataset.id)
            board = hard_boards.find(connection, job.id)
        # An experiment starts afresh, so that its counts can be compared with those of others.
        continued = earlier if experiment.name == catalog.LABELS else {}
        self._numbers, self._continued, self._end = numbers, continued, len(numbers)
        bounds = [float(old.lower_bound or 0) if old else 0 for old in map(continued.get, numbers)]
        memory = min(job.max_bytes or default_max_bytes(), self._context.memory_share)
        limits = Limits(job.max_nodes, job.max_seconds, job.max_cost, memory)
        if board:
            self._from_pieces = splitting.gathered(board)
            if self._from_pieces.status != "pending":
                return
            bounds = [self._from_pieces.lower_bound or 0]
        if not states:
            raise RuntimeError("every instance of this job has a result already")
        self._solver = solver = solver_for(self._context, dataset, experiment, stop)
        batch = solver.batch(states, bounds, limits)
        self._stop, self._started, self._batch = stop, time.monotonic(), batch
        batch.run(stop)

    def wants_interim_save(self) -> bool:
        if not (self._batch and self._stop) or self._end - self._saved <= 1:
            return False
        overtime = time.monotonic() - self._started - SLICE_SECONDS
        if overtime > 0:
            self._stop.wind_down()
        return overtime > _GRACE_SECONDS

    def save(self, *, still_running: bool) -> Callable[[Connection], None]:
        job, outcomes = self._job, self._outcomes()[self._saved : self._end]
        hard = outcomes.pop() if outcomes and outcomes[-1].status == "hard" else None
        if not (outcomes or hard or still_running):
            return lambda connection: ledger.release(connection, job)
        numbers = self._numbers[self._saved : self._end]
        done, rest = numbers[: len(outcomes)], numbers[len(outcomes) :]
        kept, rest = (rest[:1], rest[1:]) if still_running or hard else ([], rest)
        rows = [
            new.after(old) if old else new
            for old, new in zip(map(self._continued.get, done), outcomes, strict=True)
        ]
        in_half_a_slice = len(done) * SLICE_SECONDS / 2 / (time.monotonic() - self._started)
        size = max(int(in_half_a_slice), -(-len(rest) // _MOST_PARTS), 1)
        self._saved += len(done)
        self._end = self._saved + len(kept)

        def transaction(connection: Connection) -> None:
            job_id = job.id
            if not kept:
                ledger.finish(connection, job, _span(done))
                hard_boards.forget(connection, job)
            elif done or rest:
                ledger.narrow(connection, job, _span(kept))
                job_id = ledger.finish_part(connection, job, _span(done)) if done else job_id
            if hard:
                ledger.release(connection, job)
                assert isinstance(self._solver, PatternSolver)
                splitting.split(connection, job, kept[0], hard, self._solver.plan)
            if done:
                results.store_runs(connection, job.experiment_id, job_id, done, rows)
            ledger.add_solves(connection, job.experiment_id, spans(rest, size))

        return transaction

    def _outcomes(self) -> list[Outcome]:
        found, earlier = self._batch.finished() if self._batch else [], self._from_pieces
        if not earlier:
            return found
        if earlier.status != "pending":
            return [earlier]
        return [each.after(earlier) for each in found]


def _span(numbers: Sequence[int]) -> Span:
    return Span(numbers[0], numbers[-1], len(numbers))
