"""The open iterations of hard instances, whose pieces are jobs.

The instance's own job waits for the pieces, and then decides what comes next. A row here sums up
the pieces that are done, in the transaction that marks each done.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Double, cast, delete, insert, select, update

from db import ledger
from db.ledger import Job
from db.records import R, fetch_one
from db.schema.work import experiments, hard_boards, jobs

_UNFINISHED = jobs.c.state != "done"


def find(connection: Connection, job_id: int, kind: type[R], *, lock: bool = False) -> R | None:
    query = select(hard_boards).where(hard_boards.c.job_id == job_id)
    return fetch_one(connection, kind, query.with_for_update() if lock else query)


def forget(connection: Connection, job: Job) -> None:
    connection.execute(delete(hard_boards).where(hard_boards.c.job_id == job.id))


def begin(
    connection: Connection, job: Job, number: int, pieces: Sequence[range], iteration: NamedTuple
) -> None:
    forget(connection, job)
    connection.execute(insert(hard_boards).values(job_id=job.id, **iteration._asdict()))
    shared = {"kind": "solve", "protocol": ledger.PROTOCOL, "experiment_id": job.experiment_id}
    shared |= {"parent_id": job.id, "first_number": number, "last_number": number}
    rows = [shared | {"first_share": piece[0], "last_share": piece[-1]} for piece in pieces]
    connection.execute(insert(jobs), rows)
    drop_pieces(connection, job.experiment_id)  # its limits may have changed since it was claimed


def advance(connection: Connection, piece: Job, iteration: NamedTuple, *, is_over: bool) -> None:
    own = hard_boards.c.job_id == piece.parent_id
    connection.execute(update(hard_boards).where(own).values(iteration._asdict()))
    if is_over:
        connection.execute(delete(jobs).where(jobs.c.parent_id == piece.parent_id, _UNFINISHED))


def drop_pieces(connection: Connection, experiment_id: int) -> None:
    """Leave to the instances' own jobs the open iterations that its limits now rule out."""
    limits = experiments.c
    ruled_out = (
        select(hard_boards.c.job_id)
        .join(experiments, limits.id == experiment_id)
        .where(
            limits.max_nodes.is_not(None)
            | limits.max_seconds.is_not(None)
            | (cast(hard_boards.c.bound, Double) > limits.max_cost),
        )
    )
    pieces = jobs.c.experiment_id == experiment_id, jobs.c.parent_id.in_(ruled_out)
    connection.execute(delete(jobs).where(*pieces, _UNFINISHED))
