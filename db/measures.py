"""An experiment's runs as arrays of numbers, a page at a time.

The database packs each column of a page into one value. Reading rows would take three times as
long, since each of their cells becomes an object.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Double,
    case,
    cast,
    func,
    literal_column,
    null,
    select,
)

from db.joins import in_splits, without_loops
from db.ledger import LIMITS
from db.records import STATUSES, Experiment
from db.schema.data import instances
from db.schema.work import jobs, runs
from db.splits import holds

_TICKS_A_SECOND = 1e9  # SQLite writes a whole number ten times as fast as a fraction
_NAN: ColumnElement[Any] = literal_column("'nan'")

Numbers = NDArray[np.float64]


class UnderLimits(NamedTuple):
    """Some runs were made under these limits, and hit that one or none."""

    max_nodes: int | None
    max_seconds: float | None
    max_cost: float | None
    max_bytes: int | None
    limit_hit: str | None
    hits: int


def limits(connection: Connection, experiment: Experiment, splits: str | None) -> list[UnderLimits]:
    """A job keeps the limits that it ran under, where the experiment has only the latest."""
    own = runs.c.experiment_id == experiment.id, runs.c.job_id == jobs.c.id
    chosen = *own, *in_splits(experiment.dataset_id, splits)
    groups = *jobs.c[LIMITS], runs.c.limit_hit
    stopped = select(*groups, func.count()).group_by(*groups)
    stopped = stopped.where(*chosen, runs.c.limit_hit.is_not(None))

    span = runs.c.number.between(jobs.c.first_number, jobs.c.last_number)
    one_run = select(runs.c.number).where(*chosen, span, runs.c.limit_hit.is_(None)).limit(1)
    others = select(*jobs.c[LIMITS], null(), literal_column("0"))
    others = others.where(
        jobs.c.experiment_id == experiment.id,
        one_run.order_by(runs.c.number).scalar_subquery().is_not(None),
    )
    rows = *without_loops(connection, stopped), *connection.execute(others.distinct())
    return list(map(UnderLimits._make, rows))


def page(
    connection: Connection, experiment: Experiment, numbers: range, moves: tuple[str, bool]
) -> dict[str, Numbers]:
    """The columns that a report uses of those runs, by name. A status is its place in STATUSES."""
    columns: dict[str, ColumnElement[Any]] = {
        **{name: runs.c[name] for name in ("number", "cost", "expanded", "generated")},
        "status": case({name: n for n, name in enumerate(STATUSES)}, value=runs.c.status),
        "seconds": cast(runs.c.seconds * _TICKS_A_SECOND, BigInteger),
    }
    if not experiment.makes_labels:
        columns |= {"below_optimal": runs.c.below_optimal, "moves": _moves(*moves)}
    span = runs.c.number.between(numbers[0], numbers[-1])
    found = _arrays(connection, columns, runs.c.experiment_id == experiment.id, span)
    return found | {"seconds": found["seconds"] / _TICKS_A_SECOND}


def are_in(
    connection: Connection, dataset_id: int, splits: str | None, numbers: range
) -> NDArray[np.bool_]:
    """For each number, whether its instance is in the choice of splits."""
    members = np.full(len(numbers), splits is None)
    if splits is not None:
        number, own = instances.c.number, instances.c.dataset_id == dataset_id
        span = number.between(numbers[0], numbers[-1])
        found = _arrays(connection, {"number": number}, own, span, holds(splits))
        members[found["number"].astype(np.int64) - numbers[0]] = True
    return members


def _arrays(
    connection: Connection,
    columns: Mapping[str, ColumnElement[Any]],
    *conditions: ColumnElement[bool],
) -> dict[str, Numbers]:
    """An array for each column, all in the same order of rows. A null is NaN."""
    is_sqlite = connection.dialect.name == "sqlite"
    pack, unpack = (_as_text, _from_text) if is_sqlite else (_as_bytes, _from_bytes)
    packed = connection.execute(select(*map(pack, columns.values())).where(*conditions)).one()
    return {
        name: unpack(each) if each else np.zeros(0)
        for name, each in zip(columns, packed, strict=True)
    }


def _as_text(column: ColumnElement[Any]) -> ColumnElement[Any]:
    if column is runs.c.cost:  # `quote` keeps every digit of a fraction
        column = case((func.typeof(column) == "real", func.quote(column)), else_=column)
    return func.group_concat(func.coalesce(column, _NAN))


def _from_text(text: str) -> Numbers:
    is_whole = "." not in text and "nan" not in text
    return np.fromstring(text, np.int64 if is_whole else np.float64, sep=",").astype(np.float64)


def _as_bytes(column: ColumnElement[Any]) -> ColumnElement[Any]:
    return func.string_agg(func.float8send(func.coalesce(cast(column, Double), _NAN)), null())


def _from_bytes(data: bytes) -> Numbers:
    return np.frombuffer(data, ">f8").astype(np.float64)


def _moves(separator: str, lists_states: bool) -> ColumnElement[int]:
    """How many moves a solution has, from the way that its domain writes it."""
    text = runs.c.solution
    if not separator:
        return func.length(text)
    marks = func.length(text) - func.length(func.replace(text, separator, separator[1:]))
    return marks if lists_states else case((text == "", 0), else_=marks + 1)
