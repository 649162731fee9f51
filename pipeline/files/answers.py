"""The solutions that a table brings with its instances. They are kept as typed, right or wrong."""

import re
from typing import Any

from pipeline.files.columns import Need, Role, asked, assign, doubt, headed
from pipeline.files.numbers import MISSING, is_number
from pipeline.files.table import InputTable, text_of
from pipeline.text import visible

NO_SOLUTION = re.compile(
    r"(unsolve?able|not solve?able|unreachable|impossible|inf(inity)?"
    r"|no[ _](solution|path|route)( exists)?)[.!]*",
    re.IGNORECASE,
)
"""Words that claim the instance is unsolvable. That is an answer, and may be wrong."""
NO_ANSWER = re.compile(
    r"(timed?[ _-]?out|(time |memory |node )?limit|out of (time|memory)|cut-?off|oom|tle|dnf"
    r"|fail(ed|ure)?|\w*error|crash(ed)?|gave up|unsolved|not (solved|found)|no \w+ found"
    r"|no answer|unknown|skipped|todo|none|false)(\W.*)?|\?+|-1",
    re.IGNORECASE,
)
"""Words that say a solver gave up, which claims nothing about the instance."""
WITH_UNIT = re.compile(r"([0-9]+)\s*(move|step|turn|flip)s?\.?", re.IGNORECASE)

_SURE_HEADINGS = r"""
    (?!optimal_|has|is|found|(\w*_)?(of|to|in|per|no?|num|len|length|cost|time)_)\w*(?<!re)solution
    solution_(moves|path)
    move_(sequence|list) optimal_(solution|path|route|plan|tour) shortest_(path|route)
"""
SOLUTION = Role("solution", _SURE_HEADINGS.split(), need=Need.OPTIONAL)
_CONVENTION = Role("convention", ["move_convention"], need=Need.OPTIONAL)
_VAGUE_HEADINGS = r"""
    moves path route plan tour actions steps answer (my|student)_?(moves|path|route|plan|answer)
    (?!\w*(status|time|note|comment|type|method))\w*(?<!re)solution\w*
"""
"""A column with one of these may hold solutions, but also counts or the names of files."""
_NO_MOVES = re.compile(rf".*\.[a-z]\w{{1,6}}|(?i:true|yes|no|{WITH_UNIT.pattern})")


def find_solutions(table: InputTable) -> None:
    """Give the table's column of solutions its role, even if it was taken for one of costs."""
    file, columns = table.file, table.columns
    columns.pop(SOLUTION.name, None)
    with file.at():
        found = assign(file, table.headings, table.sample, [SOLUTION, _CONVENTION])
        if SOLUTION.name not in found:
            if asked(file, SOLUTION) or not (fitting := _likely_columns(table)):
                return
            if len(fitting) > 1:
                raise doubt([SOLUTION], table.headings, fitting)
            found[SOLUTION.name] = fitting
    if columns.get("expected") == found[SOLUTION.name]:
        del columns["expected"]
    columns |= found


def solution_of(cell: Any) -> str | None:
    is_list = isinstance(cell, list | tuple)
    text = (" -> ".join(map(text_of, cell)) or "[]") if is_list else text_of(cell)
    return None if MISSING.fullmatch(text := " ".join(text.split())) else visible(text)


def _likely_columns(table: InputTable) -> list[int]:
    taken = {n for role, each in table.columns.items() if role != "expected" for n in each}
    for heading in _VAGUE_HEADINGS.split():
        columns = headed(table.file, table.headings, [Role("", [heading])]).get("", [])
        if fitting := [n for n in columns if n not in taken and _has_moves(table, n)]:
            return fitting
    return []


def _has_moves(table: InputTable, column: int) -> bool:
    cells = (row[column].partition("#")[0].strip() for row in table.sample)
    filled = [
        c for c in cells if not any(p.fullmatch(c) for p in (MISSING, NO_SOLUTION, NO_ANSWER))
    ]
    others = [cell for cell in filled if is_number(cell) or _NO_MOVES.fullmatch(cell)]
    return len(others) < len(filled) / 2
