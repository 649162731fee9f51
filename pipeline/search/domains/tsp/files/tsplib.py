"""TSPLIB files of tours: lines of `KEYWORD: value`, then sections of numbers."""

import re
from collections.abc import Callable

import numpy as np

from pipeline.errors import InputError
from pipeline.files.instances import Record
from pipeline.files.numbers import is_number, to_number
from pipeline.files.reading import CONTENT, InputFile, Row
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
_WORD = re.compile(r'[^\s:;"]+')
_REMARKS = ("NAME", "COMMENT")
_SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION")
_TELLTALES = {*_CHOICES, *_SECTIONS, "DIMENSION"}
_KEYWORDS = {*_TELLTALES, *_REMARKS, "EOF"}
_REFUSALS = {
    "CVRP|CAPACITY|DEMAND_SECTION|DEPOT_SECTION": "is for routing vehicles, not for one tour",
    "HCP|EDGE_DATA_(FORMAT|SECTION)": "is for graphs with missing edges, not for tours",
    "SOP": "puts some cities before others, which hstar's tours cannot do",
    "FIXED_EDGES(_SECTION)?": "forces edges into the tour, which hstar cannot do",
    "TOUR(_SECTION)?": "is a solution; give the file of its problem",
    "XRAY[12]|SPECIAL": "needs code that the file does not hold; give an EXPLICIT matrix",
}

Sections = dict[str, list[tuple[int, list[float]]]]
"""Each one's lines of numbers."""


def read_tour(file: InputFile) -> list[Record]:
    """A file with none of the telltale keywords is a plain list of points."""
    lines = file.all_lines() if file.is_plain_text else []
    filled = ((n, line) for n, line in lines if CONTENT.search(line) and line.lstrip()[0] != "#")
    rows = [(n, words) for n, line in filled if (words := _WORD.findall(line.rstrip(", ")))]
    is_tsplib = any(words[0].upper() in _TELLTALES for _, words in rows)
    with file.at():
        cities = _cities(file, *_parts(file, rows)) if is_tsplib else read_points(file)
        puzzle = TspDomain(len(cities.rows), rounded=is_tsplib).puzzle
        return [Record(file, None, cities.text(), None, file.name, puzzle)]


def _parts(file: InputFile, rows: list[Row]) -> tuple[dict[str, str], Sections]:
    """The keywords' values, and the sections."""
    values, sections, keyword = dict[str, str](), Sections(), ""
    for line, (first, *rest) in rows:
        with file.at(line):
            if keyword == "EOF":
                raise InputError("the file goes on after EOF; give each tour a file of its own")
            if is_number(first):
                if keyword not in sections:
                    raise InputError(f"these numbers are not in a {listed(_SECTIONS)}")
                sections[keyword].append((line, [*map(to_number, [first, *rest])]))
            elif _supported(first.upper()) in _KEYWORDS:
                if (keyword := first.upper()) in values or keyword in sections:
                    raise InputError(f"{keyword} is given twice")
                if keyword in _SECTIONS:
                    sections[keyword] = [(line, [*map(to_number, rest)])] if rest else []
                elif keyword not in _REMARKS:
                    values[keyword] = _value(keyword, " ".join(rest).upper())
            elif keyword or any(map(is_number, rest)):  # anything else is a title
                advice = "begin a remark with COMMENT"
                raise InputError(f"{first[:40]!r} is not a number or a TSPLIB keyword; {advice}")
    return values, sections


def _cities(file: InputFile, values: dict[str, str], sections: Sections) -> Cities:
    metric = values.get("EDGE_WEIGHT_TYPE", "")
    needed = ["EDGE_WEIGHT_FORMAT", "EDGE_WEIGHT_SECTION"] if metric == EXPLICIT else _SECTIONS[:1]
    for keyword in ("EDGE_WEIGHT_TYPE", "DIMENSION", *needed):
        if keyword not in values and keyword not in sections:
            raise InputError(f"the line {keyword} is missing")
    check_size(count := int(values["DIMENSION"]), metric)
    if metric != EXPLICIT and "EDGE_WEIGHT_SECTION" in sections:
        raise InputError(f"both {metric} and EDGE_WEIGHT_SECTION give the distances")
    file.report(f"{count:,} cities", f"TSPLIB, {metric} distances")
    # Coordinates that give no distances are only for display, but must fit all the same.
    axes = 3 if values.get("NODE_COORD_TYPE") == "THREED_COORDS" else 2
    axes = METRICS[metric].axes if metric in METRICS else axes
    _points(file, sections, "DISPLAY_DATA_SECTION", count, 2)
    points = _points(file, sections, "NODE_COORD_SECTION", count, axes)
    if metric == EXPLICIT:
        return _matrix(
            values, [w for _, row in sections["EDGE_WEIGHT_SECTION"] for w in row], count
        )
    # In a rounded domain, bare points are EUC_2D.
    return checked(None if metric == "EUC_2D" else metric, points)


def _points(file: InputFile, sections: Sections, section: str, count: int, axes: int) -> Array:
    points: dict[float, list[float]] = {}
    for line, (city, *point) in sections.get(section, []):
        if len(point) != axes:
            raise file.fault(line, f"expected a city's number and {axes} coordinates")
        if city in points:
            raise file.fault(line, f"city {city:g} is given twice")
        if not (1 <= city <= count and city.is_integer()):
            raise file.fault(line, f"DIMENSION numbers the cities 1 to {count}, not {city:g}")
        points[city] = point
    if section in sections and len(points) != count:
        raise InputError(f"DIMENSION is {count}, but {section} has {len(points)} cities")
    return np.array([points[city] for city in sorted(points)])


def _matrix(values: dict[str, str], weights: list[float], count: int) -> Cities:
    if (layout := values["EDGE_WEIGHT_FORMAT"]) not in _LAYOUTS:
        raise InputError(f"an EXPLICIT matrix is laid out as {listed(list(_LAYOUTS))}")
    is_listed = _LAYOUTS[layout](*np.indices((count, count)))
    if len(weights) != is_listed.sum():
        needs = f"{layout} with DIMENSION {count} needs {is_listed.sum():,}"
        raise InputError(f"EDGE_WEIGHT_SECTION has {len(weights):,} numbers, but {needs}")
    matrix = np.zeros((count, count))
    matrix[is_listed] = weights
    cities = checked(EXPLICIT, np.where(is_listed, matrix, matrix.T))
    if values.get("TYPE") == "TSP" and (unequal := cities.rows != cities.rows.T).any():
        a, b = np.argwhere(unequal)[0]
        raise InputError(
            f"TYPE TSP is symmetric, but city {a + 1} to {b + 1} is {number(matrix[a, b])} "
            f"and the way back is {number(matrix[b, a])}; if that is meant, write TYPE: ATSP"
        )
    return cities


def _supported(word: str, keyword: str = "") -> str:
    for pattern, reason in _REFUSALS.items():
        if re.fullmatch(pattern, word):
            raise InputError(f"{keyword} {word} {reason}".lstrip())
    return word


def _value(keyword: str, text: str) -> str:
    if keyword == "DIMENSION" and not re.fullmatch("[0-9]{1,9}", text):
        raise InputError(f"{text[:40]!r} is not a whole number")
    # Some published files name their author after the type, in brackets.
    value = _supported(text.partition(" (")[0], keyword)
    if keyword in _CHOICES and value not in _CHOICES[keyword]:
        raise InputError(f"{keyword} is {listed(_CHOICES[keyword])}, not {value[:40]!r}")
    return value
