"""Which line of a text file, if any, holds a table's headings."""

import re
from collections.abc import Sequence

from pipeline.datasets.formats.columns import Columns, Need, Role, asked, could_be_row, headed
from pipeline.datasets.formats.dialects import Dialect
from pipeline.datasets.formats.numbers import MISSING, is_number
from pipeline.datasets.formats.reading import InputFile
from pipeline.datasets.formats.table import MOST_COLUMNS
from pipeline.datasets.formats.text import Line, Row, located

REMARK = re.compile(r'\s*"?([#%]+(\s|$)|%%)')
"""Surely a comment, where `#2` may be a name."""


def known_headings(
    file: InputFile, lines: Sequence[Line], dialects: Sequence[Dialect], roles: Sequence[Role]
) -> tuple[Row, Dialect] | None:
    """The first line that names the roles and has a row under it, or else the last that names them.

    It may be a comment, as NumPy and SNAP write headings.
    """
    found = None
    for index, (number, line) in enumerate(lines):
        below = next((text for _, text in lines[index + 1 :] if not REMARK.match(text)), "")
        is_remark = bool(REMARK.match(line))
        for dialect in dialects:
            headings = dialect.split(line.lstrip("#% ") if is_remark else line)
            with located(file.path, number):
                columns = _named_by(file, headings, roles, wholly=is_remark)
            if not columns:
                continue
            # Start,Goal is a row if it comes below A,Start.
            above = (dialect.split(text) for _, text in lines[:index] if not REMARK.match(text))
            if any({*headings} & {*row} and could_be_row(row, columns, roles) for row in above):
                continue
            # Words in a comment, or with only spaces between them, may well be a sentence.
            row, is_prose = dialect.split(below), is_remark or dialect.delimiter == " "
            if dialect.delimiter == " " and len(columns) > 1:
                row = with_board_joined(row, len(headings), columns)
            mentions_in_passing = len(columns) == 1 and [0] not in columns.values()
            if is_prose and (len(row) != len(headings) or mentions_in_passing):
                continue
            if len(row) > 1 and could_be_row(row, columns, roles):
                return Row(number, headings), dialect
            if not is_prose or (not is_remark and len(columns) == len(headings)):
                found = Row(number, headings), dialect
    return found


def has_unknown_headings(rows: Sequence[Row], columns: Columns, roles: Sequence[Role]) -> bool:
    """Whether the first row has words above numbers, such that it could not be data."""
    first, *others = (cells for _, cells in rows)
    if could_be_row(first, columns, roles):
        return False
    if any(cell[:1].isdigit() or MISSING.fullmatch(cell) for cell in first[1:]):
        return False
    alike = (row for row in others if len(row) == len(first) and any(map(is_number, row)))
    return any(could_be_row(row, columns, roles) for row in alike)


def with_board_joined(cells: list[str], width: int, columns: Columns) -> list[str]:
    """Where spaces divide both the cells and a board's tiles, the board spills over its column."""
    if len(columns.get("state", [])) != 1 or len(cells) <= width:
        return cells
    first = columns["state"][0]
    tiles = cells[first : first + 1 + len(cells) - width]
    if set(tiles) != set(map(str, range(len(tiles)))):
        return cells
    return [*cells[:first], " ".join(tiles), *cells[first + len(tiles) :]]


def _named_by(file: InputFile, headings: list[str], roles: Sequence[Role], wholly: bool) -> Columns:
    """Nothing, unless the headings name every required role, the state, or two roles."""
    if not 2 <= len(headings) <= MOST_COLUMNS or headings[0].endswith(":"):
        return {}
    columns = headed(file, headings, roles)
    # Numbers head only the cells of a board.
    cells = columns["state"] if len(columns.get("state", [])) > 1 else []
    if any(is_number(heading) for n, heading in enumerate(headings) if n not in cells):
        return {}
    by_number = {role.name for role in roles if (asked(file, role) or "")[:1].isdigit()}
    named = {role for role, found in columns.items() if found} - by_number
    required = {role.name for role in roles if role.need is Need.REQUIRED}
    is_partly_named = "state" in named or min(len(named), len(required)) > 1
    return columns if named >= required or (is_partly_named and not wholly) else {}
