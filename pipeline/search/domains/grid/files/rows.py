"""A map's rows, with one character for each cell, from whichever notation its file uses."""

import re

from pipeline.files.reading import InputFile, Line, Row
from pipeline.search.domains.grid.domain import LONGEST_SIDE

BLANK = " "
_PADDING = ",;\t "
_DECIMAL = re.compile(r"(?<![0-9.])([01])(?:[.]0+)?(?:[eE][+]0+)?(?![0-9.])")
"""How NumPy and spreadsheets write 0 and 1."""
_LIST = re.compile(r"\[([^\[\]]*)\]")
_STRING = re.compile(r"""["']([^"']*)["']""")
_AROUND_LISTS = re.compile(r'\W*+(\w+"?\s*[=:])?\W*+((np\.|numpy\.)?array)?\W*+')


def rows_of(file: InputFile, lines: list[Line]) -> list[Line]:
    if any("[" in line for _, line in lines):
        return _listed(file, lines)
    lines = [(number, _DECIMAL.sub(r"\1", line).replace('"', "")) for number, line in lines]
    filled = [(number, line) for number, line in lines if line.strip(_PADDING)]
    # The first line may only give the size.
    body = [line for _, line in filled[1:] or filled]
    for mark in "\t;,|":
        if all(mark in line for line in body) and any(mark in line.strip() for line in body):
            table = [
                (n, [cell.strip() or BLANK for cell in line.split(mark)]) for n, line in filled
            ]
            return _without_size([(number, "".join(row)) for number, row in _without_labels(table)])
    if _spaces_are_cells(body):
        return _drawn(file, lines, range(filled[0][0], filled[-1][0]))
    return _without_size([(number, "".join(line.split())) for number, line in filled])


def _spaces_are_cells(lines: list[str]) -> bool:
    """Spaces are cells, unless open cells have a sign of their own and the spaces fall evenly."""
    signs = set("".join(lines))
    if not lines or signs & {"0", "1"}:
        return False
    spacings = {re.sub(r"\S", "x", line.strip()) for line in lines}
    is_even = len(spacings) == 1 or not any(BLANK in spacing for spacing in spacings)
    return "." not in signs or not is_even


def _drawn(file: InputFile, lines: list[Line], inside: range) -> list[Line]:
    """Editors drop the spaces at the end of a line, so short rows are filled up."""
    rows = [(n, line.strip(",;")) for n, line in lines if line.strip(",;") or n in inside]
    width = max(len(line) for _, line in rows)
    if max(width, len(rows)) > 2 * LONGEST_SIDE:
        raise file.fault(None, f"a map has at most {LONGEST_SIDE} cells on a side")
    return [(number, line.ljust(width)) for number, line in rows]


def _listed(file: InputFile, lines: list[Line]) -> list[Line]:
    """As JSON, Python and NumPy write them: a list for each row, or one list of strings."""
    text = "\n".join(line for _, line in lines)
    if not _AROUND_LISTS.fullmatch(_LIST.sub("", text)):
        raise file.fault(None, "expected only a list of rows, such as [[0, 1], [0, 0]]")
    rows, index, position = list[Line](), 0, 0
    for found in _LIST.finditer(text):
        index, position = index + text.count("\n", position, found.start()), found.start()
        strings = _STRING.findall(found[1])
        if all(len(string) == 1 for string in strings):
            numbers = re.sub(r"[\s,;]|(?<=[01])\.", "", _DECIMAL.sub(r"\1", found[1]))
            strings = ["".join(strings) or numbers]
        rows += [(lines[index][0], string) for string in strings]
    return rows


def _without_labels(rows: list[Row]) -> list[Row]:
    """Without the numbers that pandas writes along the top and down the side."""
    top, side = rows[0][1], [cells[0] for _, cells in rows]
    is_labelled = all(each == [BLANK, *map(str, range(len(each) - 1))] for each in (top, side))
    return [(n, cells[1:]) for n, cells in rows[1:]] if is_labelled and "2" in top + side else rows


def _without_size(rows: list[Line]) -> list[Line]:
    """Without a first line such as `5 7`, which gives the height and the width."""
    if len(rows) < 2 or (len(rows[0][1]) == len(rows[1][1]) and set(rows[0][1]) <= {"0", "1"}):
        return rows
    height, width = len(rows) - 1, len(rows[1][1])
    sizes = f"{height}{width}", f"{width}{height}", f"{height}" * (height == width)
    return rows[1:] if rows[0][1] in sizes else rows
