"""Datasets, their instances, and the experiments that solve them."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    cast,
    delete,
    exists,
    func,
    null,
    select,
    update,
)

from db import shards
from db.bulk import insert_if_absent
from db.clock import now
from db.errors import StoreError
from db.ledger import released
from db.records import LABELS, Dataset, Experiment, fetch
from db.schema.data import datasets, instances, worlds
from db.schema.work import experiments, jobs, runs


def find_dataset(connection: Connection, name: str) -> Dataset | None:
    return next(iter(_datasets(connection, datasets.c.name == name)), None)


def dataset_by_id(connection: Connection, dataset_id: int) -> Dataset:
    return _datasets(connection, datasets.c.id == dataset_id)[0]


def whole_dataset(connection: Connection, name: str) -> Dataset:
    if not (dataset := dataset_named(connection, name)).is_whole:
        raise StoreError(f"dataset {name!r} is not all stored; see `hstar resume`")
    return dataset


def dataset_named(connection: Connection, name: str) -> Dataset:
    """It refuses a shard or a partial merge, which a caller might take for the whole."""
    if (dataset := dataset_or_part(connection, name)).lacks:
        raise StoreError(f"dataset {name!r} is incomplete: {dataset.shortfall}; see `hstar merge`")
    return dataset


def dataset_or_part(connection: Connection, name: str) -> Dataset:
    if dataset := find_dataset(connection, name):
        return dataset
    known = ", ".join(repr(dataset.name) for dataset in all_datasets(connection)[-10:])
    raise StoreError(f"there is no dataset {name!r}" + (f"; there are {known}" if known else ""))


def all_datasets(connection: Connection) -> Sequence[Dataset]:
    return _datasets(connection)


def _datasets(connection: Connection, *conditions: ColumnElement[bool]) -> list[Dataset]:
    def described(dataset: Dataset) -> Dataset:
        stored_shards = [] if dataset.is_whole else shards.recorded(connection, dataset.id)
        return dataset._replace(
            lacks=shards.lacking(stored_shards, dataset.size) if stored_shards else None
        )

    query = select(datasets, null().label("lacks")).where(*conditions).order_by(datasets.c.id)
    return list(map(described, fetch(connection, Dataset, query)))


def ensure_dataset(connection: Connection, name: str, definition: str, **settings: Any) -> Dataset:
    """The dataset of that name, made with `settings` if there is none."""
    insert_if_absent(connection, datasets, name=name, **{"created_at": now()} | settings)
    dataset = dataset_or_part(connection, name)
    insert_if_absent(connection, worlds, dataset_id=dataset.id, definition=definition)
    return dataset


def domain_definition(connection: Connection, dataset_id: int) -> str:
    query = select(worlds.c.definition).where(worlds.c.dataset_id == dataset_id)
    return str(connection.execute(query).scalar_one())


def redefine(connection: Connection, dataset: Dataset, definition: str, sha256: str) -> bool:
    """Returns False, and does nothing, if another command has done so since `dataset` was read."""
    unchanged = datasets.c.id == dataset.id, datasets.c.world_sha256 == dataset.world_sha256
    claim = update(datasets).where(*unchanged).values(world_sha256=sha256)
    if not connection.execute(claim).rowcount:
        return False
    own = worlds.c.dataset_id == dataset.id
    connection.execute(update(worlds).where(own).values(definition=definition))
    return True


def longest_of_first_states(connection: Connection, dataset_id: int) -> int:
    own = select(instances.c.state).where(instances.c.dataset_id == dataset_id)
    first = own.order_by(instances.c.number).limit(100).subquery()
    return connection.scalar(select(func.max(func.length(first.c.state)))) or 1


def show_instances(connection: Connection, dataset_id: int, count: int) -> None:
    """Let the views show the first `count`."""
    fewer = datasets.c.id == dataset_id, datasets.c.shown < count
    connection.execute(update(datasets).where(*fewer).values(shown=count))


def extend_dataset(connection: Connection, dataset: Dataset, **settings: Any) -> Dataset:
    """Does nothing if another command has extended it since `dataset` was read."""
    unchanged = datasets.c.id == dataset.id, datasets.c.size == dataset.size
    connection.execute(update(datasets).where(*unchanged).values(settings))
    return dataset_or_part(connection, dataset.name)


def states_among(
    connection: Connection, dataset_ids: Sequence[int], states: Sequence[str]
) -> set[str]:
    is_sqlite = connection.dialect.name == "sqlite"
    listed = json.dumps(states) if is_sqlite else cast(list(states), JSON)
    asked = (func.json_each if is_sqlite else func.json_array_elements_text)(listed)
    state = asked.table_valued("value").c.value
    # One probe of the index for each state, however often a dataset repeats it.
    found = select(instances.c.state).where(instances.c.state == state)
    found = found.where(instances.c.dataset_id.in_(dataset_ids)).limit(1)
    each = select(state, found.correlate_except(instances).scalar_subquery())
    return {state for state, is_found in connection.execute(each) if is_found}


def remove_dataset(connection: Connection, dataset_id: int) -> None:
    # Jobs first, in the order in which workers lock rows, so that the two cannot deadlock.
    own = select(experiments.c.id).where(experiments.c.dataset_id == dataset_id)
    connection.execute(delete(jobs).where(jobs.c.experiment_id.in_(own)))
    connection.execute(delete(datasets).where(datasets.c.id == dataset_id))


def ensure_experiment(
    connection: Connection, dataset_id: int, name: str, **method: Any
) -> Experiment:
    """The experiment of that name, made with `method` if there is none. It becomes current."""
    insert_if_absent(connection, experiments, dataset_id=dataset_id, name=name, **method)
    named = experiments.c.dataset_id == dataset_id, experiments.c.name == name
    connection.execute(update(experiments).where(*named).values(is_current=True))
    return fetch(connection, Experiment, select(experiments).where(*named))[0]


def change_experiment(connection: Connection, experiment_id: int, **values: Any) -> None:
    connection.execute(update(experiments).where(experiments.c.id == experiment_id).values(values))


def experiments_of(connection: Connection, dataset_id: int) -> list[Experiment]:
    """The dataset's current experiments, including the one that makes its labels."""
    own = experiments.c.dataset_id == dataset_id, experiments.c.is_current
    return fetch(connection, Experiment, select(experiments).where(*own).order_by(experiments.c.id))


