"""A solve job: search a range of instances, and split if that takes too long.

After SLICE_SECONDS the job starts no further instance. It stores what it has finished, and gives
back the rest in parts sized by the pace it measured. If one instance is still being searched,
the job shrinks to that one. So job sizes follow the real cost, and no slow instance holds up
its neighbours. A board that the solver finds hard is split further (see `splitting`).

A job whose search raises an error shrinks in the same way before it fails. One whose process
died cannot know which instance killed it, so its next attempt only divides it.
"""

import time
from collections.abc import Callable, Sequence

from sqlalchemy import Connection

from db import catalog, hard_boards, ledger, progress, results
from db.catalog import Record
from db.ledger import Job, Span
from db.schema.work import experiments
from pipeline.jobs import splitting
from pipeline.jobs.context import Context
from pipeline.jobs.queueing import spans
from pipeline.jobs.solvers import code_for, solver_for
from pipeline.jobs.user_code import UserCode
from pipeline.search.control import Limits, StopFlag, default_max_bytes
from pipeline.search.domains.tiles.tuned.solver import PatternSolver
from pipeline.search.outcome import Batch, Outcome, Solver

SLICE_SECONDS = 5.0
_GRACE_SECONDS = 0.5
_MOST_PARTS = 16
_HOPELESS_FAILURES = 100
"""If this many instances fail before any succeeds, the fault is not theirs, and jobs fail whole."""


class Solving:
    progress: float | None = None

    def __init__(self, context: Context, job: Job) -> None:
        self._context, self._job = context, job
        self._numbers: list[int] = []
        self._continued: dict[int, Record] = {}
        self._from_pieces: Outcome | None = None
        self._code: UserCode | None = None
        self._solver: Solver | None = None
        self._batch: Batch | None = None
        self._stop: StopFlag | None = None
        self._started = time.monotonic()
        self._saved = self._end = 0
        self._is_dividing = False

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
        if job.failures and len(states) > 1 and self._is_worth_dividing():
            self._is_dividing = True
            return
        self._code = code = code_for(self._context, dataset, experiment)
        self._solver = solver = solver_for(self._context, dataset, experiment, code, stop)
        batch = solver.batch(states, bounds, limits)
        self._stop, self._started, self._batch = stop, time.monotonic(), batch
        batch.run(stop)

    def wants_interim_save(self, *, has_failed: bool) -> bool:
        if not (self._batch and self._stop) or self._end - self._saved <= 1:
            return False
        if has_failed:
            return self._is_worth_dividing()
        overtime = time.monotonic() - self._started - SLICE_SECONDS
        if overtime > 0:
            self._stop.wind_down()
        return overtime > _GRACE_SECONDS

    def save(self, *, still_running: bool) -> Callable[[Connection], None]:
        job, outcomes = self._job, self._outcomes()[self._saved : self._end]
        hard = outcomes.pop() if outcomes and outcomes[-1].status == "hard" else None
        is_given_back = hard or self._is_dividing
        if not (outcomes or is_given_back or still_running):
            return lambda connection: ledger.release(connection, job)
        numbers = self._numbers[self._saved : self._end]
        done, rest = numbers[: len(outcomes)], numbers[len(outcomes) :]
        kept, rest = (rest[:1], rest[1:]) if still_running or is_given_back else ([], rest)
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
            if self._code:
                self._code.record(connection, experiments, job.experiment_id)
            if is_given_back:
                ledger.release(connection, job)
            if hard:
                assert isinstance(self._solver, PatternSolver)
                splitting.split(connection, job, kept[0], hard, self._solver.plan)
            if done:
                results.store_runs(connection, job.experiment_id, job_id, done, rows)
            ledger.add_solves(connection, job.experiment_id, spans(rest, size))

        return transaction

    def _is_worth_dividing(self) -> bool:
        with self._context.database.read() as connection:
            experiment_id = self._job.experiment_id
            return not progress.has_only_failed(connection, experiment_id, _HOPELESS_FAILURES)

    def _outcomes(self) -> list[Outcome]:
        found, earlier = self._batch.finished() if self._batch else [], self._from_pieces
        if not earlier:
            return found
        if earlier.status != "pending":
            return [earlier]
        return [each.after(earlier) for each in found]


def _span(numbers: Sequence[int]) -> Span:
    return Span(numbers[0], numbers[-1], len(numbers))
