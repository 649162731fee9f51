"""A dataset's labels in a line or two."""

from collections.abc import Sequence
from typing import NamedTuple

from db import labels
from db.catalog import Record
from db.engine import Database
from pipeline.search.domains.tiles import notation
from pipeline.search.domains.tiles.world import TileWorld
from pipeline.search.world import World


class Summary(NamedTuple):
    statuses: dict[str, int]
    costs: Record | None
    """`least`, `most` and `mean`, if any label is optimal."""
    goal_that_fits: str | None
    """Another goal, where no board can reach the dataset's own."""


def summarise(database: Database, name: str, world: World) -> Summary:
    with database.read() as connection:
        groups, fits = labels.by_status(connection, name), None
        if list(groups) == ["unsolvable"]:
            fits = goal_that_fits(
                world, [row.state for row in labels.page(connection, name, 0, 1000)]
            )
    counts = {status: group.instances for status, group in groups.items()}
    return Summary(counts, groups.get("optimal"), fits)


def goal_that_fits(world: World, states: Sequence[str]) -> str | None:
    if not isinstance(world, TileWorld):
        return None
    return notation.goal_that_fits(world.tiles, notation.from_states(states, world.tiles.cells))
