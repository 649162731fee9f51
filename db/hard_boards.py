"""Boards whose iterations are split into pieces.

The board's own job waits for the pieces, which are jobs too, and then decides what comes next.
A row here sums up the pieces that are done, in the transaction that marks each done.
"""

from collections.abc import Sequence

from sqlalchemy import Connection, Double, cast, delete, insert, select, update

from db import ledger
from db.catalog import Record
from db.ledger import Job
from db.schema.work import experiments, hard_boards, jobs

_UNFINISHED = jobs.c.state != "done"


def find(connection: Connection, job_id: int) -> Record | None:
    return connection.execute(select(hard_boards).where(hard_boards.c.job_id == job_id)).first()


def forget(connection: Connection, job: Job) -> None:
    connection.execute(delete(hard_boards).where(hard_boards.c.job_id == job.id))


def split(
    connection: Connection, job: Job, number: int, pieces: Sequence[range], **known: float | str
) -> None:
    """Queue the pieces of one iteration. `known` is its bound and plan, and the effort so far."""
    forget(connection, job)
    connection.execute(insert(hard_boards).values(job_id=job.id, **known))
    shared = {"kind": "solve", "protocol": ledger.PROTOCOL, "experiment_id": job.experiment_id}
    shared |= {"parent_id": job.id, "first_number": number, "last_number": number}
    rows = [shared | {"first_share": piece[0], "last_share": piece[-1]} for piece in pieces]
    connection.execute(insert(jobs), rows)
    drop_pieces(connection, job.experiment_id)  # its limits may have changed since it was claimed


def finish_piece(connection: Connection, piece: Job, solution: str | None, **effort: float) -> None:
    """Keep the shortest solution. One that meets the bound makes the other pieces needless."""
    # This row is locked before any job, so that two pieces cannot deadlock.
    added = effort | {"shares_done": piece.last_share - piece.first_share + 1}
    own_row = update(hard_boards).where(hard_boards.c.job_id == piece.parent_id)
    sums = {name: hard_boards.c[name] + amount for name, amount in added.items()}
    connection.execute(own_row.values(sums))
    ledger.finish(connection, piece)
    if solution is None or not (board := find(connection, piece.parent_id)):
        return
    if board.solution is None or len(solution) < len(board.solution):
        connection.execute(own_row.values(solution=solution))
    if len(solution) == board.bound:
        connection.execute(delete(jobs).where(jobs.c.parent_id == piece.parent_id, _UNFINISHED))


def drop_pieces(connection: Connection, experiment_id: int) -> None:
    """Leave to the boards' own jobs the open iterations that the experiment's limits rule out."""
    limits = experiments.c
    boards = (
        select(hard_boards.c.job_id)
        .join(experiments, limits.id == experiment_id)
        .where(
            limits.max_nodes.is_not(None)
            | limits.max_seconds.is_not(None)
            | (cast(hard_boards.c.bound, Double) > limits.max_cost),
        )
    )
    pieces = jobs.c.experiment_id == experiment_id, jobs.c.parent_id.in_(boards)
    connection.execute(delete(jobs).where(*pieces, _UNFINISHED))
