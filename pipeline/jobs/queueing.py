"""Turn a request into rows in the ledger. Every step may be repeated, and adds only what is new."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from sqlalchemy import Connection

from db import catalog, iterations, ledger, manifest, results
from db.ledger import Span
from db.records import Dataset, Experiment
from pipeline.search.control import Limits
from pipeline.search.tables import TableSet, TableSpec
from pipeline.tables.file import FORMAT_VERSION

# Jobs start generous, and any that proves long splits itself (see `solving`).
_LARGEST_JOB = 5000
_MOST_CHARACTERS = 1_000_000
_FEWEST_JOBS = 32


def set_limits(connection: Connection, experiment: Experiment, limits: Limits) -> None:
    catalog.set_limits(connection, experiment.id, **asdict(limits))
    results.continue_limited(connection, experiment.id)
    iterations.drop_pieces(connection, experiment.id)


def queue_experiment(
    connection: Connection, dataset: Dataset, experiment: Experiment, tables: TableSet
) -> None:
    if unplanned := catalog.take_unplanned(connection, experiment.id, dataset.size):
        numbers: Sequence[int] = unplanned
        if not experiment.makes_labels:  # it may be for some splits, and have runs from others
            current = catalog.experiment_by_id(connection, experiment.id)
            numbers = results.open_numbers(connection, current, unplanned)
        for table_id in request_tables(connection, tables.every):
            manifest.link(connection, experiment.id, table_id)
        fitting = _MOST_CHARACTERS // catalog.longest_of_first_states(connection, dataset.id)
        size = max(1, min(_LARGEST_JOB, fitting, len(numbers) // _FEWEST_JOBS))
        ledger.add_solves(connection, experiment.id, spans(numbers, size))


def request_tables(connection: Connection, specs: Sequence[TableSpec]) -> tuple[int, ...]:
    # In the order of their names, so that two commands cannot deadlock.
    return tuple(
        manifest.request_table(
            connection, p.name, json.dumps(p.header()), FORMAT_VERSION, p.needs().entries
        )
        for p in sorted(specs, key=lambda spec: spec.name)
    )


def spans(numbers: Sequence[int], size: int) -> Iterator[Span]:
    for start in range(0, len(numbers), size):
        piece = numbers[start : start + size]
        yield Span(piece[0], piece[-1], len(piece))
