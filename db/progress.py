"""What the ledger says about work in progress."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, exists, func, or_, select

from db.clock import now
from db.ledger import KINDS, WAITS, WAITS_FOR_PIECES, Scope, waits_for_tables
from db.records import fetch
from db.schema.checks import checks
from db.schema.data import datasets, instances
from db.schema.hosts import workers
from db.schema.work import experiments, jobs, pattern_databases, runs

_RATE_WINDOW_SECONDS = 300
_UNFINISHED = jobs.c.state.in_(("queued", "running", "failed", "cancelled"))


@dataclass(frozen=True)
class Backlog:
    """A scope's jobs that are not done."""

    jobs: dict[str, int]
    """By state. Queued jobs whose tables or pieces are not done count as `waiting`."""
    instances: int
    builds: dict[str, float | None]
    """The share done of each table that is queued or running."""
    refused: int
    """How many of the queued jobs were refused when last offered."""

    @property
    def is_all_refused(self) -> bool:
        return "running" not in self.jobs and self.refused == self.jobs.get("queued")

    @property
    def is_active(self) -> bool:
        return "queued" in self.jobs or "running" in self.jobs


class Trouble(NamedTuple):
    """A job that failed for good, was refused when last offered, or cannot store its results."""

    id: int
    epoch: int
    kind: str
    state: str
    worker: str | None
    error: str | None
    refusal: str | None
    table: str | None
    dataset: str | None
    experiment: str | None
    first_number: int | None
    last_number: int | None
    instance: str | None
    """Its state, if the job has only one instance."""


class Worker(NamedTuple):
    name: str
    version: str
    slots: int
    kinds: str
    is_local: bool
    alive_until: datetime
    busy: int


def backlog(connection: Connection, scope: Scope) -> Backlog:
    # One statement, so that a build which finishes meanwhile cannot make the scope look idle.
    # Thousands of jobs may need the same dozens of tables, so those are looked up for each group.
    subjects = jobs.c["state", "experiment_id", "check_id", "table_id"]
    groups = (
        select(*subjects, func.count().label("total"), func.sum(jobs.c.size).label("size"))
        .add_columns(func.count().filter(WAITS_FOR_PIECES).label("divided"))
        .add_columns(func.count(jobs.c.refusal).filter(~WAITS_FOR_PIECES).label("refused"))
        .add_columns(func.max(jobs.c.progress).label("share"))
        .where(_UNFINISHED, scope.condition)
        .group_by(*subjects)
        .subquery()
    )
    query = select(groups, waits_for_tables(groups).label("lacks_tables"), pattern_databases.c.name)
    query = query.outerjoin(pattern_databases, pattern_databases.c.id == groups.c.table_id)
    counts, unfinished, refused, builds = Counter[str](), 0, 0, {}
    for group in connection.execute(query.order_by(groups.c.state, pattern_databases.c.name)):
        unfinished += group.size
        counts[group.state] += group.total
        if group.name and group.state in ("queued", "running"):
            builds[group.name] = group.share
        if group.state == "queued":
            waiting = group.total if group.lacks_tables else group.divided
            counts.update(queued=-waiting, waiting=waiting)
            refused += 0 if group.lacks_tables else group.refused
    return Backlog(dict(+counts), unfinished, builds, refused)


def has_work(connection: Connection, experiment_id: int) -> bool:
    return bool(backlog(connection, Scope((experiment_id,))).instances)


def done_jobs(connection: Connection, scope: Scope) -> int:
    query = select(func.count()).where(scope.condition, jobs.c.state == "done")
    return connection.execute(query).scalar_one()


def rate(connection: Connection, scope: Scope) -> float | None:
    """Instances a second, over the jobs that finished lately."""
    size, since, until = connection.execute(
        select(func.sum(jobs.c.size), func.min(jobs.c.started_at), now()).where(
            scope.own,
            jobs.c.finished_at > now(-_RATE_WINDOW_SECONDS),
        )
    ).one()
    return size / (until - since).total_seconds() if size and until > since else None


def troubles(connection: Connection, scope: Scope, most: int = 100) -> list[Trouble]:
    refused = jobs.c.state.in_(("queued", "running")) & jobs.c.refusal.is_not(None)
    troubled = or_(jobs.c.state == "failed", refused)
    # Commands ask often, and the join takes PostgreSQL longer to plan than to run.
    if not connection.scalar(select(exists().where(troubled))):
        return []
    only_instance = select(instances.c.state).where(
        instances.c.dataset_id == datasets.c.id,
        instances.c.number == jobs.c.first_number,
        jobs.c.first_number == jobs.c.last_number,
    )
    query = (
        select(jobs, pattern_databases.c.name.label("table"), datasets.c.name.label("dataset"))
        .add_columns(func.coalesce(experiments.c.title, experiments.c.name).label("experiment"))
        .add_columns(only_instance.scalar_subquery().label("instance"))
        .select_from(jobs.outerjoin(pattern_databases).outerjoin(experiments).outerjoin(datasets))
        .where(scope.condition, troubled)
    )
    return fetch(connection, Trouble, query.order_by(jobs.c.id).limit(most))


def has_only_failed(connection: Connection, experiment_id: int, times: int) -> bool:
    """Whether that many of the experiment's instances have failed, and none has been solved."""
    if connection.scalar(select(exists().where(runs.c.experiment_id == experiment_id))):
        return False
    failing = jobs.c.experiment_id == experiment_id, jobs.c.failures > 0, jobs.c.size == 1
    return connection.execute(select(func.count()).where(*failing)).scalar_one() >= times


def still_exists(connection: Connection, scope: Scope) -> bool:
    """A scope whose dataset was removed has no unfinished jobs either."""
    current = experiments.c.id.in_(scope.experiment_ids), experiments.c.is_current
    wanted = [
        (scope.experiment_ids, current),
        (scope.table_ids, [pattern_databases.c.id.in_(scope.table_ids)]),
        (scope.check_ids, [checks.c.id.in_(scope.check_ids)]),
    ]
    return all(
        connection.scalar(select(func.count()).where(*conditions)) == len(set(ids))
        for ids, conditions in wanted
    )


def unserved(connection: Connection, scope: Scope) -> set[str]:
    """The kinds of job that could run, but that no live worker takes."""
    taken = connection.scalars(select(workers.c.kinds).where(workers.c.alive_until > now()))
    if not (others := set(KINDS).difference(*map(str.split, taken))):
        return others
    active = jobs.c.state.in_(("queued", "running")), ~WAITS, scope.condition
    return others.intersection(connection.scalars(select(jobs.c.kind).where(*active).distinct()))


def live_workers(connection: Connection) -> Sequence[Worker]:
    held = jobs.c.worker == workers.c.name, jobs.c.state == "running"
    busy = select(func.count()).where(*held).scalar_subquery().label("busy")
    query = select(workers, busy).where(workers.c.alive_until > now())
    return fetch(connection, Worker, query.order_by(workers.c.name))
