"""Queries over stored labels and runs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Double, cast, column, func, select, table

from db import catalog
from db.joins import in_splits
from db.records import STATUSES
from db.schema.data import instances
from db.schema.work import experiments, runs

labels = table(
    "labels",
    *map(column, ("dataset", "number", "state", "status", "optimal_cost", "solution")),
    *map(column, ("expanded", "generated", "seconds", "lower_bound", "upper_bound")),
    *map(column, ("optimal_moves", "bucket", "source_id", "expected_cost", "walk_length")),
)


class StatusCount(NamedTuple):
    status: str
    instances: int
    least: float
    most: float
    mean: float
    """These three are of all the dataset's optimal costs, whatever the status."""


def by_status(connection: Connection, dataset: str) -> dict[str, StatusCount]:
    """What the view `labels` would give, the commonest first, but in one pass over the runs."""
    if not (found := catalog.find_dataset(connection, dataset)):
        return {}
    own = runs.c.experiment_id == catalog.labelling_of(connection, found.id).id
    cost, statuses = runs.c.cost, ("optimal", "unsolvable", "limit")
    *counts, least, most, mean = connection.execute(
        select(*(func.count().filter(runs.c.status == status) for status in statuses))
        .add_columns(func.min(cost), func.max(cost), cast(func.avg(cost), Double))
        .where(own, runs.c.number <= found.shown, runs.c.status != "solved")
    ).one()
    totals = Counter(dict(zip(statuses, counts, strict=True)))
    totals["pending"] = found.shown - totals.total()
    return {s: StatusCount(s, count, least, most, mean) for s, count in (+totals).most_common()}


def page_of(
    connection: Connection, dataset: str, names: Sequence[str], first: int, last: int
) -> Sequence[Sequence[Any]]:
    """The columns `names`, with costs as floats, which is what both databases can give."""
    costs = ("optimal_cost", "lower_bound", "upper_bound", "expected_cost")
    chosen = [cast(labels.c[n], Double) if n in costs else labels.c[n] for n in names]
    query = select(*chosen).where(labels.c.dataset == dataset, labels.c.number.between(first, last))
    return connection.execute(query.order_by(labels.c.number)).all()


def has_values(connection: Connection, dataset_id: int, name: str) -> bool:
    """Whether any of the dataset's instances has a value in the column `name`."""
    given = instances.c.dataset_id == dataset_id, instances.c[name].is_not(None)
    return connection.scalar(select(instances.c.number).where(*given).limit(1)) is not None


def has_unproven_solutions(connection: Connection, experiment_id: int) -> bool:
    kept = runs.c.status == "limit", runs.c.solution.is_not(None)
    query = select(runs.c.number).where(runs.c.experiment_id == experiment_id, *kept)
    return connection.scalar(query.limit(1)) is not None


def states_at(connection: Connection, dataset: str, cost: int) -> Iterator[Sequence[str]]:
    query = select(labels.c.state).where(labels.c.dataset == dataset, labels.c.optimal_cost == cost)
    return connection.execute(query.execution_options(yield_per=10_000)).scalars().partitions()


def by_experiment(connection: Connection, experiment_ids: Sequence[int]) -> list[dict[str, Any]]:
    """Each one's counts by status and its means in its latest splits, by their headings."""
    counts = [func.count().filter(runs.c.status == status).label(status) for status in STATUSES]
    measures = ("cost", "expanded", "generated", "seconds")
    means = [cast(func.avg(runs.c[name]), Double).label(f"mean {name}") for name in measures]
    query = select(experiments.c.title.label("experiment"), *counts, *means).join(runs)
    totals: list[dict[str, Any]] = []
    for each in (catalog.experiment_by_id(connection, n) for n in sorted(experiment_ids)):
        own = query.where(experiments.c.id == each.id, *in_splits(each.dataset_id, each.splits))
        totals += map(dict, connection.execute(own.group_by(experiments.c.id)).mappings())
    return totals
