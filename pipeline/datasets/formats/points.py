"""A plain list of points: perhaps their count, perhaps headings, and then a point on each line."""

import re
from pathlib import Path

import numpy as np

from pipeline.datasets.formats.text import Row, fault, is_number, located, to_count, to_number
from pipeline.errors import InputError
from pipeline.search.domains.tsp.notation import Cities, check_size, checked

_NAME = re.compile(r"|id|name|city|node|label|index|number|no")


def read_points(path: Path, lines: list[tuple[int, str]]) -> Cities:
    rows = [Row(line, _cells(text)) for line, text in lines]
    count = rows.pop(0) if len(rows[0].cells) == 1 and is_number(rows[0].cells[0]) else None
    headings = rows.pop(0) if rows and not any(map(is_number, rows[0].cells)) else None
    if count:
        with located(path, count.line):
            if to_count(count.cells[0]) != len(rows):
                raise InputError(f"the count is {count.cells[0]}, but {len(rows)} points follow")
    with located(path):
        check_size(len(rows))
    names = _named(path, headings) if headings else _unnamed(rows)
    points = []
    for line, cells in rows:
        with located(path, line):
            if len(cells) != len(names):
                raise InputError(
                    f"expected {len(names)} cells but found {len(cells)}; give x and y, perhaps "
                    "after the city's number from 1, or head the columns, or give a TSPLIB file"
                )
            points.append([to_number(cells[names.index(axis)]) for axis in "xy"])
    with located(path):
        return checked(None, np.array(points))


def _cells(text: str) -> list[str]:
    delimiter = next((mark for mark in ";\t|," if mark in text.strip()), None)
    return [cell.strip(' "()[]') for cell in text.rstrip(" \t,;").split(delimiter)]


def _named(path: Path, headings: Row) -> list[str]:
    names = [cell.lower() for cell in headings.cells]
    if sorted(name for name in names if not _NAME.fullmatch(name)) != ["x", "y"]:
        raise fault(
            path,
            headings.line,
            "a list of points has the columns x and y, and perhaps id or name; "
            "latitudes or a third axis need a TSPLIB file",
        )
    return names


def _unnamed(rows: list[Row]) -> list[str]:
    is_numbered = all(cells[0] == str(city) for city, (_, cells) in enumerate(rows, 1))
    return ["id", "x", "y"] if is_numbered and len(rows[0].cells) == 3 else ["x", "y"]
