"""The instances that a job must solve, and the runs that it stores."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, func, or_, select, update

from db import evidence
from db.bulk import insert_columns
from db.ledger import LIMITS, Job, Span, add_solves
from db.records import Experiment, Run
from db.schema.data import instances
from db.schema.work import experiments, jobs, runs


class OpenInstances(NamedTuple):
    numbers: list[int]
    states: list[str]
    earlier: dict[int, Run]
    """By number, the runs that the job's range already has."""


def open_instances(connection: Connection, job: Job, experiment: Experiment) -> OpenInstances:
    """The job's instances that have no run yet or a `limit` one."""
    span, dataset_id = (job.first_number, job.last_number), experiment.dataset_id
    earlier = {
        run.number: run
        for run in evidence.runs_between(connection, dataset_id, *span, experiment.id)
    }
    query = select(instances.c.number, instances.c.state).order_by(instances.c.number)
    query = query.where(instances.c.dataset_id == dataset_id, instances.c.number.between(*span))
    states = {
        number: state
        for number, state in connection.execute(query)
        if number not in earlier or earlier[number].status == "limit"
    }
    return OpenInstances(list(states), list(states.values()), earlier)


def store_runs(
    connection: Connection,
    experiment_id: int,
    job_id: int,
    numbers: Sequence[int],
    columns: Mapping[str, Sequence[Any]],
) -> None:
    """Only `limit` rows are ever replaced: a second answer for an instance is an error."""
    span = runs.c.experiment_id == experiment_id, runs.c.number.between(numbers[0], numbers[-1])
    connection.execute(delete(runs).where(*span, runs.c.status == "limit"))
    keys = {"experiment_id": [experiment_id] * len(numbers), "job_id": [job_id] * len(numbers)}
    insert_columns(connection, runs, {**keys, "number": numbers, **columns})
    if "limit" in columns["status"]:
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
    is_raised = [jobs.c.max_bytes.is_(None)] if limits["max_bytes"] else []
    is_raised += [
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
