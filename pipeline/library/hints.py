"""The options that settle how a file is read."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.files.reading import Hint, Reading
from pipeline.library import values

Hints = Mapping[str, Any]
"""By option, a value or several. Each may be FILE:VALUE, for that file alone."""

_NUMBER = r"-?[0-9]{1,20}(\.[0-9]+)?([eE][+]?[0-9]{1,2})?"

# Each option's values as the help shows them, as a pattern if that differs, and its help.
OF_TABLES = {
    "column": ("ROLE=HEADING", r"[a-z]+=.+", "A column's role; also its number from 1, or none."),
    "header": ("yes|no", None, "Whether a table's first row is its headings."),
    "delimiter": ("comma|semicolon|tab|bar|space", None, "What divides a table's cells."),
    "decimal": ("point|comma", None, "What marks the decimals. The other groups thousands."),
    "comments": ("yes|no", None, "Whether lines like #2,B,1 are comments."),
    "lines": ("FIRST-[LAST]", r"[0-9]{1,12}-[0-9]{0,12}", "Read only these lines."),
}
OF_PROBLEMS = OF_TABLES | {
    "format": ("edges|matrix|matrix-from-0|matrix-from-1|dimacs", None, "Of a graph's file."),
    "name-case": ("same|distinct", None, "Whether ASH and Ash are one place."),
    "no-edge": ("COST|none", rf"{_NUMBER}|none", "What a matrix has where there is no edge."),
    "walls": ("SIGNS", r".+", "The signs of a map's walls. Any other is open."),
    "blanks": ("open|walls|padding", None, "What a map's blank cells are."),
    "capacity": ("N", _NUMBER, "Of a knapsack whose file lists only its items."),
}


def reading_with(hints: Hints | Reading | None) -> Reading:
    if isinstance(hints, Reading):
        return Reading(hints.hints)
    given = (hints or {}).items()
    return Reading([hint(name, each) for name, some in given for each in values.several(some)])


def hint(name: str, given: object) -> Hint:
    option = values.choice(name.replace("_", "-"), OF_PROBLEMS)
    value = ("no", "yes")[given] if isinstance(given, bool) else str(given)
    shown, pattern, _ = OF_PROBLEMS[option]
    file, _, rest = value.partition(":")
    if rest and os.path.exists(file) and re.fullmatch(pattern or shown, rest):  # noqa: PTH110
        return Hint(option, rest, Path(file).name)
    if not re.fullmatch(pattern or shown, value):
        raise InputError(f"{value!r} is not of the form {shown}")
    return Hint(option, value)
