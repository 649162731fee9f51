"""Turn a request into rows in the ledger. Every step may be repeated, and adds only what is new."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from sqlalchemy import Connection

from db import catalog, iterations, ledger, manifest, progress, replanning, results, storing
from db.ledger import Span
from db.records import Dataset, Experiment
from pipeline.search.control import Limits
from pipeline.search.tables import TableSet, TableSpec
from pipeline.tables.file import FORMAT_VERSION

# Jobs start generous, and any that proves long splits itself (see `solving`).
_LARGEST_JOB = 5000
_MOST_CHARACTERS = 1_000_000
_FEWEST_JOBS = 32
_FEWEST_FOR_ONE_PROCESS = 8
"""A lone process needs several jobs only to show progress. Each costs about 10 ms."""


def set_limits(connection: Connection, experiment: Experiment, limits: Limits) -> None:
    catalog.change_experiment(connection, experiment.id, **asdict(limits))
    results.continue_limited(connection, experiment.id)
    iterations.drop_pieces(connection, experiment.id)


def queue_experiment(
    connection: Connection,
    dataset: Dataset,
    experiment: Experiment,
    tables: TableSet,
    *,
    is_shared: bool = True,
) -> None:
    """`is_shared` says whether several processes will do the jobs."""
    if experiment.makes_labels and _has_gaps(connection, dataset, experiment):
        dataset = catalog.dataset_by_id(connection, dataset.id)
        size = job_size(connection, dataset, dataset.stored)
        replanning.replan(connection, experiment, dataset.size, size, "queued")
        results.continue_limited(connection, experiment.id)
        if progress.has_work(connection, experiment.id):
            _link_tables(connection, experiment, tables)
    elif unplanned := catalog.take_unplanned(connection, experiment.id, dataset.size):
        numbers: Sequence[int] = unplanned
        if not experiment.makes_labels:  # it may be for some splits, and have runs from others
            current = catalog.experiment_by_id(connection, experiment.id)
            numbers = results.open_numbers(connection, current, unplanned)
        _link_tables(connection, experiment, tables)
        size = job_size(connection, dataset, len(numbers), is_shared=is_shared)
        ledger.add_solves(connection, experiment.id, spans(numbers, size))


def _has_gaps(connection: Connection, dataset: Dataset, labelling: Experiment) -> bool:
    """Whether what is left to plan is other than all the numbers after those that are planned."""
    lacks = storing.lock(connection, dataset.id).lacks
    planned = catalog.experiment_by_id(connection, labelling.id).planned
    is_interleaved = not planned and catalog.has_jobs(connection, labelling.id)
    return planned < dataset.size and bool(lacks or is_interleaved)


def job_size(
    connection: Connection, dataset: Dataset, instances: int, *, is_shared: bool = True
) -> int:
    fitting = _MOST_CHARACTERS // catalog.longest_of_first_states(connection, dataset.id)
    fewest = _FEWEST_JOBS if is_shared else min(_FEWEST_JOBS, _FEWEST_FOR_ONE_PROCESS)
    return max(1, min(_LARGEST_JOB, fitting, instances // fewest))


def _link_tables(connection: Connection, experiment: Experiment, tables: TableSet) -> None:
    for table_id in request_tables(connection, tables.every):
        manifest.link(connection, experiment.id, table_id)


def request_tables(connection: Connection, specs: Sequence[TableSpec]) -> tuple[int, ...]:
    # In the order of their names, so that two commands cannot deadlock.
    return tuple(
        manifest.request_table(
            connection, p.name, json.dumps(p.header()), FORMAT_VERSION, p.needs().entries
        )
        for p in sorted(specs, key=lambda spec: spec.name)
    )


def spans(numbers: Sequence[int], size: int) -> Iterator[Span]:
    return (Span.of(numbers[start : start + size]) for start in range(0, len(numbers), size))
