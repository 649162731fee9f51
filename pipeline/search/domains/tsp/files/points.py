"""A plain table of points, perhaps under a line that counts them."""

from itertools import islice

import numpy as np

from pipeline.errors import InputError
from pipeline.files.columns import Role
from pipeline.files.numbers import is_number
from pipeline.files.reading import InputFile
from pipeline.files.sheets import Sheet
from pipeline.files.table import InputTable, numbered, structured_cells
from pipeline.search.domains.tsp.notation import Cities, checked

_ROLES = Role("x", ["x(_coord.*)?"], is_number), Role("y", ["y(_coord.*)?"], is_number)


def read_points(file: InputFile) -> Cities:
    cells = structured_cells(file, _ROLES) or Sheet(file, _ROLES).cells()
    if {"z", "lat", "latitude"} & set(map(str.lower, cells.headings)) and not file.hint("column"):
        raise InputError("latitudes or a third axis need a TSPLIB file")
    side = [row[0] for _, row in islice(cells.rows(()), 3)]
    if any(side) and side == cells.headings[1:4]:
        raise InputError("a matrix of distances needs a TSPLIB file")
    table = InputTable(file, _ROLES, numbered(cells, ["id", "x", "y"], starts=[1]))
    points = [[table.number(line, row[axis], axis) for axis in "xy"] for line, row in table.rows()]
    if file.passed_over["count line"]:
        line, first = next(iter(file.sample.items()))
        if (count := first.strip(",; \t\n")).isdecimal() and count != str(len(points)):
            raise file.fault(line, f"the count is {count[:20]}, but {len(points)} points follow")
    elif file.is_plain_text and "".join(file.sample.values()).startswith("0,1\n"):
        table.doubt_first_row("number the columns, as pandas does")
    table.report(f"{len(points):,} cities")
    return checked(None, np.array(points))
