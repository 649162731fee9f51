"""The instances that a job must solve, and the runs that it stores."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, and_, delete, func, or_, select, update

from db.bulk import insert_rows
from db.catalog import Record
from db.ledger import LIMITS, Job, Span, add_solves
from db.schema.data import instances
from db.schema.work import experiments, jobs, runs


def open_instances(connection: Connection, job: Job, dataset_id: int) -> Sequence[Record]:
    """The job's instances that have no run yet or a `limit` one, with what that run found."""
    span = job.first_number, job.last_number
    earlier = and_(
        runs.c.experiment_id == job.experiment_id,
        runs.c.number == instances.c.number,
        runs.c.number.between(*span),
    )
    found = runs.c.status, runs.c.lower_bound, runs.c.expanded, runs.c.generated, runs.c.seconds
    return connection.execute(
        select(instances.c.number, instances.c.state, *found)
        .select_from(instances.outerjoin(runs, earlier))
        .where(instances.c.dataset_id == dataset_id, instances.c.number.between(*span))
        .where(or_(runs.c.status.is_(None), runs.c.status == "limit"))
        .order_by(instances.c.number)
    ).all()


def store_runs(
    connection: Connection,
    experiment_id: int,
    job_id: int,
    numbers: Sequence[int],
    outcomes: Sequence[tuple[Any, ...]],
) -> None:
    """Only `limit` rows are ever replaced: a second answer for an instance is an error."""
    span = runs.c.experiment_id == experiment_id, runs.c.number.between(numbers[0], numbers[-1])
    connection.execute(delete(runs).where(*span, runs.c.status == "limit"))
    rows = [(experiment_id, n, job_id, *rest) for n, rest in zip(numbers, outcomes, strict=True)]
    insert_rows(connection, runs, rows)
    if any(status == "limit" for status, *_ in outcomes):
        connection.execute(update(jobs).where(jobs.c.id == job_id).values(has_limit_rows=True))
        # The limits may have been raised while the job ran.
        continue_limited(connection, experiment_id, job_id)


def continue_limited(connection: Connection, experiment_id: int, job_id: int | None = None) -> None:
    """Queue the `limit` rows of jobs that ran under a lower limit than the experiment has now."""
    current = select(*(experiments.c[name] for name in LIMITS)).where(
        experiments.c.id == experiment_id
    )
    # The shared lock orders this against a command that is changing the limits.
    limits = connection.execute(current.with_for_update(read=True)).one()._asdict()
    # No limit on memory means the host's default, which any limit that is given may exceed.
    memory = limits.pop("max_bytes") or 0
    is_raised = [func.coalesce(jobs.c.max_bytes, 0) < memory] + [
        jobs.c[name].is_not(None) if limit is None else jobs.c[name] < limit
        for name, limit in limits.items()
    ]
    own = jobs.c.experiment_id == experiment_id if job_id is None else jobs.c.id == job_id
    outgrown = connection.execute(
        update(jobs)
        .where(own, jobs.c.has_limit_rows, or_(*is_raised))
        .values(has_limit_rows=False)
        .returning(jobs.c.first_number, jobs.c.last_number)
    ).all()
    limited = select(func.min(runs.c.number), func.max(runs.c.number), func.count()).where(
        runs.c.experiment_id == experiment_id, runs.c.status == "limit"
    )
    spans = [
        Span(*connection.execute(limited.where(runs.c.number.between(*span))).one())
        for span in sorted(outgrown)
    ]
    add_solves(connection, experiment_id, spans)
