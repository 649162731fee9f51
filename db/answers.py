"""What a dataset's files claimed about its instances, beside what the labels prove."""

from typing import NamedTuple

from sqlalchemy import Connection, and_, select

from db.joins import without_loops
from db.schema.data import instances
from db.schema.work import runs
from db.splits import holds


class Answer(NamedTuple):
    number: int
    state: str
    source_id: str | None
    source_file: str | None
    source_place: str | None
    expected_cost: float | None
    given_solution: str | None
    move_convention: str | None
    status: str | None
    """This and the rest are the label's."""
    cost: float | None
    lower_bound: float | None
    upper_bound: float | None


def between(
    connection: Connection,
    dataset_id: int,
    labelling_id: int,
    numbers: range,
    splits: str | None = None,
) -> list[Answer]:
    span, own = (numbers[0], numbers[-1]), instances.c
    label = and_(
        runs.c.experiment_id == labelling_id,
        runs.c.number == own.number,
        runs.c.number.between(*span),
    )
    query = (
        select(*(own[name] if name in own else runs.c[name] for name in Answer._fields))
        .select_from(instances.outerjoin(runs, label))
        .where(own.dataset_id == dataset_id, own.number.between(*span), holds(splits))
    )
    return list(map(Answer._make, without_loops(connection, query.order_by(own.number))))
