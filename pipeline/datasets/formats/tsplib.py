"""TSPLIB files whose distances are `EUC_2D`: straight lines, rounded to whole numbers."""

import re
from pathlib import Path

from pipeline.datasets.formats.text import (
    Case,
    fault,
    is_number,
    lines,
    located,
    to_count,
    to_number,
)
from pipeline.errors import InputError
from pipeline.search.domains.tsp.world import MOST_CITIES, TspWorld, to_state

_SUPPORTED = {"TYPE": "TSP", "EDGE_WEIGHT_TYPE": "EUC_2D"}


def read_tsplib(path: Path) -> tuple[TspWorld, Case]:
    header: dict[str, str] = {}
    points: dict[int, list[float]] = {}
    for number, line in lines(path):
        key, *cells = re.findall(r"[^\s:;]+", line) or [""]
        key = key.upper()
        with located(path, number):
            if key == "EOF":
                break
            if "NODE_COORD_SECTION" in header and is_number(key):
                _add_city(points, key, cells)
            elif points or (key.endswith("_SECTION") and key != "NODE_COORD_SECTION"):
                raise InputError(f"{key[:40]} is not supported; expected only cities")
            else:
                header[key] = value = "".join(cells).upper()
                if _SUPPORTED.get(key, value) != value:
                    raise InputError(f"{key} {value[:40]} is not supported, only {_SUPPORTED[key]}")

    with located(path):
        for key in ("EDGE_WEIGHT_TYPE", "DIMENSION", "NODE_COORD_SECTION"):
            if key not in header:
                raise InputError(f"the line {key} is missing")
        world = TspWorld(count := to_count(header["DIMENSION"]), rounded=True)
    if sorted(points) != list(range(1, count + 1)):
        raise fault(path, None, f"expected cities numbered 1 to {count}, but found {len(points)}")
    with located(path):
        return world, (world.parse_state(to_state(points[city] for city in sorted(points))), None)


def _add_city(points: dict[int, list[float]], name: str, cells: list[str]) -> None:
    if len(cells) != 2:
        raise InputError("expected a city's number, x and y")
    if to_count(name) in points:
        raise InputError(f"city {name} is given twice")
    if len(points) == MOST_CITIES:
        raise InputError(f"a tour has at most {MOST_CITIES} cities")
    points[to_count(name)] = [to_number(cell) for cell in cells]
