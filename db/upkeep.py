"""Changes to many jobs at once: recovering, publishing, cancelling and reviving them."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    delete,
    func,
    insert,
    or_,
    select,
    text,
    update,
)

from db.clock import now
from db.engine import APPLICATION_NAME
from db.ledger import READY, TABLE_LINKS, Scope, failed, released
from db.presence import SLURM_TAG
from db.schema.hosts import workers
from db.schema.work import jobs

_RUNNING = jobs.c.state == "running"
_OPEN = jobs.c.state.in_(("queued", "running"))
_IN_FLIGHT_SECONDS = 2
_IS_SLURMS = jobs.c.worker.contains(f":{SLURM_TAG}")
_MAY_BE_CUT_OFF = _IS_SLURMS | jobs.c.worker.in_(select(workers.c.name).where(workers.c.is_local))
"""A command or a batch job may be ended whole at any time, which costs its jobs no attempt. A
service is started again by itself, so a job that kills it must run out of attempts."""


def check_in(connection: Connection, name: str, lease: float, **details: Any) -> None:
    connection.execute(delete(workers).where(workers.c.name == name))
    connection.execute(insert(workers).values(name=name, alive_until=now(lease), **details))


def check_out(connection: Connection, name: str) -> None:
    """Give back whatever the worker still holds, and forget it with any long-dead ones."""
    _update_unlocked(connection, released(), _RUNNING, jobs.c.worker == name)
    long_dead = workers.c.alive_until < now(-3600)
    connection.execute(delete(workers).where(or_(workers.c.name == name, long_dead)))


def running_in(connection: Connection, pid_space: str) -> Sequence[Row[int, int, int, str]]:
    """Id, epoch, process and worker of the jobs whose processes the caller can see."""
    query = select(jobs.c.id, jobs.c.epoch, jobs.c.pid, jobs.c.worker)
    return connection.execute(query.where(_RUNNING, jobs.c.pid_space == pid_space)).all()


def take_back_orphan(
    connection: Connection, job_id: int, epoch: int, error: str, *, with_worker: bool
) -> None:
    """Take back a job whose process has died, alone or `with_worker`."""
    orphan = _RUNNING, jobs.c.id == job_id, jobs.c.epoch == epoch
    if with_worker:
        _update_unlocked(connection, released(), *orphan, _MAY_BE_CUT_OFF)
    _update_unlocked(connection, failed(error), *orphan)


def expire_leases(connection: Connection, lease: float) -> None:
    expired = _RUNNING, jobs.c.lease_until < now()
    answering = select(workers.c.name).where(workers.c.alive_until > now(lease / 2))
    is_cut_off = _MAY_BE_CUT_OFF & jobs.c.worker.not_in(answering)
    _update_unlocked(connection, released(), *expired, is_cut_off)
    error = "worker " + jobs.c.worker + " stopped answering"
    _update_unlocked(connection, failed(error), *expired)


def inherit(connection: Connection, boot: str, lease: float) -> None:
    """Give back, with no wait, the jobs that an earlier batch job must have left behind.

    A SQLite file is open on one host at a time. A server that Slurm's workers have not reached
    since it started was ended with them.
    """
    if connection.dialect.name == "sqlite":
        is_left = ~jobs.c.pid_space.startswith(boot, autoescape=True)
    else:
        started = func.pg_postmaster_start_time()
        is_left = _IS_SLURMS & (jobs.c.lease_until < started + timedelta(seconds=lease))
    _update_unlocked(connection, released(), _RUNNING, is_left)


def evict_stalled_sessions(connection: Connection, lease: float) -> None:
    """End our PostgreSQL transactions whose client froze or was cut off while it held locks."""
    stalled = """
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = current_database() AND usename = current_user
          AND application_name = :application AND backend_xid IS NOT NULL
          AND wait_event_type = 'Client'
          AND state_change < statement_timestamp() - make_interval(secs => :lease)
    """
    connection.execute(text(stalled), {"application": APPLICATION_NAME, "lease": float(lease)})


def take_for_publishing(connection: Connection, kind: str, most: int, *, again: bool) -> list[int]:
    """Ready jobs that need a message. With `again`, also those whose message must be lost."""
    due: ColumnElement[bool] = jobs.c.published_at.is_(None)
    if again:
        due |= jobs.c.published_at < now(-_IN_FLIGHT_SECONDS)
    marked = {"published_at": now()}
    return sorted(_update_unlocked(connection, marked, READY, jobs.c.kind == kind, due, most=most))


def cancel(connection: Connection, scope: Scope) -> int:
    """Stop the scope's jobs, except builds that other work still waits for."""
    stop = update(jobs).where(_OPEN).values(released("cancelled"))
    count = connection.execute(stop.where(scope.own)).rowcount
    waiting = jobs.alias("waiting")
    for links, subject in TABLE_LINKS:
        is_awaited = links.c[subject] == waiting.c[subject], waiting.c.state == "queued"
        stop = stop.where(jobs.c.table_id.not_in(select(links.c.table_id).where(*is_awaited)))
    return count + connection.execute(stop.where(scope.condition)).rowcount


def revive(connection: Connection, scope: Scope, states: Sequence[str]) -> None:
    """Queue the scope's jobs in `states` afresh, and forget earlier refusals."""
    chosen = update(jobs).where(scope.condition)
    connection.execute(chosen.where(jobs.c.state.in_(states)).values(state="queued", failures=0))
    refused = chosen.where(jobs.c.state == "queued", jobs.c.refusal.is_not(None))
    connection.execute(refused.values(refusal=None, not_before=None))


def _update_unlocked(
    connection: Connection,
    values: dict[str, Any],
    *conditions: ColumnElement[bool],
    most: int | None = None,
) -> list[int]:
    """Update jobs, passing over any that another transaction holds, so upkeep never waits."""
    query = select(jobs.c.id).where(*conditions).order_by(jobs.c.id).limit(most)
    ids = list(connection.scalars(query.with_for_update(skip_locked=True, of=jobs)))
    if ids:
        connection.execute(update(jobs).where(jobs.c.id.in_(ids)).values(values))
    return ids
