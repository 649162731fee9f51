"""A table of results, before it is given a format."""

import math
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from pipeline.text import visible

WIDEST_CELL = 60
"""States and paths are cut to this many characters."""


class ReportTable(NamedTuple):
    key: str
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str = ""
    longer_headers: Mapping[str, str] = MappingProxyType({})
    """What people read in place of some `headers`, which are the keys of CSV and JSON."""

    def typeset(self) -> "Typeset":
        """Without the columns that are empty."""
        columns = {
            header: cells
            for header, cells in zip(self.headers, zip(*self.rows, strict=True), strict=True)
            if any(cell is not None for cell in cells)
        }
        return Typeset(
            [self.longer_headers.get(header, header) for header in columns],
            [is_numeric(cells) for cells in columns.values()],
            list(zip(*map(column_texts, columns.values()), strict=True)),
        )


class Typeset(NamedTuple):
    headers: Sequence[str]
    flush_right: Sequence[bool]
    rows: Sequence[Sequence[str]]


def is_numeric(cells: Sequence[Any]) -> bool:
    return any(isinstance(cell, int | float) for cell in cells)


def column_texts(cells: Sequence[Any], *, grouped: bool = True) -> list[str]:
    """If `grouped`, thousands are set apart, and all fractions have their points in line."""
    sizes = [abs(cell) for cell in cells if isinstance(cell, float) and cell] or [1.0]
    if max(sizes) < 1:
        decimals = min(2 - math.floor(math.log10(max(sizes))) + (min(sizes) < max(sizes) / 10), 12)
    elif min(sizes) >= 10 and max(sizes) >= 1000:
        decimals = 0
    else:
        decimals = 2 if max(sizes) >= 10 else 3

    def text(cell: Any) -> str:
        if grouped and isinstance(cell, int):
            return f"{cell:,}"
        if grouped and isinstance(cell, float):
            # Only zero may look like zero.
            return f"{cell:.1g}" if 0 < abs(cell) < 10**-decimals else f"{cell:z,.{decimals}f}"
        return "" if cell is None else visible(str(cell))

    return list(map(text, cells))


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def percent(part: float, whole: float) -> float | None:
    return ratio(100 * part, whole)
