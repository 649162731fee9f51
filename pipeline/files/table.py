"""The one table that every reader sees, whether its file is text, JSON, NumPy or Parquet."""

from collections.abc import Iterator, Sequence
from gzip import GzipFile
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from pipeline.errors import InputError
from pipeline.files import arrays, json_tables
from pipeline.files.columns import MOST_COLUMNS, Cells, Role, asked, assign, label
from pipeline.files.numbers import Decimals
from pipeline.files.reading import SAMPLE_ROWS, InputFile
from pipeline.files.sheets import Sheet
from pipeline.search.arrays import Array

_SIGNATURES = {b"\x93NUM": arrays.npy, b"PK\3\4": arrays.npz, b"PAR1": arrays.parquet}
_BATCH_ROWS = 250
"""So few that a batch is freed before the garbage collector looks at it."""


class Batch(NamedTuple):
    lines: Sequence[int]
    values: dict[str, Sequence[Any]]
    """The cells of each role that has a column."""


class InputTable:
    def __init__(self, file: InputFile, roles: Sequence[Role], cells: Cells | None = None) -> None:
        """`cells` are given by a reader that has found them in a format of its own."""
        self._cells = cells = cells or structured_cells(file, roles) or Sheet(file, roles).cells()
        self.file, self.headings = file, cells.headings
        if len(cells.headings) > MOST_COLUMNS:
            raise file.fault(None, f"a table has at most {MOST_COLUMNS:,} columns")
        sample = {line: texts_of(row) for line, row in islice(cells.rows(()), SAMPLE_ROWS)}
        self.sample, self.first_line = list(sample.values()), min(sample, default=0)
        with file.at():
            self.columns = assign(file, cells.headings, self.sample, roles)
        self.decimals = Decimals(file.hint("decimal"), self.sample, cells.semicolons)

    def batches(self) -> Iterator[Batch]:
        """A role with several columns has a tuple for each row."""
        rows = self._cells.rows([column for each in self.columns.values() for column in each])
        while batch := list(islice(rows, _BATCH_ROWS)):
            lines, cells = zip(*batch, strict=True)
            yield Batch(lines, {r: [*map(itemgetter(*c), cells)] for r, c in self.columns.items()})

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

    def number(self, line: int | None, value: Any, role: str) -> float:
        if not (text := text_of(value)):
            raise self.fault(line, f"the {role} is missing")
        try:
            return self.decimals.read(text)
        except InputError as error:
            raise self.fault(line, f"{role}: {error}") from None

    def fault(self, line: int | None, reason: object) -> InputError:
        if line and line == self.first_line and not any(self.headings):
            reason = f"{reason}; if this line is no row, give --lines {line + 1}-"
        return self.file.fault(line, reason)

    def doubt_first_row(self, other: str, option: str = "--header yes") -> None:
        """Refuse a row that could do something `other`, unless headings or the user rule it out."""
        if not (any(self.headings) or self.file.hint("header")):
            reason = f"this could {other}, or be a row; give --header no or {option}"
            raise self.file.fault(self.first_line, reason)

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


def structured_cells(file: InputFile, roles: Sequence[Role]) -> Cells | None:
    """None if the file is plain text. Content tells the format, since a pipe has no name."""
    with file.binary() as stream:
        if not (read := _SIGNATURES.get(stream.read(4))):
            file.is_plain_text = not (cells := json_tables.cells(file, roles))
            return cells
        if isinstance(stream, GzipFile):  # in which every seek backwards would start over
            stream.seek(0)
            file.read_from_copy(stream)
    file.is_plain_text, file.unit = False, "row"
    return read(file, roles)


def cells_if_any(file: InputFile, roles: Sequence[Role]) -> Cells | None:
    """The file's cells, or None for text in which no heading or option names the first role."""
    if cells := structured_cells(file, roles):
        return cells
    sheet = Sheet(file, roles)
    return sheet.cells() if sheet.header or asked(file, roles[0]) else None


def numbered(cells: Cells, headings: list[str], starts: Sequence[int] = (0, 1)) -> Cells:
    """Give these headings to a table that has none, if its first column numbers its rows."""
    firsts = [row[0] for _, row in islice(cells.rows(()), SAMPLE_ROWS)]
    counts_up = any(firsts == [str(start + n) for n in range(len(firsts))] for start in starts)
    is_bare = cells.headings == [""] * len(headings)
    return cells._replace(headings=headings) if is_bare and counts_up else cells


def text_of(value: Any) -> str:
    """A value as one would type it, be it text, a number, a list of numbers or a list of rows."""
    if not isinstance(value, list | tuple | bytes):
        return "" if value is None else str(value)
    return ("/" if value and isinstance(value[0], list) else " ").join(map(str, value))


def texts_of(values: Sequence[Any]) -> list[str]:
    return list(values if set(map(type, values)) == {str} else map(text_of, values))
