"""The solutions that a table brings with its instances. They are kept as typed, right or wrong."""

import re
from typing import Any

from pipeline.files.columns import Need, Role, asked, assign, headed
from pipeline.files.numbers import MISSING, is_number
from pipeline.files.table import InputTable, text_of
from pipeline.text import visible

NO_SOLUTION = re.compile(
    r"unsolvable|unreachable|impossible|no (solution|path|route)|inf(inity)?", re.IGNORECASE
)
"""An answer too, which is wrong if there is one."""

_SURE_HEADINGS = """
    solution solution_(moves|path) move_(sequence|list) optimal_(solution|path|route|plan|tour)
    shortest_(path|route)
"""
SOLUTION = Role("solution", _SURE_HEADINGS.split(), need=Need.OPTIONAL)
_CONVENTION = Role("convention", ["move_convention"], need=Need.OPTIONAL)
_VAGUE_HEADINGS = "moves", "path", "route", "plan", "tour", "actions", "steps", "answer"
"""Such a column may as well hold counts, or the names of files."""
_FILE_NAME = re.compile(r".*\.[a-z]\w{1,6}")


def find_solutions(table: InputTable) -> None:
    """Give the table's column of solutions its role, even if it was taken for one of costs."""
    file, columns = table.file, table.columns
    columns.pop(SOLUTION.name, None)
    with file.at():
        found = assign(file, table.headings, table.sample, [SOLUTION, _CONVENTION])
    if SOLUTION.name not in found:
        taken = [each for role, each in columns.items() if role != "expected"]
        vague = (headed(file, table.headings, [Role("", [h])]).get("") for h in _VAGUE_HEADINGS)
        fitting = [each for each in vague if each and each not in taken and _has_moves(table, each)]
        if asked(file, SOLUTION) or not fitting:
            return
        found[SOLUTION.name] = fitting[0]
    if columns.get("expected") == found[SOLUTION.name]:
        del columns["expected"]
    columns |= found


def solution_of(cell: Any) -> str | None:
    is_list = isinstance(cell, list | tuple)
    text = " ".join((" -> ".join(map(text_of, cell)) if is_list else text_of(cell)).split())
    return None if MISSING.fullmatch(text) else visible(text)


def _has_moves(table: InputTable, columns: list[int]) -> bool:
    cells = (row[columns[0]].partition("#")[0].strip() for row in table.sample)
    filled = [c for c in cells if not (MISSING.fullmatch(c) or NO_SOLUTION.fullmatch(c))]
    others = [cell for cell in filled if is_number(cell) or _FILE_NAME.fullmatch(cell)]
    return len(columns) == 1 and len(others) < len(filled) / 2
