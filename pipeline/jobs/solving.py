"""A solve job: search a range of instances, and split if that takes too long.

After SLICE_SECONDS the job starts no further instance. It stores what it has finished, and gives
back the rest in pieces sized by the pace it measured. If one instance is still being searched,
the job shrinks to that one. So job sizes follow the real cost, and no slow instance holds up
its neighbours.
"""

import time
from collections.abc import Callable, Sequence

from sqlalchemy import Connection

from db import catalog, ledger, results
from db.ledger import Job, Span
from pipeline.jobs.context import Context
from pipeline.jobs.planning import spans
from pipeline.jobs.solvers import solver_for
from pipeline.search.control import Limits, StopFlag, default_max_bytes
from pipeline.search.outcome import Batch

SLICE_SECONDS = 5.0
_GRACE_SECONDS = 0.5
_MOST_PIECES = 16


class Solving:
    progress: float | None = None

    def __init__(self, context: Context, job: Job) -> None:
        self._context, self._job = context, job
        self._instances = results.OpenInstances([], [], {})
        self._batch: Batch | None = None
        self._stop: StopFlag | None = None
        self._started = 0.0
        self._continued: dict[int, catalog.Record] = {}
        self._saved = 0
        self._end = 0

    def run(self, stop: StopFlag) -> None:
        job = self._job
        with self._context.database.read() as connection:
            experiment, dataset = catalog.experiment_with_dataset(connection, job.experiment_id)
            self._instances = results.open_instances(connection, job, dataset.id)
        solver = solver_for(self._context, dataset, experiment, stop)
        numbers, states, _ = self._instances
        # An experiment starts afresh, so that its counts can be compared with those of others.
        self._continued = self._instances.earlier if experiment.name == catalog.LABELS else {}
        bounds = [(old.lower_bound or 0) if old else 0 for old in map(self._continued.get, numbers)]
        memory = min(job.max_bytes or default_max_bytes(), self._context.memory_share)
        limits = Limits(job.max_nodes, job.max_seconds, job.max_cost, memory)
        batch = solver.batch(states, bounds, limits)
        self._stop, self._started, self._end = stop, time.monotonic(), len(states)
        self._batch = batch
        batch.run(stop)

    def wants_interim_save(self) -> bool:
        if not (self._batch and self._stop) or self._end - self._saved <= 1:
            return False
        overtime = time.monotonic() - self._started - SLICE_SECONDS
        if overtime > 0:
            self._stop.wind_down()
        return overtime > _GRACE_SECONDS

    def save(self, *, still_running: bool) -> Callable[[Connection], None]:
        job = self._job
        if not self._batch:
            return lambda connection: ledger.release(connection, job)
        outcomes = self._batch.finished()[self._saved : self._end]
        numbers = self._instances.numbers[self._saved : self._end]
        done, rest = numbers[: len(outcomes)], numbers[len(outcomes) :]
        kept, rest = (rest[:1], rest[1:]) if still_running else ([], rest)
        rows = [
            new.after(old.expanded, old.generated, old.seconds) if old else new
            for old, new in zip(map(self._continued.get, done), outcomes, strict=True)
        ]
        in_half_a_slice = len(done) * SLICE_SECONDS / 2 / (time.monotonic() - self._started)
        piece = max(int(in_half_a_slice), -(-len(rest) // _MOST_PIECES), 1)
        self._saved += len(done)
        self._end = self._saved + len(kept)

        def transaction(connection: Connection) -> None:
            job_id = job.id
            if kept:
                ledger.narrow(connection, job, _span(kept))
                job_id = ledger.finish_part(connection, job, _span(done)) if done else job_id
            elif done or not rest:
                ledger.finish(connection, job, _span(done) if done else None)
            else:
                ledger.release(connection, job)
                return
            if done:
                results.store_runs(connection, job.experiment_id, job_id, done, rows)
            ledger.add_solves(connection, job.experiment_id, spans(rest, piece))

        return transaction


def _span(numbers: Sequence[int]) -> Span:
    return Span(numbers[0], numbers[-1], len(numbers))
