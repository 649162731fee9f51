"""Queries over stored labels and runs."""

from collections.abc import Sequence

from sqlalchemy import Connection, Double, cast, column, func, select, table

from db.catalog import Record
from db.schema.work import experiments, runs

labels = table(
    "labels",
    *map(column, ("dataset", "number", "state", "status", "optimal_cost", "solution")),
    *map(column, ("expanded", "generated", "seconds", "lower_bound")),
)


def by_status(connection: Connection, dataset: str) -> dict[str, Record]:
    cost = labels.c.optimal_cost
    query = (
        select(labels.c.status, func.count().label("instances"))
        .add_columns(func.min(cost).label("least"), func.max(cost).label("most"))
        .add_columns(cast(func.avg(cost), Double).label("mean"))
        .where(labels.c.dataset == dataset)
        .group_by(labels.c.status)
        .order_by(func.count().desc())
    )
    return {row.status: row for row in connection.execute(query)}


def page(connection: Connection, dataset: str, after: int, size: int) -> Sequence[Record]:
    span = labels.c.number.between(after + 1, after + size)
    query = select(labels).where(labels.c.dataset == dataset, span)
    return connection.execute(query.order_by(labels.c.number)).all()


def by_experiment(connection: Connection, experiment_ids: Sequence[int]) -> Sequence[Record]:
    statuses = ("optimal", "solved", "unsolvable", "limit")
    counts = [func.count().filter(runs.c.status == status).label(status) for status in statuses]
    measures = ("cost", "expanded", "generated", "seconds")
    means = [cast(func.avg(runs.c[name]), Double).label(f"mean_{name}") for name in measures]
    query = select(experiments.c.name.label("experiment"), *counts, *means).join(runs)
    query = query.where(experiments.c.id.in_(experiment_ids)).group_by(experiments.c.id)
    return connection.execute(query.order_by(experiments.c.id)).all()
