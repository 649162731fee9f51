"""A solve job: search a range of instances, and divide it if that takes too long.

After SLICE_SECONDS the job starts no further instance. It stores what it has finished, and gives
back the rest in parts sized by the pace it measured. If one instance is still being searched,
the job shrinks to that one. So job sizes follow the real cost, and no slow instance holds up
its neighbours. An instance that the solver finds hard is divided further (see `search.pieces`).

A job whose search raises an error shrinks in the same way before it fails. One whose process
died cannot know which instance killed it, so its next attempt only divides it.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection

from db import catalog, iterations, ledger, progress, results
from db.bulk import transposed
from db.ledger import Job, Span
from db.records import Run
from db.schema.work import experiments
from pipeline.jobs.context import Context, Work
from pipeline.jobs.queueing import spans
from pipeline.jobs.solvers import code_for, solver_for
from pipeline.jobs.user_code import UserCode
from pipeline.search.control import Limits, StopFlag, default_max_bytes
from pipeline.search.outcome import Batch, Iteration, Outcome, Solver
from pipeline.search.pieces import affordable_pieces

SLICE_SECONDS = 5.0
_GRACE_SECONDS = 0.5
_MOST_PARTS = 16
_HOPELESS_FAILURES = 100
"""If this many instances fail before any succeeds, the fault is not theirs, and jobs fail whole."""


class Division(NamedTuple):
    """What becomes of a job's instances, by number."""

    done: Sequence[int]
    kept: Sequence[int]
    """The one that stays with the job, if any does."""
    given_back: list[Span]


def divide(numbers: Sequence[int], finished: int, seconds: float, *, keeps_one: bool) -> Division:
    """Divide a job whose first `finished` instances took `seconds`."""
    rest = numbers[finished + keeps_one :]
    in_half_a_slice = int(finished * SLICE_SECONDS / 2 / seconds)
    size = max(in_half_a_slice, -(-len(rest) // _MOST_PARTS), 1)
    return Division(numbers[:finished], numbers[finished:][:keeps_one], list(spans(rest, size)))


class Solving(Work):
    _solver: Solver

    def __init__(self, context: Context, job: Job) -> None:
        super().__init__(context, job)
        self._numbers: list[int] = []
        """The instances that are still the job's own. `_saved` others came before them."""
        self._saved = 0
        self._continued: dict[int, Run] = {}
        self._code: UserCode | None = None
        self._search: tuple[Batch, StopFlag] | None = None
        self._started = time.monotonic()
        self._only_divides = False
        self._limits = Limits(job.max_nodes, job.max_seconds, job.max_cost)
        self._continues = False
        self._resumed: Iteration | None = None

    def run(self, stop: StopFlag) -> None:
        context, job = self._context, self._job
        with context.database.read() as connection:
            experiment = catalog.experiment_by_id(connection, job.experiment_id)
            numbers, states, earlier = results.open_instances(connection, job, experiment)
            iteration = iterations.find(connection, job.id, Iteration)
        if not states:
            raise RuntimeError("every instance of this job has a result already")
        # An experiment starts afresh, so that its counts can be compared with those of others.
        self._continues, self._resumed = experiment.makes_labels, iteration
        self._numbers, self._continued = numbers, earlier if self._continues else {}
        if job.failures and self._is_worth_dividing():
            self._only_divides = True
            return

        self._code = code_for(context, experiment)
        self._solver = solver = solver_for(context, experiment, self._code, stop)
        memory = min(job.max_bytes or default_max_bytes(), context.memory_share)
        limits = replace(self._limits, max_bytes=memory)
        bounds = [old.lower_bound or 0 if old else 0 for old in map(self._continued.get, numbers)]
        if iteration:
            batch = solver.resume(states[0], iteration, limits)
        else:
            batch = solver.batch(states, bounds, limits)
        self._started, self._search = time.monotonic(), (batch, stop)
        batch.run(stop)
        self._code.require_steady()

    def wants_interim_save(self, *, has_failed: bool) -> bool:
        if not self._search or len(self._numbers) <= 1:
            return False
        if has_failed:
            return self._is_worth_dividing()
        overtime = time.monotonic() - self._started - SLICE_SECONDS
        if overtime > 0:
            self._search[1].wind_down()
        return overtime > _GRACE_SECONDS

    def save(self, *, still_running: bool) -> Callable[[Connection], None]:
        batch = self._search[0] if self._search else None
        outcomes = batch.finished()[self._saved :][: len(self._numbers)] if batch else []
        is_open = batch and not still_running and len(outcomes) < len(self._numbers)
        handover = batch.handover if batch and is_open else None
        releases = bool(handover) or self._only_divides
        if not (outcomes or releases or still_running):
            return partial(ledger.release, job=self._job)

        seconds, keeps_one = time.monotonic() - self._started, still_running or releases
        division = divide(self._numbers, len(outcomes), seconds, keeps_one=keeps_one)
        self._numbers, self._saved = list(division.kept), self._saved + len(outcomes)
        earlier = map(self._continued.get, division.done)
        rows = [new.after(old) if old else new for old, new in zip(earlier, outcomes, strict=True)]
        return partial(self._store, division, rows, handover, releases)

    def _store(
        self,
        division: Division,
        rows: Sequence[Outcome],
        handover: Iteration | None,
        releases: bool,
        connection: Connection,
    ) -> None:
        """One transaction, whose `rows` become runs. The view `labels` shows those of `label`."""
        job, (done, kept, given_back) = self._job, division
        credited_job = job.id
        if done and self._continued:
            iterations.forget_suspended(connection, job, Span.of(done))
        if not kept:
            ledger.finish(connection, job, Span.of(done))
            if not self._suspends(rows):
                iterations.forget(connection, job)
        elif done or given_back:
            ledger.narrow(connection, job, Span.of(kept))
            credited_job = ledger.finish_part(connection, job, Span.of(done)) if done else job.id
        if self._code:
            self._code.record(connection, experiments, job.experiment_id)
        if releases:
            ledger.release(connection, job)
        if handover:
            self._hand_over(connection, kept[0], handover)
        if done:
            columns = dict(zip(Outcome._fields, transposed(rows), strict=True))
            columns["limit_hit"] = columns.pop("limit")
            results.store_runs(connection, job.experiment_id, credited_job, done, columns)
        ledger.add_solves(connection, job.experiment_id, given_back)

    def _suspends(self, rows: Sequence[Outcome]) -> bool:
        """Whether a limit cut the iteration short, so that a higher one can use its pieces."""
        is_limited = self._continues and rows[0].status == "limit"
        return bool(is_limited and self._resumed and _is_open(self._resumed))

    def _hand_over(self, connection: Connection, number: int, iteration: Iteration) -> None:
        job = self._job
        if suspended := iterations.find_suspended(connection, job, number, Iteration):
            iterations.forget_suspended(connection, job, Span.of([number]))
            iteration = self._solver.take_over(suspended, iteration)
        pieces = affordable_pieces(iteration, self._limits)
        iterations.begin(connection, job, number, pieces, iteration)

    def _is_worth_dividing(self) -> bool:
        with self._context.database.read() as connection:
            return len(self._numbers) > 1 and not progress.has_only_failed(
                connection, self._job.experiment_id, _HOPELESS_FAILURES
            )


def _is_open(iteration: Iteration) -> bool:
    return bool(iteration.pieces) and not iteration.is_settled
