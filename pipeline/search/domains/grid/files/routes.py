"""Routes on a map: as they are typed, or MovingAI scenarios."""

import re
from collections.abc import Iterator, Sequence

from pipeline.errors import InputError
from pipeline.files.instances import Record, read_states
from pipeline.files.new_instance import NewInstance
from pipeline.files.numbers import to_number
from pipeline.files.reading import InputFile
from pipeline.search.domains.grid.domain import WALL, WATER, GridDomain
from pipeline.text import plural

_VERSION = re.compile(r"(?i)\s*version\s*[0-9.]*\W*")
_SCENARIO = r"\s*+[^\s#][^\s;]*+[\s;].+?" + r"[\s;]++([0-9]{1,9})" * 6 + r"[\s;]++([^\s;]++)[\s;]*"
_EXPECTED = "bucket, map, width, height, x, y, x, y and cost"


def read_routes(
    domain: GridDomain, files: Sequence[InputFile]
) -> tuple[GridDomain, Iterator[NewInstance]]:
    """To routes on land, water is a wall, and a dataset of them is stored with it as one."""

    def routes() -> Iterator[NewInstance]:
        return (route for file in files for route in _read(file, domain))

    has_water = any(WATER in row for row in domain.rows)
    if not (has_water and any(WATER in domain.terrain_at_ends(each.state) for each in routes())):
        domain = domain.land()
    return domain, routes()


def _read(file: InputFile, domain: GridDomain) -> Iterator[NewInstance]:
    def read_own(file: InputFile) -> Iterator[Record] | None:
        has_version = file.is_plain_text and any(map(_VERSION.fullmatch, file.sample.values()))
        return _scenarios(file, domain) if has_version or file.suffix == ".scen" else None

    walled = 0
    file.passed_over.clear()
    for route in read_states([file], domain, read_own):
        if WALL in domain.terrain_at_ends(route.state):
            walled += 1
            file.facts["walls"] = f"{walled:,} with an end on a wall, and so unsolvable"
        yield route


def _scenarios(file: InputFile, domain: GridDomain) -> Iterator[Record]:
    """Their costs are for diagonal moves, so a 4-connected domain is given none."""
    count = 0
    for number, match in file.matches(_SCENARIO, r"(?i)[\s;]*(#|version)", _EXPECTED):
        width, height, x, y, goal_x, goal_y = map(int, match.groups()[:-1])
        with file.at(number):
            if (height, width) != domain.shape:
                raise InputError(f"this is for a map of {height}x{width}, not {domain.puzzle}")
            cost = to_number(match[7])
        # Unless the route stays on one open cell, a cost of 0 says that there is none.
        is_known = cost > 0 or ((x, y) == (goal_x, goal_y) and domain.terrain_at(y, x) != WALL)
        count, expected = count + 1, cost if is_known and domain.connectivity == 8 else None
        yield Record(file, number, f"{y},{x} -> {goal_y},{goal_x}", expected)
    file.report(plural(count, "MovingAI scenario"))
