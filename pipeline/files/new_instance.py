"""An instance on its way to the store."""

from typing import NamedTuple

MOST_INSTANCES = 1_000_000_000


class NewInstance(NamedTuple):
    """The fields are columns of `instances`."""

    state: str
    expected_cost: float | None = None
    source_id: str | None = None
    walk_length: int | None = None
    given_solution: str | None = None
    move_convention: str | None = None
    """How that solution names its moves, if its file says."""
    source_file: str | None = None
    source_place: str | None = None
    """Such as "line 3", for a row that may bring an answer and has no id to be found by."""
