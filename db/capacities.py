"""What Celery's workers have room for. The last to work on a store stay on record."""

from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from db.clock import now
from db.records import fetch
from db.schema.hosts import worker_capacities as capacities
from db.schema.hosts import workers

_KEPT_SECONDS = 60
"""How long a record outlasts its worker, if another for the same kinds of job goes on."""


class Capacity(NamedTuple):
    worker: str
    host: str
    kinds: str
    slots: int
    memory: int
    """What its host could give to processes and tables, if it dropped those that it has."""
    process_memory: int
    """The most that `ulimit` lets one process map."""
    shares_tables: bool
    disk: int
    """Free in its folder of tables."""
    tables: str
    """The names of those in that folder, with spaces between them."""


def record(connection: Connection, capacity: Capacity) -> None:
    is_old = (capacities.c.kinds == capacity.kinds) & (capacities.c.seen_at < now(-_KEPT_SECONDS))
    old = select(capacities.c.worker).where(is_old).with_for_update(skip_locked=True)
    connection.execute(delete(capacities).where(capacities.c.worker == capacity.worker))
    connection.execute(delete(capacities).where(capacities.c.worker.in_(old.correlate(None))))
    connection.execute(insert(capacities).values(seen_at=now(), **capacity._asdict()))


def serving(connection: Connection, kind: str) -> list[Capacity]:
    """The live workers that take that kind of job, or else the last that did."""
    query = select(capacities).where(capacities.c.kinds.contains(kind))
    alive = select(workers.c.name).where(workers.c.alive_until > now())
    live = fetch(connection, Capacity, query.where(capacities.c.worker.in_(alive)))
    return live or fetch(connection, Capacity, query)
