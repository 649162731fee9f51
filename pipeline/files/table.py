"""The one table that every reader sees, whether its file is text, JSON, NumPy or Parquet."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from pipeline.errors import InputError
from pipeline.files.columns import Role, assign, label
from pipeline.files.numbers import Decimals
from pipeline.files.reading import InputFile
from pipeline.files.text import fault, located
from pipeline.search.arrays import Array

SAMPLE_ROWS = 100
MOST_COLUMNS = 10_000
_BATCH_ROWS = 250
"""So few that a batch is freed before the garbage collector looks at it."""

Rows = Iterator[tuple[int, Sequence[Any]]]


class Cells(NamedTuple):
    """What a format offers, before any column has a role."""

    headings: list[str]
    """One for each column, and empty where it has none."""
    rows: Callable[[Sequence[int]], Rows]
    """A new stream of numbered rows, where only the columns that are asked for need be filled.

    Asked for none, it gives a sample of all.
    """
    unit: str = "line"
    """What the numbers count."""
    semicolons: bool = False


class Batch(NamedTuple):
    lines: Sequence[int]
    values: dict[str, Sequence[Any]]
    """By role, for the roles that have a column."""


class InputTable:
    def __init__(self, file: InputFile, cells: Cells, roles: Sequence[Role]) -> None:
        self.file, self.headings, self.unit, self._cells = file, cells.headings, cells.unit, cells
        if len(cells.headings) > MOST_COLUMNS:
            raise file.fault(None, f"a table has at most {MOST_COLUMNS:,} columns")
        first = islice(cells.rows(()), SAMPLE_ROWS)
        sample = {line: texts_of(row) for line, row in first}
        self.sample, self.first_line = list(sample.values()), min(sample, default=0)
        with located(file.path):
            self.columns = assign(file, cells.headings, self.sample, roles)
        texts = (cell for row in self.sample for cell in row)
        self.decimals = Decimals(file.hint("decimal"), texts, cells.semicolons)

    def batches(self) -> Iterator[Batch]:
        """A role with several columns has a list for each row."""
        rows = self._cells.rows([column for each in self.columns.values() for column in each])
        while batch := list(islice(rows, _BATCH_ROWS)):
            lines, cells = zip(*batch, strict=True)
            values: dict[str, Sequence[Any]] = {}
            for role, columns in self.columns.items():
                picked = map(itemgetter(*columns), cells)
                values[role] = list(map(list, picked) if columns[1:] else picked)
            yield Batch(lines, values)

    def rows(self) -> Iterator[tuple[int, dict[str, Any]]]:
        for lines, values in self.batches():
            for line, *row in zip(lines, *values.values(), strict=True):
                yield line, dict(zip(values, row, strict=True))

    def numbers(self, batch: Batch, role: str) -> Array:
        texts = texts_of(batch.values[role])
        if (plain := self.decimals.read_plain(texts)) is not None:
            return plain
        numbers = (self.number(*each, role) for each in zip(batch.lines, texts, strict=True))
        return np.fromiter(numbers, np.float64)

    def number(self, line: int | None, text: str, role: str) -> float:
        if not text:
            raise self.fault(line, f"the {role} is missing")
        try:
            return self.decimals.read(text)
        except InputError as error:
            raise self.fault(line, f"{role}: {error}") from None

    def fault(self, line: int | None, reason: object) -> InputError:
        if line and line == self.first_line and not any(self.headings):
            reason = f"{reason}; if this line is no row, give --lines {line + 1}-"
        return fault(self.file.path, line, reason, self.unit)

    def report(self, *facts: str) -> None:
        """Say what was read, with the part that each column played."""
        played = ", ".join(
            f"{role} = {' to '.join(label(self.headings, n) for n in dict.fromkeys((c[0], c[-1])))}"
            for role, c in self.columns.items()
        )
        used = {column for columns in self.columns.values() for column in columns}
        ignored = [label(self.headings, n) for n in range(len(self.headings)) if n not in used]
        if len(ignored) > 12:
            ignored[10:] = [f"{len(ignored) - 10} more"]
        self.file.report(*facts, played, f"ignored {', '.join(ignored)}" if ignored else "")


def numbered(cells: Cells, headings: list[str], starts: Sequence[int] = (0, 1)) -> Cells:
    """With these headings, if it has none and is as wide, and its first column counts its rows."""
    firsts = [row[0] for _, row in islice(cells.rows(()), SAMPLE_ROWS)]
    counts_up = any(firsts == [str(start + n) for n in range(len(firsts))] for start in starts)
    is_bare = cells.headings == [""] * len(headings)
    return cells._replace(headings=headings) if is_bare and counts_up else cells


def text_of(value: Any) -> str:
    """A value as one would type it, be it text, a number, a list of tiles or a list of rows."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        value = list(value)
    if not isinstance(value, list):
        return "" if value is None else str(value)
    if value and isinstance(value[0], list):
        return "/".join(map(str, value))
    return " ".join(map(str, value))


def texts_of(values: Iterable[Any]) -> list[str]:
    return [value if type(value) is str else text_of(value) for value in values]
