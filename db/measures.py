"""An experiment's runs as plain numbers, a page at a time."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Double, case, cast, func, select

from db.schema.work import runs

STATUSES = ("optimal", "solved", "unsolvable", "limit")
MEASURES = (
    "number",
    "status",
    "cost",
    "expanded",
    "generated",
    "seconds",
    "below_optimal",
    "moves",
)


def page(
    connection: Connection, experiment_id: int, numbers: range, moves: tuple[str, bool]
) -> Sequence[tuple[Any, ...]]:
    """Rows of MEASURES. A status is its place in STATUSES."""
    derived = {
        "status": case({name: n for n, name in enumerate(STATUSES)}, value=runs.c.status),
        "cost": cast(runs.c.cost, Double),
        "moves": _moves(*moves),
    }
    query = select(*(derived[name] if name in derived else runs.c[name] for name in MEASURES))
    span = runs.c.number.between(numbers[0], numbers[-1])
    return list(
        map(tuple, connection.execute(query.where(runs.c.experiment_id == experiment_id, span)))
    )


def _moves(separator: str, lists_states: bool) -> ColumnElement[int]:
    """How many moves a solution has, from the way that its domain writes it."""
    text = runs.c.solution
    if not separator:
        return func.length(text)
    marks = func.length(text) - func.length(func.replace(text, separator, separator[1:]))
    return marks if lists_states else case((text == "", 0), else_=marks + 1)
