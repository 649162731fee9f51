"""An experiment's runs as plain numbers, a page at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Double, case, cast, func, select

from db.ledger import LIMITS
from db.records import Experiment, fetch
from db.schema.work import jobs, runs
from db.splits import of_runs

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


class UnderLimits(NamedTuple):
    """How many runs were made under these limits, and hit that one or none."""

    max_nodes: int | None
    max_seconds: float | None
    max_cost: float | None
    max_bytes: int | None
    limit_hit: str | None
    runs: int


def limits(connection: Connection, experiment: Experiment, splits: str | None) -> list[UnderLimits]:
    """A job keeps the limits that it ran under, where the experiment has only the latest."""
    groups = *(jobs.c[name] for name in LIMITS), runs.c.limit_hit
    query = select(*groups, func.count().label("runs")).group_by(*groups)
    own = runs.c.experiment_id == experiment.id, jobs.c.id == runs.c.job_id
    return fetch(
        connection, UnderLimits, query.where(*own, *of_runs(experiment.dataset_id, splits))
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
