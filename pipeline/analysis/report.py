"""A dataset's labels in figures, aggregated by the database."""

from typing import NamedTuple

from db import catalog, labels
from db.engine import Database
from pipeline.datasets.producer import puzzle_of
from pipeline.search.domains.tiles.notation import from_states, goal_that_fits


class Summary(NamedTuple):
    size: int
    statuses: dict[str, int]
    least_cost: float | None
    most_cost: float | None
    mean_cost: float | None
    goal_that_fits: str | None
    """Another goal, where no board can reach the dataset's own."""


def summarise(database: Database, name: str) -> Summary:
    with database.read() as connection:
        dataset = catalog.dataset_named(connection, name)
        groups = labels.by_status(connection, name)
        fits = None
        if list(groups) == ["unsolvable"]:
            puzzle = puzzle_of(dataset)
            states = [row.state for row in labels.page(connection, name, 0, 1000)]
            fits = goal_that_fits(puzzle, from_states(states, puzzle.cells))
    optimal = groups.get("optimal")
    least, most, mean = (optimal.least, optimal.most, optimal.mean) if optimal else (None,) * 3
    statuses = {status: group.instances for status, group in groups.items()}
    return Summary(dataset.size, statuses, least, most, mean, fits)
