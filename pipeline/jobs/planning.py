"""Turn a request into rows in the ledger. Every step may be repeated, and adds only what is new."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from sqlalchemy import Connection

from db import catalog, ledger, manifest, results
from db.catalog import Record
from db.ledger import Span
from pipeline.datasets import producer
from pipeline.datasets.sources import Source
from pipeline.search.control import Limits
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.patterns import partitions
from pipeline.search.patterns.partitions import Partition
from pipeline.search.patterns.pattern import Pattern
from pipeline.tables import capacity
from pipeline.tables.file import FORMAT_VERSION

SMALL_SPACE_CELLS = 10
"""Up to 1.8 million states, which one breadth-first search labels in a moment."""

# Jobs start generous, and any that proves long splits itself (see `solving`).
_LARGEST_JOB = 5000
_FEWEST_JOBS = 32


def register_labels(
    connection: Connection, name: str, puzzle: Puzzle, source: Source, partition: Partition | None
) -> tuple[Record, Record]:
    """The dataset and its labelling experiment. With no partition, that is a backward search."""
    dataset = producer.register(connection, name, puzzle, source)
    method = {"algorithm": "backward-bfs"}
    if partition:
        method = {
            "algorithm": "idastar",
            "heuristic": "pdb",
            "patterns": partitions.describe(partition),
        }
    return dataset, catalog.ensure_experiment(connection, dataset.id, catalog.LABELS, **method)


def patterns_of(dataset: Record, experiment: Record) -> list[Pattern]:
    if not experiment.patterns:
        return []
    puzzle = producer.puzzle_of(dataset)
    return capacity.patterns_of(
        puzzle, partitions.parse_groups(puzzle, experiment.patterns.split())
    )


def set_limits(connection: Connection, experiment: Record, limits: Limits) -> None:
    catalog.set_limits(connection, experiment.id, **asdict(limits))
    results.continue_limited(connection, experiment.id)


def plan_experiment(connection: Connection, dataset: Record, experiment: Record) -> None:
    if catalog.mark_planned(connection, experiment.id, experiment.planned, dataset.size):
        for table_id in request_tables(connection, patterns_of(dataset, experiment)):
            manifest.link(connection, experiment.id, table_id)
        numbers = range(experiment.planned + 1, dataset.size + 1)
        size = max(1, min(_LARGEST_JOB, len(numbers) // _FEWEST_JOBS))
        ledger.add_solves(connection, experiment.id, spans(numbers, size))


def request_tables(connection: Connection, patterns: Sequence[Pattern]) -> tuple[int, ...]:
    # In the order of their names, so that two commands cannot deadlock.
    return tuple(
        manifest.request_table(connection, p.name, FORMAT_VERSION, capacity.needs_of(p).entries)
        for p in sorted(patterns, key=lambda pattern: pattern.name)
    )


def spans(numbers: Sequence[int], size: int) -> Iterator[Span]:
    for start in range(0, len(numbers), size):
        piece = numbers[start : start + size]
        yield Span(piece[0], piece[-1], len(piece))
