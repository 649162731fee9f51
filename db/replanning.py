"""Plan an experiment afresh, once rows have arrived between the ones that it had.

A job takes every open instance in its range, so the ranges of jobs that may yet run must not
overlap. Those of two shards do.
"""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

from sqlalchemy import Connection, case, delete, func, select

from db import catalog, splits
from db.bulk import plain_rows
from db.ledger import LIMITS, Span, insert_solves
from db.records import Experiment
from db.schema.data import instances
from db.schema.work import jobs, runs
from db.storing import among

_PAGE = 50_000
_NO_JOB = -1


def replan(
    connection: Connection, experiment: Experiment, last: int, job_size: int, state: str
) -> None:
    """The instances up to the number `last` that have no run get jobs in `state`.

    `limit` rows get jobs that are done, and that have the limits at which those rows stopped.
    """
    never_ran = jobs.c.has_limit_rows, jobs.c.worker.is_(None)  # those of an earlier call
    connection.execute(delete(jobs).where(jobs.c.experiment_id == experiment.id, *never_ran))
    catalog.unplan(connection, experiment.id)
    for page in _open_rows(connection, experiment, last):
        added = []
        for (is_limit, *limits), rows in groupby(page, lambda row: row[1:]):
            settings = {"state": "done" if is_limit else state, "has_limit_rows": is_limit}
            settings |= zip(LIMITS, limits, strict=True)
            while some := list(islice(rows, job_size)):
                added.append(settings | Span(some[0][0], some[-1][0], len(some))._asdict())
        insert_solves(connection, experiment.id, added)
    catalog.change_experiment(connection, experiment.id, planned=last)


def _open_rows(
    connection: Connection, experiment: Experiment, last: int
) -> Iterator[list[tuple[Any, ...]]]:
    """Pages of open instances: each one's number, whether it is a `limit` row, and its limits.

    Nothing is joined in SQL, since PostgreSQL has no statistics yet of the rows that just came.
    """
    own = instances.c.dataset_id == experiment.dataset_id, splits.holds(experiment.splits)
    answered = runs.c.experiment_id == experiment.id, runs.c.status != "limit"
    stored = catalog.dataset_by_id(connection, experiment.dataset_id).stored
    if connection.scalar(select(func.count()).where(*answered)) == stored:
        return  # as after nearly every merge
    numbers, end = select(instances.c.number).where(*own).order_by(instances.c.number), 0
    while end < last and (
        first := connection.scalar(numbers.where(instances.c.number > end).limit(1))
    ):
        end = min(first + _PAGE, last)
        chosen = plain_rows(connection, numbers.where(instances.c.number.between(first, end)))
        span = runs.c.experiment_id == experiment.id, runs.c.number.between(first, end)
        limited = case((runs.c.status == "limit", runs.c.job_id))
        made_by = dict(plain_rows(connection, select(runs.c.number, limited).where(*span)))
        cited = among(connection, jobs.c.id, filter(None, set(made_by.values())))
        stopped = connection.execute(select(jobs.c.id, *jobs.c[LIMITS]).where(cited))
        kinds = {job[0]: (True, *job[1:]) for job in stopped}
        kinds[_NO_JOB] = False, *(None for _ in LIMITS)
        if page := [(n, *kinds[job]) for (n,) in chosen if (job := made_by.get(n, _NO_JOB))]:
            yield page
