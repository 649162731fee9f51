"""What a dataset's runs prove about its instances, and where they contradict each other."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, and_, case, func, or_, select

from db import catalog
from db.joins import in_splits, without_loops
from db.records import LABELS, R, Run, without_digests
from db.schema.data import instances
from db.schema.work import experiments, jobs, runs
from db.splits import holds

_ABSOLUTE_ROUNDING, _RELATIVE_ROUNDING = 1e-9, 1e-12


def settlement(
    connection: Connection, dataset_id: int, splits: str | None = None
) -> tuple[int, float | None]:
    """How many labels are optimal or unsolvable, and so will never change, and the greatest."""
    query = select(func.count(), func.max(runs.c.cost)).where(*_settled(dataset_id, splits))
    count, greatest = connection.execute(query).one()
    return count, greatest


def greatest_cost(connection: Connection, dataset_id: int, splits: str | None) -> float | None:
    """What `settlement` gives as the greatest cost, but quickly, from the end of an index."""
    query = select(runs.c.cost).where(runs.c.cost.is_not(None), *_settled(dataset_id, splits))
    greatest: float | None = connection.scalar(query.order_by(runs.c.cost.desc()).limit(1))
    return greatest


def finished_jobs(connection: Connection, dataset_id: int) -> int:
    """It rises whenever a run is stored."""
    query = select(func.count()).select_from(jobs.join(experiments))
    own = experiments.c.dataset_id == dataset_id
    return connection.execute(query.where(own, jobs.c.state == "done")).scalar_one()


def distinct_states(connection: Connection, dataset_id: int, *, solvable_only: bool) -> int:
    query = select(func.count(instances.c.state.distinct()))
    if solvable_only:
        query = query.where(_labels(dataset_id), runs.c.status == "optimal")
        query = query.select_from(instances.join(runs, runs.c.number == instances.c.number))
    query = query.where(instances.c.dataset_id == dataset_id)
    return int(without_loops(connection, query).scalar_one())


def labels_between(
    connection: Connection, dataset_id: int, first: int, last: int, splits: str | None = None
) -> list[Run]:
    return labelled(connection, Run, dataset_id, first, last, splits)


def labelled(
    connection: Connection,
    kind: type[R],
    dataset_id: int,
    first: int,
    last: int,
    splits: str | None,
) -> list[R]:
    """Every instance in that range with its label, whose columns are null if it has none."""
    label = and_(
        _labels(dataset_id), runs.c.number == instances.c.number, runs.c.number.between(first, last)
    )
    query = _columns(kind).select_from(instances.outerjoin(runs, label))
    between = instances.c.dataset_id == dataset_id, instances.c.number.between(first, last)
    query = query.where(*between, holds(splits)).order_by(instances.c.number)
    return list(map(kind._make, without_loops(connection, query)))


def first_labels(connection: Connection, dataset_id: int, status: str, most: int) -> list[Run]:
    query = _runs_of(dataset_id).where(_labels(dataset_id), runs.c.status == status)
    return _all(connection, query.order_by(runs.c.number).limit(most))


def unexpected_labels(connection: Connection, dataset_id: int) -> Iterator[Run]:
    """The labels whose file gave a cost, and not exactly the one that was found."""
    expected = instances.c.expected_cost
    differs = expected.is_not(None), or_(runs.c.cost.is_(None), runs.c.cost != expected)
    query = _runs_of(dataset_id).where(_labels(dataset_id), *differs).order_by(runs.c.number)
    return map(Run._make, without_loops(connection, query.execution_options(yield_per=1000)))


def runs_between(
    connection: Connection, dataset_id: int, first: int, last: int, experiment_id: int | None = None
) -> list[Run]:
    """The runs in that range of one experiment, or of all."""
    ids = [experiment_id] if experiment_id else _experiments(connection, dataset_id)
    spans = (table.c.number.between(first, last) for table in (instances, runs))
    query = _runs_of(dataset_id).where(runs.c.experiment_id.in_(ids), *spans)
    return _all(connection, query.order_by(runs.c.experiment_id))


def contradictions(
    connection: Connection, dataset_id: int, *, maximises: bool, most: int = 10
) -> tuple[int, Sequence[Sequence[Any]]]:
    """How many instances have a solution that beats a proof, and all runs of the first few."""
    if len(ids := _experiments(connection, dataset_id)) < 2:
        return 0, []
    # A label alone contradicts nothing, and experiments often cover a small part of a dataset.
    others = set(ids) - {catalog.labelling_of(connection, dataset_id).id}
    tried = select(runs.c.number).where(runs.c.experiment_id.in_(others)).correlate(None)
    sign, bound = (-1, runs.c.upper_bound) if maximises else (1, runs.c.lower_bound)
    reached = func.min(sign * runs.c.cost)
    proven = func.max(sign * case((runs.c.status == "optimal", runs.c.cost), else_=bound))
    is_unsolvable = func.count().filter(runs.c.status == "unsolvable") > 0
    found = without_loops(
        connection,
        select(runs.c.number, func.count().over())
        .where(runs.c.experiment_id.in_(ids), runs.c.number.in_(tried))
        .group_by(runs.c.number)
        .having(
            or_(
                proven - reached > _ABSOLUTE_ROUNDING + func.abs(reached) * _RELATIVE_ROUNDING,
                and_(is_unsolvable, reached.is_not(None)),
            )
        )
        .order_by(runs.c.number)
        .limit(most),
    ).all()
    instance = and_(*_instance_of_run(dataset_id))
    details = (
        select(
            runs.c.number,
            instances.c.state,
            func.coalesce(experiments.c.title, experiments.c.name),
            runs.c.status,
        )
        .add_columns(runs.c.cost, bound)
        .select_from(runs.join(experiments).join(instances, instance))
        .where(experiments.c.dataset_id == dataset_id, runs.c.number.in_(row[0] for row in found))
        .where(instances.c.number.in_(row[0] for row in found))
        .order_by(runs.c.number, experiments.c.id)
    )
    rows = [(*row[:2], without_digests(row[2]), *row[3:]) for row in connection.execute(details)]
    return (found[0][1], rows) if found else (0, [])


def _all(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[Run]:
    return list(map(Run._make, without_loops(connection, query)))


def _columns(kind: type[R]) -> Select[*tuple[Any, ...]]:
    return select(*(instances.c[n] if n in instances.c else runs.c[n] for n in kind._fields))


def _settled(dataset_id: int, splits: str | None) -> list[ColumnElement[bool]]:
    is_final = runs.c.status.in_(("optimal", "unsolvable"))
    return [_labels(dataset_id), is_final, *in_splits(dataset_id, splits)]


def _runs_of(dataset_id: int) -> Select[*tuple[Any, ...]]:
    return _columns(Run).where(*_instance_of_run(dataset_id))


def _instance_of_run(dataset_id: int) -> list[ColumnElement[bool]]:
    return [instances.c.dataset_id == dataset_id, instances.c.number == runs.c.number]


def _experiments(connection: Connection, dataset_id: int) -> list[int]:
    return [each.id for each in catalog.experiments_of(connection, dataset_id)]


def _labels(dataset_id: int) -> ColumnElement[bool]:
    own = experiments.c.dataset_id == dataset_id, experiments.c.name == LABELS
    return runs.c.experiment_id == select(experiments.c.id).where(*own).scalar_subquery()
