"""The open iterations of hard instances, whose pieces are jobs.

The instance's own job waits for the pieces, and then decides what comes next. A row here sums up
the pieces that are done, in the transaction that marks each done.

If a limit ends the instance's job first, the row stays with that job. The iteration is then
*suspended*, and the job that continues under a higher limit takes it over.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    cast,
    delete,
    exists,
    insert,
    select,
    update,
)

from db import ledger
from db.ledger import Job, Span
from db.records import R, fetch_one
from db.schema.work import experiments, hard_boards, jobs

_UNFINISHED = jobs.c.state != "done"


def find(connection: Connection, job_id: int, kind: type[R], *, lock: bool = False) -> R | None:
    query = select(hard_boards).where(hard_boards.c.job_id == job_id)
    return fetch_one(connection, kind, query.with_for_update() if lock else query)


def forget(connection: Connection, job: Job) -> None:
    connection.execute(delete(hard_boards).where(hard_boards.c.job_id == job.id))


def find_suspended(connection: Connection, job: Job, number: int, kind: type[R]) -> R | None:
    query = select(hard_boards).where(_is_suspended(job, Span.of([number])))
    return fetch_one(connection, kind, query)


def forget_suspended(connection: Connection, job: Job, span: Span) -> None:
    connection.execute(delete(hard_boards).where(_is_suspended(job, span)))


def _is_suspended(job: Job, span: Span) -> ColumnElement[bool]:
    return exists().where(
        jobs.c.id == hard_boards.c.job_id,
        jobs.c.experiment_id == job.experiment_id,
        jobs.c.first_number.between(span.first_number, span.last_number),
        ~_UNFINISHED,
    )


def begin(
    connection: Connection, job: Job, number: int, pieces: Sequence[range], iteration: NamedTuple
) -> None:
    forget(connection, job)
    connection.execute(insert(hard_boards).values(job_id=job.id, **iteration._asdict()))
    shared = {"parent_id": job.id, "first_number": number, "last_number": number}
    rows = (shared | {"first_share": each[0], "last_share": each[-1]} for each in pieces)
    ledger.insert_solves(connection, job.experiment_id, rows)
    # Its limits may have changed since it was claimed.
    drop_pieces(connection, job.experiment_id, hard_boards.c.job_id == job.id)


def advance(connection: Connection, piece: Job, iteration: NamedTuple, *, is_over: bool) -> None:
    own = hard_boards.c.job_id == piece.parent_id
    connection.execute(update(hard_boards).where(own).values(iteration._asdict()))
    if is_over:
        connection.execute(delete(jobs).where(jobs.c.parent_id == piece.parent_id, _UNFINISHED))
    else:
        drop_pieces(connection, piece.experiment_id, own)


def drop_pieces(connection: Connection, experiment_id: int, *only: ColumnElement[bool]) -> None:
    """Delete the pieces of iterations that the experiment's limits now rule out.

    Each instance's own job is then ready, and stores a `limit` row.
    """
    limits = experiments.c
    ruled_out = (
        select(hard_boards.c.job_id)
        .join(experiments, limits.id == experiment_id)
        .where(
            *only,
            (hard_boards.c.generated >= limits.max_nodes)
            | (hard_boards.c.seconds >= limits.max_seconds)
            | (cast(hard_boards.c.bound, Double) > limits.max_cost),
        )
    )
    pieces = jobs.c.experiment_id == experiment_id, jobs.c.parent_id.in_(ruled_out)
    connection.execute(delete(jobs).where(*pieces, _UNFINISHED))
