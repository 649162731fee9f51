"""Who is working on a store. An upgrade asks this first, so it must hold for every revision."""

import socket
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, select, text, union

from db.clock import now
from db.locks import is_alive
from db.schema.hosts import workers
from db.schema.work import jobs

LONGEST_SILENCE_SECONDS = 1.0
"""A live worker checks in at least this often."""

SLURM_TAG = "slurm"
"""A worker's name is `host:pid:tag`. In a job of Slurm's, its tag begins so."""


def pid_of(worker: str) -> int | None:
    match worker.rsplit(":", 2):
        case [_, pid, _] if pid.isdecimal():
            return int(pid)
    return None


class Heartbeat(NamedTuple):
    worker: str
    version: str
    good_until: datetime
    """Each renewal changes it, so a worker that is alive never has the same heartbeat for long."""

    @property
    def is_gone_from_here(self) -> bool:
        pid = pid_of(self.worker) if self.worker.startswith(f"{socket.gethostname()}:") else None
        return pid is not None and not is_alive(pid)


def heartbeats(connection: Connection) -> set[Heartbeat]:
    """The leases, of workers and of their jobs, that have not run out."""
    of_workers = select(workers.c.name, workers.c.version, workers.c.alive_until)
    of_jobs = select(jobs.c.worker, jobs.c.version, jobs.c.lease_until)
    live = union(
        of_workers.where(workers.c.alive_until > now()),
        of_jobs.where(jobs.c.state == "running", jobs.c.lease_until > now()),
    )
    return {Heartbeat(*row) for row in connection.execute(live)}


def hold_still(connection: Connection) -> None:
    """Let no worker check in until this transaction ends. SQLite's write lock does that itself."""
    if connection.dialect.name == "postgresql":
        connection.execute(text("LOCK TABLE workers IN EXCLUSIVE MODE"))
