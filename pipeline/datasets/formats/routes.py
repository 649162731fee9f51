"""Routes to label: a table of a graph's places, or MovingAI scenarios on a map."""

import re
from collections.abc import Iterator
from itertools import islice

from pipeline.analysis.table import plural
from pipeline.datasets.entry import Entry
from pipeline.datasets.formats.columns import Need, Role
from pipeline.datasets.formats.detection import structured_cells
from pipeline.datasets.formats.edge_lists import COST, FROM, TO, headings_or_places
from pipeline.datasets.formats.instances import (
    EXPECTED,
    NO_COST,
    entries_of,
    has_lone_heading,
    read_states,
    table_of_states,
    table_records,
)
from pipeline.datasets.formats.numbers import is_number, to_count, to_number
from pipeline.datasets.formats.reading import InputFile
from pipeline.datasets.formats.sheets import Sheet
from pipeline.datasets.formats.table import Table
from pipeline.datasets.formats.text import CONTENT, located, plain_name
from pipeline.errors import InputError
from pipeline.search.domains.graph.world import ARROW, GraphWorld
from pipeline.search.domains.grid.world import WALL, GridWorld


def read_in_graph(file: InputFile, world: GraphWorld) -> Iterator[Entry]:
    """Routes as they are typed, or a table with a column for each end."""
    cells = structured_cells(file)
    if cells:
        has_ends = "state" not in map(str.lower, cells.headings)
    else:
        lines = _first_lines(file)
        has_cells = any(re.search("[,;\t|]", line) for line in lines) or file.hint("delimiter")
        is_table = has_cells or plain_name(file.path).suffix.lower() in (".csv", ".tsv")
        is_typed = any(map(ARROW.search, lines)) or has_lone_heading(file)
        has_ends = bool(is_table and lines and not is_typed and not table_of_states(file, world))
    if not has_ends:
        return read_states(file, world)

    def is_cost(text: str) -> object:
        return is_number(text) or NO_COST.fullmatch(text)

    roles = (
        FROM._replace(name="start", fits=world.has_place),
        TO._replace(name="end", fits=world.has_place),
        Role(
            "expected",
            [*EXPECTED.headings[:6], *COST.headings, *EXPECTED.headings],
            is_cost,
            Need.USUAL,
        ),
        Role("id", ["(id|number|no)(_.*)?"], need=Need.OPTIONAL),
    )
    table = Table(file, cells or Sheet(file, roles).cells(), roles)
    ends = [table.columns[end][0] for end in ("start", "end")]
    if all(world.has_place(table.headings[end]) for end in ends) and not (
        cells or file.hint("header")
    ):
        raise headings_or_places(table, ends)
    return entries_of(file, table_records(table, "route"), world)


def read_on_map(file: InputFile, world: GridWorld) -> Iterator[Entry]:
    are_scenarios = plain_name(file.path).suffix.lower() == ".scen" or (
        not structured_cells(file)
        and any(re.fullmatch(r"(?i)version\s*[0-9.]*\W*", line) for line in _first_lines(file))
    )
    walled = 0
    for entry in (read_scenarios if are_scenarios else read_states)(file, world):
        if WALL in world.terrain_at_ends(entry.state):
            walled += 1
            file.facts["walls"] = f"{walled:,} with an end on a wall, and so unsolvable"
        yield entry


def read_scenarios(file: InputFile, world: GridWorld) -> Iterator[Entry]:
    """Their costs are for diagonal moves, so a 4-connected world is given none."""
    count = 0
    for number, line in file.lines():
        cells = line.replace(";", " ").split()
        if not CONTENT.search(line) or cells[0].lower() == "version" or cells[0][0] == "#":
            continue
        with located(file.path, number):
            if len(cells) < 9:
                raise InputError("expected bucket, map, width, height, x, y, x, y and cost")
            width, height, x, y, goal_x, goal_y = map(to_count, cells[-7:-1])
            if (height, width) != world.shape:
                raise InputError(f"this is for a map of {height}x{width}, not {world.puzzle}")
            state = world.parse_state(f"{y},{x} -> {goal_y},{goal_x}")
            cost = to_number(cells[-1])
        # Unless the route stays on one open cell, a cost of 0 says that there is none.
        is_known = cost > 0 or ((x, y) == (goal_x, goal_y) and world.terrain_at(y, x) != WALL)
        count += 1
        yield Entry(state, cost if is_known and world.connectivity == 8 else None)
    file.report(plural(count, "MovingAI scenario"))


def _first_lines(file: InputFile) -> list[str]:
    texts = (line.strip() for _, line in file.lines() if CONTENT.search(line))
    return list(islice((text for text in texts if not text.startswith("# ")), 20))