def labelling_of(connection: Connection, dataset_id: int) -> Experiment:
    own = experiments.c.dataset_id == dataset_id, experiments.c.name == LABELS
    return fetch(connection, Experiment, select(experiments).where(*own))[0]


def retire_experiment(connection: Connection, experiment_id: int) -> None:
    """Hide it and stop its jobs. Its runs stay, for the day that its inputs are restored."""
    unfinished = jobs.c.experiment_id == experiment_id, jobs.c.state != "done"
    connection.execute(update(jobs).where(*unfinished).values(released("cancelled")))
    given_up = {"short_name": None, "heuristic_short_name": None}
    change_experiment(connection, experiment_id, is_current=False, **given_up)


def remove_experiment(connection: Connection, experiment_id: int) -> None:
    # Jobs first, as in `remove_dataset`.
    connection.execute(delete(jobs).where(jobs.c.experiment_id == experiment_id))
    connection.execute(delete(experiments).where(experiments.c.id == experiment_id))


def restart_experiment(connection: Connection, experiment_id: int, inputs: str | None) -> None:
    """Drop its jobs and its runs. A worker whose job is deleted can store nothing."""
    connection.execute(delete(jobs).where(jobs.c.experiment_id == experiment_id))
    connection.execute(delete(runs).where(runs.c.experiment_id == experiment_id))
    change_experiment(connection, experiment_id, planned=0, inputs=inputs)


def experiment_by_id(connection: Connection, experiment_id: int) -> Experiment:
    query = select(experiments).where(experiments.c.id == experiment_id)
    return fetch(connection, Experiment, query)[0]


def set_splits(connection: Connection, experiment_id: int, splits: str | None) -> None:
    """If they are others than before, what is left to do must be planned anew. The runs stay."""
    own = experiments.c.id == experiment_id
    if connection.scalar(select(experiments.c.splits).where(own)) != splits:
        unplan(connection, experiment_id)
        change_experiment(connection, experiment_id, splits=splits)


def unplan(connection: Connection, experiment_id: int) -> None:
    """Drop what is left of its plan. A worker whose job is deleted can store nothing."""
    own_jobs = jobs.c.experiment_id == experiment_id
    unfinished = own_jobs, jobs.c.state != "done"
    # A job that ends while this waits for it may leave new ones.
    while connection.scalar(select(exists().where(*unfinished))):
        connection.execute(delete(jobs).where(*unfinished))
    # The new jobs take over the `limit` rows, so that no two ever have the same instance.
    limited = update(jobs).where(own_jobs, jobs.c.has_limit_rows)
    connection.execute(limited.values(has_limit_rows=False))
    change_experiment(connection, experiment_id, planned=0)


def has_jobs(connection: Connection, experiment_id: int) -> bool:
    return bool(connection.scalar(select(exists().where(jobs.c.experiment_id == experiment_id))))


def label_counts(connection: Connection, dataset: Dataset) -> dict[str, int]:
    """Instances by status, the commonest first. Unlike the views, it counts a part too."""
    own = runs.c.experiment_id == labelling_of(connection, dataset.id).id
    query = select(runs.c.status, func.count()).where(own).group_by(runs.c.status)
    counts = Counter({status: count for status, count in connection.execute(query)})  # noqa: C416
    counts["pending"] = dataset.stored - counts.total()
    return dict((+counts).most_common())


def take_unplanned(connection: Connection, experiment_id: int, size: int) -> range:
    """The numbers up to `size` that no one has planned, and that the caller now must."""
    own = experiments.c.id == experiment_id
    planned = connection.scalar(
        select(experiments.c.planned).where(own).with_for_update(key_share=True)
    )
    if planned is None or planned >= size:
        return range(0)
    change_experiment(connection, experiment_id, planned=size)
    return range(planned + 1, size + 1)
