"""Routes on a map: as they are typed, or MovingAI scenarios."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline.errors import InputError
from pipeline.files.detection import structured_cells
from pipeline.files.instances import (
    first_lines,
    read_states,
)
from pipeline.files.new_instance import NewInstance
from pipeline.files.numbers import to_count, to_number
from pipeline.files.reading import InputFile, Reading
from pipeline.files.text import CONTENT, located, plain_name
from pipeline.search.domains.grid.domain import WALL, WATER, GridDomain
from pipeline.text import plural


def read_routes(
    domain: GridDomain, paths: Sequence[Path], reading: Reading
) -> tuple[GridDomain, Iterator[NewInstance]]:
    """To routes on land, water is a wall, and a dataset of them is stored with it as one."""

    def routes() -> Iterator[NewInstance]:
        return (entry for path in paths for entry in _read(InputFile(path, reading), domain))

    has_water = any(WATER in row for row in domain.rows)
    if not (has_water and any(WATER in domain.terrain_at_ends(each.state) for each in routes())):
        domain = domain.land()
    return domain, routes()


def _read(file: InputFile, domain: GridDomain) -> Iterator[NewInstance]:
    are_scenarios = plain_name(file.path).suffix.lower() == ".scen" or (
        not structured_cells(file)
        and any(re.fullmatch(r"(?i)version\s*[0-9.]*\W*", line) for line in first_lines(file))
    )
    walled = 0
    for entry in (read_scenarios if are_scenarios else read_states)(file, domain):
        if WALL in domain.terrain_at_ends(entry.state):
            walled += 1
            file.facts["walls"] = f"{walled:,} with an end on a wall, and so unsolvable"
        yield entry


def read_scenarios(file: InputFile, domain: GridDomain) -> Iterator[NewInstance]:
    """Their costs are for diagonal moves, so a 4-connected domain is given none."""
    count = 0
    for number, line in file.lines():
        cells = line.replace(";", " ").split()
        if not CONTENT.search(line) or cells[0].lower() == "version" or cells[0][0] == "#":
            continue
        with located(file.path, number):
            if len(cells) < 9:
                raise InputError("expected bucket, map, width, height, x, y, x, y and cost")
            width, height, x, y, goal_x, goal_y = map(to_count, cells[-7:-1])
            if (height, width) != domain.shape:
                raise InputError(f"this is for a map of {height}x{width}, not {domain.puzzle}")
            state = domain.parse_state(f"{y},{x} -> {goal_y},{goal_x}")
            cost = to_number(cells[-1])
        # Unless the route stays on one open cell, a cost of 0 says that there is none.
        is_known = cost > 0 or ((x, y) == (goal_x, goal_y) and domain.terrain_at(y, x) != WALL)
        count += 1
        yield NewInstance(state, cost if is_known and domain.connectivity == 8 else None)
    file.report(plural(count, "MovingAI scenario"))
