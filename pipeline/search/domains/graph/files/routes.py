"""Routes to label: a table of a graph's places, or MovingAI scenarios on a map."""

import re
from collections.abc import Iterator
from itertools import islice

from pipeline.errors import InputError
from pipeline.files.columns import Need, Role
from pipeline.files.detection import structured_cells
from pipeline.files.entry import Entry
from pipeline.files.instances import (
    EXPECTED,
    NO_COST,
    entries_of,
    has_lone_heading,
    read_states,
    table_of_states,
    table_records,
)
from pipeline.files.numbers import is_number, to_count, to_number
from pipeline.files.reading import InputFile
from pipeline.files.sheets import Sheet
from pipeline.files.table import Table
from pipeline.files.text import CONTENT, located, plain_name
from pipeline.search.domains.graph.domain import ARROW, GraphDomain
from pipeline.search.domains.graph.files.edge_lists import COST, FROM, TO, headings_or_places
from pipeline.search.domains.grid.domain import WALL, GridDomain
from pipeline.text import plural


def read_in_graph(file: InputFile, domain: GraphDomain) -> Iterator[Entry]:
    """Routes as they are typed, or a table with a column for each end."""
    cells = structured_cells(file)
    if cells:
        has_ends = "state" not in map(str.lower, cells.headings)
    else:
        lines = _first_lines(file)
        has_cells = any(re.search("[,;\t|]", line) for line in lines) or file.hint("delimiter")
        is_table = has_cells or plain_name(file.path).suffix.lower() in (".csv", ".tsv")
        is_typed = any(map(ARROW.search, lines)) or has_lone_heading(file)
        has_ends = bool(is_table and lines and not is_typed and not table_of_states(file, domain))
    if not has_ends:
        return read_states(file, domain)

    def is_cost(text: str) -> object:
        return is_number(text) or NO_COST.fullmatch(text)

    roles = (
        FROM._replace(name="start", fits=domain.has_place),
        TO._replace(name="end", fits=domain.has_place),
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
    if all(domain.has_place(table.headings[end]) for end in ends) and not (
        cells or file.hint("header")
    ):
        raise headings_or_places(table, ends)
    return entries_of(file, table_records(table, "route"), domain)


def read_on_map(file: InputFile, domain: GridDomain) -> Iterator[Entry]:
    are_scenarios = plain_name(file.path).suffix.lower() == ".scen" or (
        not structured_cells(file)
        and any(re.fullmatch(r"(?i)version\s*[0-9.]*\W*", line) for line in _first_lines(file))
    )
    walled = 0
    for entry in (read_scenarios if are_scenarios else read_states)(file, domain):
        if WALL in domain.terrain_at_ends(entry.state):
            walled += 1
            file.facts["walls"] = f"{walled:,} with an end on a wall, and so unsolvable"
        yield entry


def read_scenarios(file: InputFile, domain: GridDomain) -> Iterator[Entry]:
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
        # A cost of 0 between two cells is how a scenario says that it has none.
        is_known = cost > 0 or (cost == 0 and (x, y) == (goal_x, goal_y))
        count += 1
        yield Entry(state, cost if is_known and domain.connectivity == 8 else None)
    file.report(plural(count, "MovingAI scenario"))


def _first_lines(file: InputFile) -> list[str]:
    texts = (line.strip() for _, line in file.lines() if CONTENT.search(line))
    return list(islice((text for text in texts if not text.startswith("# ")), 20))
