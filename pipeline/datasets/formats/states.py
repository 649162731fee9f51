"""A state on each line, as a user would type it, in any world."""

from collections.abc import Iterator
from pathlib import Path

from pipeline.datasets.formats.text import Case, lines, located
from pipeline.search.world import World


def read_states(path: Path, world: World) -> Iterator[Case]:
    for number, line in lines(path):
        with located(path, number):
            state = world.parse_state(line.strip())
        yield state, None
