"""What a dataset's files claimed about its instances, beside what the labels prove."""

from typing import NamedTuple

from sqlalchemy import Connection

from db.evidence import labelled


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
    connection: Connection, dataset_id: int, numbers: range, splits: str | None = None
) -> list[Answer]:
    return labelled(connection, Answer, dataset_id, numbers[0], numbers[-1], splits)
