"""Hints: the options that settle a doubt about how a file is read, such as its delimiter."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.errors import InputError
from pipeline.files.reading import Hint, Reading
from pipeline.library import values

Hints = Mapping[str, Any]
"""By option, a value or several. Each may be FILE:VALUE, for that file alone."""

_NUMBER = r"-?[0-9]{1,20}(\.[0-9]+)?([eE][+]?[0-9]{1,2})?"


class HintOption(NamedTuple):
    form: str
    """Its values, as the help shows them."""
    help: str
    pattern: str | None = None
    """Its values, where `form` is not itself a pattern for them."""


_FOR_TABLES = {
    "column": HintOption(
        "ROLE=HEADING", "A column's role; also its number from 1, or none.", r"[a-z]+=.+"
    ),
    "header": HintOption("yes|no", "Whether a table's first row is its headings."),
    "delimiter": HintOption("comma|semicolon|tab|bar|space", "What divides a table's cells."),
    "decimal": HintOption("point|comma", "What marks the decimals. The other groups thousands."),
    "comments": HintOption("yes|no", "Whether lines like #2,B,1 are comments."),
    "lines": HintOption("FIRST-[LAST]", "Read only these lines.", r"[0-9]{1,12}-[0-9]{0,12}"),
}
GRAPH_HINTS = _FOR_TABLES | {
    "format": HintOption("edges|matrix|matrix-from-0|matrix-from-1|dimacs", "Of a graph's file."),
    "name-case": HintOption("same|distinct", "Whether ASH and Ash are one place."),
    "no-edge": HintOption("COST|none", "What a matrix has for no edge.", rf"{_NUMBER}|none"),
}
HINTS = GRAPH_HINTS | {
    "walls": HintOption("SIGNS", "The signs of a map's walls. Any other is open.", r".+"),
    "blanks": HintOption("open|walls|padding", "What a map's blank cells are."),
    "capacity": HintOption("N", "Of a knapsack whose file lists only its items.", _NUMBER),
}


def reading_with(hints: Hints | Reading | None) -> Reading:
    if isinstance(hints, Reading):
        return Reading(hints.hints)
    given = (hints or {}).items()
    return Reading([hint(name, each) for name, some in given for each in values.several(some)])


def hint(name: str, given: object) -> Hint:
    option = values.choice(name.replace("_", "-"), HINTS)
    value = ("no", "yes")[given] if isinstance(given, bool) else str(given)
    form, _, pattern = HINTS[option]
    file, _, rest = value.partition(":")
    if rest and os.path.exists(file) and re.fullmatch(pattern or form, rest):  # noqa: PTH110
        return Hint(option, rest, Path(file).name)
    if not re.fullmatch(pattern or form, value):
        raise InputError(f"{value!r} is not of the form {form}")
    return Hint(option, value)
