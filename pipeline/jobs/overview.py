"""The state of all work, for `hstar status`."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from db import catalog, progress
from db.catalog import Record
from db.engine import Database
from db.ledger import Scope


class DatasetStatus(NamedTuple):
    name: str
    puzzle: str
    source: str
    size: int
    state: str
    finished: int
    total: int
    """Instances times experiments."""
    jobs: dict[str, int]
    per_second: float | None
    seconds_left: float | None


class Overview(NamedTuple):
    datasets: list[DatasetStatus]
    builds: dict[str, float | None]
    workers: Sequence[Record]
    troubles: Sequence[Record]
    is_stranded: bool
    """Work is queued and no worker is alive."""


def scope_of(
    connection: Connection, datasets: Sequence[Record], table_ids: tuple[int, ...] = ()
) -> Scope:
    experiments = [e for d in datasets for e in catalog.experiments_of(connection, d.id)]
    return Scope(tuple(experiment.id for experiment in experiments), table_ids)


def overview(
    database: Database, datasets: Sequence[Record], table_ids: tuple[int, ...]
) -> Overview:
    with database.read() as connection:
        scope = scope_of(connection, datasets, table_ids)
        backlog, workers = progress.backlog(connection, scope), progress.live_workers(connection)
        return Overview(
            [_status(connection, dataset) for dataset in datasets],
            backlog.builds,
            workers,
            progress.troubles(connection, scope),
            backlog.is_active and not workers,
        )


def _status(connection: Connection, dataset: Record) -> DatasetStatus:
    experiments = catalog.experiments_of(connection, dataset.id)
    scope = Scope(tuple(experiment.id for experiment in experiments))
    backlog = progress.backlog(connection, scope)
    total, planned = dataset.size * len(experiments), sum(each.planned for each in experiments)
    states = [s for s in ("running", "queued", "failed", "cancelled") if s in backlog.jobs]
    rate = progress.rate(connection, scope) if "running" in states else None
    return DatasetStatus(
        dataset.name,
        dataset.puzzle,
        dataset.source,
        dataset.size,
        "planning" if planned < total else (*states, "done")[0],
        planned - backlog.instances,
        total,
        {"done": progress.done_jobs(connection, scope), **backlog.jobs},
        rate,
        backlog.instances / rate if rate else None,
    )
