"""TSPLIB files of tours: lines of `KEYWORD: value`, then sections of numbers."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from pipeline.errors import InputError
from pipeline.files.numbers import is_number, to_count, to_number
from pipeline.files.reading import InputFile, Reading
from pipeline.files.text import Case, Row, lines, located
from pipeline.search.arrays import Array
from pipeline.search.domains.tsp.domain import TspDomain
from pipeline.search.domains.tsp.files.points import read_points
from pipeline.search.domains.tsp.metrics import METRICS
from pipeline.search.domains.tsp.notation import EXPLICIT, Cities, check_size, checked
from pipeline.text import listed, number

# Which cells a layout lists, row by row. A triangle by columns is the other triangle by rows.
_LAYOUTS: dict[str, Callable[[Array, Array], Array]] = {
    "FULL_MATRIX": lambda row, column: np.full(row.shape, True),
    **dict.fromkeys(["UPPER_ROW", "LOWER_COL"], np.less),
    **dict.fromkeys(["LOWER_ROW", "UPPER_COL"], np.greater),
    **dict.fromkeys(["UPPER_DIAG_ROW", "LOWER_DIAG_COL"], np.less_equal),
    **dict.fromkeys(["LOWER_DIAG_ROW", "UPPER_DIAG_COL"], np.greater_equal),
}
_CHOICES = {
    "TYPE": ["TSP", "ATSP"],
    "EDGE_WEIGHT_TYPE": [*METRICS, EXPLICIT],
    "EDGE_WEIGHT_FORMAT": ["FUNCTION", *_LAYOUTS],
    "NODE_COORD_TYPE": ["TWOD_COORDS", "THREED_COORDS", "NO_COORDS"],
    "DISPLAY_DATA_TYPE": ["COORD_DISPLAY", "TWOD_DISPLAY", "NO_DISPLAY"],
}
_REMARKS = ("NAME", "COMMENT")
_SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION")
_TELLTALES = {*_CHOICES, *_SECTIONS, "DIMENSION"}
_KEYWORDS = {*_TELLTALES, *_REMARKS, "EOF"}
_REFUSALS = {
    word: reason
    for words, reason in {
        "CVRP CAPACITY DEMAND_SECTION DEPOT_SECTION": "is for routing vehicles, not for one tour",
        "HCP EDGE_DATA_FORMAT EDGE_DATA_SECTION": "is for graphs with missing edges, not for tours",
        "SOP": "puts some cities before others, which hstar's tours cannot do",
        "FIXED_EDGES FIXED_EDGES_SECTION": "forces edges into the tour, which hstar cannot do",
        "TOUR TOUR_SECTION": "is a solution; give the file of its problem",
        "XRAY1 XRAY2 SPECIAL": "needs code that the file does not hold; give an EXPLICIT matrix",
    }.items()
    for word in words.split()
}


def read_tsplib(path: Path, reading: Reading | None = None) -> tuple[TspDomain, Case]:
    """A file with none of the telltale keywords is a plain list of points."""
    file = InputFile(path, reading)
    rows = [Row(line, re.findall(r'[^\s:;"]+', text.rstrip(", "))) for line, text in lines(path)]
    rows = [row for row in rows if row.cells]
    is_tsplib = any(row.cells[0].upper() in _TELLTALES for row in rows)
    cities = _File(path, rows).cities() if is_tsplib else read_points(file)
    if is_tsplib:
        metric = cities.metric or "EUC_2D"
        file.report(f"{len(cities.rows):,} cities", f"TSPLIB, {metric} distances")
    with located(path):
        return TspDomain(len(cities.rows), rounded=is_tsplib), (cities.text(), None)


class _File:
    def __init__(self, path: Path, rows: list[Row]) -> None:
        self._path = path
        self._values: dict[str, str] = {}
        self._sections: dict[str, list[Row]] = {}
        self._keyword: str | None = None
        for row in rows:
            with located(path, row.line):
                self._read(row)

    def _read(self, row: Row) -> None:
        first, *rest = row.cells
        keyword = first.upper()
        if self._keyword == "EOF":
            raise InputError("the file goes on after EOF; give each tour a file of its own")
        if keyword in _REFUSALS:
            raise InputError(f"{keyword} {_REFUSALS[keyword]}")
        if keyword in _KEYWORDS:
            if keyword in self._values or keyword in self._sections:
                raise InputError(f"{keyword} is given twice")
            self._keyword = keyword
            if keyword in _SECTIONS:
                self._sections[keyword] = [Row(row.line, rest)] if rest else []
            elif keyword not in _REMARKS:
                self._values[keyword] = _value(keyword, " ".join(rest).upper())
        elif is_number(first) and self._keyword in _SECTIONS:
            self._sections[self._keyword].append(row)
        elif is_number(first):
            raise InputError(f"these numbers are not in a {listed(_SECTIONS)}")
        elif self._keyword or any(map(is_number, rest)):  # anything else is a title
            raise InputError(
                f"{first[:40]!r} is not a number or a TSPLIB keyword; begin a remark with COMMENT"
            )

    def cities(self) -> Cities:
        with located(self._path):
            metric = self._required("EDGE_WEIGHT_TYPE")
            check_size(count := int(self._required("DIMENSION")), metric)
            section = "EDGE_WEIGHT_SECTION" if metric == EXPLICIT else "NODE_COORD_SECTION"
            if section not in self._sections:
                raise InputError(f"{section} is missing, which EDGE_WEIGHT_TYPE {metric} needs")
            if metric != EXPLICIT and "EDGE_WEIGHT_SECTION" in self._sections:
                raise InputError(f"both {metric} and EDGE_WEIGHT_SECTION give the distances")
        # Coordinates that give no distances are only for display, but must fit all the same.
        axes = 3 if self._values.get("NODE_COORD_TYPE") == "THREED_COORDS" else 2
        self._points("DISPLAY_DATA_SECTION", count, 2)
        points = self._points(
            "NODE_COORD_SECTION", count, METRICS[metric].axes if metric in METRICS else axes
        )
        weights = self._numbers(self._sections.get("EDGE_WEIGHT_SECTION", []))
        with located(self._path):
            if metric == EXPLICIT:
                return self._matrix(weights, count)
            # In a rounded domain, bare points are EUC_2D.
            return checked(None if metric == "EUC_2D" else metric, points)

    def _required(self, keyword: str) -> str:
        if keyword not in self._values:
            raise InputError(f"the line {keyword} is missing")
        return self._values[keyword]

    def _numbers(self, rows: list[Row]) -> list[float]:
        numbers: list[float] = []
        for line, cells in rows:
            with located(self._path, line):
                numbers += map(to_number, cells)
        return numbers

    def _points(self, section: str, count: int, axes: int) -> Array:
        points: dict[int, list[float]] = {}
        for line, (name, *cells) in self._sections.get(section, []):
            with located(self._path, line):
                if len(cells) != axes:
                    raise InputError(f"expected a city's number and {axes} coordinates")
                if (city := to_count(name)) in points:
                    raise InputError(f"city {city} is given twice")
                if not 1 <= city <= count:
                    raise InputError(f"DIMENSION numbers the cities 1 to {count}, not {city}")
                points[city] = list(map(to_number, cells))
        with located(self._path):
            if section in self._sections and len(points) != count:
                raise InputError(f"DIMENSION is {count}, but {section} has {len(points)} cities")
        return np.array([points[city] for city in sorted(points)])

    def _matrix(self, weights: list[float], count: int) -> Cities:
        if (layout := self._required("EDGE_WEIGHT_FORMAT")) not in _LAYOUTS:
            raise InputError(f"an EXPLICIT matrix is laid out as {listed(list(_LAYOUTS))}")
        is_listed = _LAYOUTS[layout](*np.indices((count, count)))
        if len(weights) != is_listed.sum():
            raise InputError(
                f"EDGE_WEIGHT_SECTION has {len(weights):,} numbers, but {layout} "
                f"with DIMENSION {count} needs {is_listed.sum():,}"
            )
        matrix = np.zeros((count, count))
        matrix[is_listed] = weights
        cities = checked(EXPLICIT, np.where(is_listed, matrix, matrix.T))
        if self._values.get("TYPE") == "TSP" and (unequal := cities.rows != cities.rows.T).any():
            a, b = np.argwhere(unequal)[0]
            raise InputError(
                f"TYPE TSP is symmetric, but city {a + 1} to {b + 1} is {number(matrix[a, b])} "
                f"and the way back is {number(matrix[b, a])}; if that is meant, write TYPE: ATSP"
            )
        return cities


def _value(keyword: str, text: str) -> str:
    if keyword == "DIMENSION":
        return str(to_count(text))
    # Some published files name their author after the type, in brackets.
    value = text.partition(" (")[0]
    if value in _REFUSALS:
        raise InputError(f"{keyword} {value} {_REFUSALS[value]}")
    if keyword in _CHOICES and value not in _CHOICES[keyword]:
        raise InputError(f"{keyword} is {listed(_CHOICES[keyword])}, not {value[:40]!r}")
    return value
