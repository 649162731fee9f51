"""What the ledger says about work in progress."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, func, or_, select

from db.catalog import Record
from db.clock import now
from db.ledger import WAITS, Scope
from db.schema.work import jobs, pattern_databases, workers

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


def backlog(connection: Connection, scope: Scope) -> Backlog:
    # One statement, so that a build which finishes meanwhile cannot make the scope look idle.
    each = (
        select(jobs.c.state, WAITS.label("waits"), jobs.c.size, jobs.c.progress)
        .add_columns(pattern_databases.c.name, jobs.c.refusal)
        .select_from(jobs.outerjoin(pattern_databases))
        .where(_UNFINISHED, scope.condition)
        .subquery()
    )
    groups = each.c.state, each.c.waits, each.c.name
    totals = (
        func.count(),
        func.sum(each.c.size),
        func.max(each.c.progress),
        func.count(each.c.refusal),
    )
    counts: dict[str, int] = {}
    instances, refused, builds = 0, 0, {}
    for state, waits, table, count, size, share, refusals in connection.execute(
        select(*groups, *totals).group_by(*groups)
    ):
        if table and state in ("queued", "running"):
            builds[table] = share
        shown = "waiting" if waits and state == "queued" else state
        counts[shown] = counts.get(shown, 0) + count
        instances += size
        refused += refusals if shown == "queued" else 0
    return Backlog(counts, instances, builds, refused)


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


def troubles(connection: Connection, scope: Scope, most: int = 10) -> Sequence[Record]:
    """Jobs that failed for good, were refused when last offered, or cannot store their results."""
    refused = jobs.c.state.in_(("queued", "running")) & jobs.c.refusal.is_not(None)
    query = select(jobs, pattern_databases.c.name.label("table")).outerjoin(pattern_databases)
    query = query.where(scope.condition, or_(jobs.c.state == "failed", refused))
    return connection.execute(query.order_by(jobs.c.id).limit(most)).all()


def unserved(connection: Connection, scope: Scope) -> set[str]:
    """The kinds of job that could run, but that no live worker takes."""
    active = jobs.c.state.in_(("queued", "running")), ~WAITS, scope.condition
    wanted = set(connection.scalars(select(jobs.c.kind).where(*active).distinct()))
    return wanted.difference(*(worker.kinds.split() for worker in live_workers(connection)))


def live_workers(connection: Connection) -> Sequence[Record]:
    held = jobs.c.worker == workers.c.name, jobs.c.state == "running"
    busy = select(func.count()).where(*held).scalar_subquery().label("busy")
    query = select(workers, busy).where(workers.c.alive_until > now())
    return connection.execute(query.order_by(workers.c.name)).all()
