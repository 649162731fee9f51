"""Plan an experiment afresh, once rows have arrived between the ones that it had.

A job takes every open instance in its range, so the ranges of jobs that may yet run must not
overlap. Those of two shards do.
"""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

from sqlalchemy import Connection, Row, and_, delete, insert, or_, select, update

from db import catalog, splits
from db.ledger import LIMITS, PROTOCOL, Span
from db.records import Experiment
from db.schema.data import instances
from db.schema.work import experiments, jobs, runs

_PAGE = 20_000


def replan(
    connection: Connection, experiment: Experiment, last: int, job_size: int, state: str
) -> None:
    """The instances up to the number `last` that have no run get jobs in `state`.

    `limit` rows get jobs that are done, and that have the limits at which those rows stopped.
    """
    never_ran = jobs.c.has_limit_rows, jobs.c.worker.is_(None)  # those of an earlier call
    connection.execute(delete(jobs).where(jobs.c.experiment_id == experiment.id, *never_ran))
    catalog.unplan(connection, experiment.id)
    shared = {"kind": "solve", "protocol": PROTOCOL, "experiment_id": experiment.id}
    for page in _open_rows(connection, experiment, last):
        added = []
        for (status, *limits), rows in groupby(page, lambda row: row[1:]):
            settings = shared | {"state": "done" if status else state}
            settings["has_limit_rows"] = bool(status)
            settings |= zip(LIMITS, limits, strict=True)
            while some := list(islice(rows, job_size)):
                added.append(settings | Span(some[0][0], some[-1][0], len(some))._asdict())
        connection.execute(insert(jobs), added)
    planned = update(experiments).where(experiments.c.id == experiment.id)
    connection.execute(planned.values(planned=last))


def _open_rows(
    connection: Connection, experiment: Experiment, last: int
) -> Iterator[list[Row[*tuple[Any, ...]]]]:
    """Each has a number, and for a `limit` row also that status and its job's limits."""
    own = instances.c.dataset_id == experiment.dataset_id
    numbers, first = select(instances.c.number).where(own).order_by(instances.c.number), 1
    while first <= last:
        ahead = numbers.where(instances.c.number >= first).offset(_PAGE).limit(1)
        span = first, min(connection.scalar(ahead) or last, last)
        run = runs.c.experiment_id == experiment.id, runs.c.number == instances.c.number
        joined = instances.outerjoin(runs, and_(*run, runs.c.number.between(*span)))
        query = (
            numbers.add_columns(runs.c.status, *jobs.c[LIMITS])
            .select_from(joined.outerjoin(jobs, jobs.c.id == runs.c.job_id))
            .where(instances.c.number.between(*span), splits.holds(experiment.splits))
            .where(or_(runs.c.status.is_(None), runs.c.status == "limit"))
        )
        if page := list(connection.execute(query)):
            yield page
        first = span[1] + 1
