"""The instances that a job must solve, and the runs that it stores."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, delete, exists, func, or_, select, update

from db import evidence, splits
from db.bulk import insert_columns, plain_rows
from db.joins import in_splits, without_loops
from db.ledger import LIMITS, Job, Span, add_solves
from db.records import Experiment, Run, fetch
from db.schema.data import instances
from db.schema.work import experiments, jobs, runs


class OpenInstances(NamedTuple):
    numbers: list[int]
    states: list[str]
    earlier: dict[int, Run]
    """By number, the runs that the job's range already has."""


def open_instances(connection: Connection, job: Job, experiment: Experiment) -> OpenInstances:
    """The job's instances that are in the chosen splits, and have no run yet or a `limit` one."""
    span, dataset_id = (job.first_number, job.last_number), experiment.dataset_id
    earlier = {
        run.number: run
        for run in evidence.runs_between(connection, dataset_id, *span, experiment.id)
    }
    states = dict(plain_rows(connection, _chosen(experiment, *span).add_columns(instances.c.state)))
    for number, run in earlier.items():
        if run.status != "limit":
            states.pop(number, None)
    return OpenInstances(list(states), list(states.values()), earlier)


def open_numbers(connection: Connection, experiment: Experiment, among: range) -> list[int]:
    span = among[0], among[-1]
    run = runs.c.experiment_id == experiment.id, runs.c.number == instances.c.number
    is_answered = exists().where(*run, runs.c.number.between(*span), runs.c.status != "limit")
    return list(without_loops(connection, _chosen(experiment, *span).where(~is_answered)).scalars())


def _chosen(experiment: Experiment, first: int, last: int) -> Select[int]:
    return (
        select(instances.c.number)
        .where(instances.c.dataset_id == experiment.dataset_id, splits.holds(experiment.splits))
        .where(instances.c.number.between(first, last))
        .order_by(instances.c.number)
    )


def store_runs(
    connection: Connection,
    experiment_id: int,
    job_id: int,
    numbers: Sequence[int],
    columns: Mapping[str, Sequence[Any]],
) -> None:
    """Only `limit` rows are ever replaced: a second answer for an instance is an error."""
    span = runs.c.experiment_id == experiment_id, runs.c.number.between(numbers[0], numbers[-1])
    limited = connection.scalars(select(runs.c.number).where(*span, runs.c.status == "limit"))
    if replaced := set(limited).intersection(numbers):  # the others are in other splits
        connection.execute(delete(runs).where(*span, runs.c.number.in_(replaced)))
    rows = {"number": numbers, **columns}
    insert_columns(connection, runs, rows, experiment_id=experiment_id, job_id=job_id)
    if "limit" in columns["status"]:
        connection.execute(update(jobs).where(jobs.c.id == job_id).values(has_limit_rows=True))
        # The limits may have been raised while the job ran.
        continue_limited(connection, experiment_id, job_id)


def continue_limited(connection: Connection, experiment_id: int, job_id: int | None = None) -> None:
    """Queue the `limit` rows of jobs that ran under a lower limit than the experiment has now."""
    current = select(experiments).where(experiments.c.id == experiment_id)
    # The shared lock orders this against a command that is changing the limits.
    [experiment] = fetch(connection, Experiment, current.with_for_update(read=True))
    limits = {name: getattr(experiment, name) for name in LIMITS}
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
        runs.c.experiment_id == experiment_id,
        runs.c.status == "limit",
        *in_splits(experiment.dataset_id, experiment.splits),
    )
    spans = [
        Span(*connection.execute(limited.where(runs.c.number.between(*span))).one())
        for span in sorted(outgrown)
    ]
    add_solves(connection, experiment_id, spans)
