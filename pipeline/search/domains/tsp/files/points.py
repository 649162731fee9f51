"""A plain table of points, perhaps under a line that counts them."""

import numpy as np

from pipeline.files.columns import Role
from pipeline.files.numbers import is_number
from pipeline.files.reading import InputFile
from pipeline.files.sheets import Sheet
from pipeline.files.table import InputTable, numbered
from pipeline.files.text import located
from pipeline.search.domains.tsp.notation import Cities, check_size, checked

_ROLES = Role("x", ["x(_coord.*)?"], is_number), Role("y", ["y(_coord.*)?"], is_number)


def read_points(file: InputFile) -> Cities:
    sheet = Sheet(file, _ROLES)
    cells = numbered(sheet.cells(), ["id", "x", "y"], starts=[1])
    if {"z", "lat", "latitude"} & set(map(str.lower, cells.headings)) and not file.hint("column"):
        raise file.fault(None, "latitudes or a third axis need a TSPLIB file")
    table = InputTable(file, cells, _ROLES)
    points = [[table.number(line, row[axis], axis) for axis in "xy"] for line, row in table.rows()]
    line, first = sheet.head[0]
    if (count := first.strip(",; \t\n")).isdecimal() and count != str(len(points)):
        raise file.fault(line, f"the count is {count[:20]}, but {len(points)} points follow")
    with located(file.path):
        check_size(len(points))
        table.report(f"{len(points):,} cities")
        return checked(None, np.array(points))
