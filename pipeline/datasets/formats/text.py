"""Lines and tables as people save them, and errors that say where."""

import contextlib
import csv
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

from pipeline.errors import InputError
from pipeline.search.world import tidy

LONGEST_LINE = 1 << 20
MOST_BYTES = 64 << 20
MOST_TITLE_ROWS = 20
CONTENT = re.compile(r'[^\s,;"]')
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL)!)")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")

Case = tuple[str, float | None]
"""A state, and the cost or profit that its file expects."""


class Row(NamedTuple):
    line: int
    cells: list[str]


@contextlib.contextmanager
def located(path: Path, line: int | None = None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise fault(path, line, str(error)) from None


def fault(path: Path, line: int | None, reason: str) -> InputError:
    return InputError(f"{path}, line {line}: {reason}" if line else f"{path}: {reason}")


@contextlib.contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except OSError as error:
        raise fault(path, None, str(error.strerror)) from None
    except UnicodeDecodeError:
        raise fault(path, None, "not UTF-8 text; save it as UTF-8") from None


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """A stream, which never holds more of a line than the limit."""
    with opened(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), ""), 1):
            if len(line) > LONGEST_LINE:
                raise fault(path, number, f"longer than the limit of {LONGEST_LINE:,} characters")
            if "\0" in line:
                raise fault(path, number, "not UTF-8 text; save it as UTF-8")
            if error := _SPREADSHEET_ERROR.match(line):
                raise fault(path, number, f"{error[0]} is a spreadsheet's error, not a comment")
            yield number, line


def lines(path: Path, comment: str | None = "#") -> list[tuple[int, str]]:
    """The numbered lines that are neither empty nor comments, of a file that is held whole."""
    found, size = [], 0
    for number, line in numbered_lines(path):
        if (size := size + len(line)) > MOST_BYTES:
            raise fault(path, None, f"larger than the limit of {MOST_BYTES >> 20} MB")
        if CONTENT.search(line) and not (comment and line.lstrip().startswith(comment)):
            found.append((number, line.removesuffix("\n")))
    if not found:
        raise fault(path, None, "the file is empty")
    return found


def words(path: Path) -> list[Row]:
    """For files of numbers and keywords, where any separator will do and `#` ends a line."""
    cleaned = ((n, re.sub(r'[,;"]', " ", line.partition("#")[0])) for n, line in lines(path))
    return [Row(number, line.split()) for number, line in cleaned if line.strip()]


def table(path: Path) -> list[Row]:
    """Cells divided by tabs, semicolons, commas, bars or else spaces. Titles are left out."""
    found = [(number, line) for number, line in lines(path) if not line.startswith("sep=")]
    if not found:
        raise fault(path, None, "the file has no data")
    sample = [line for _, line in found[-100:]]
    usual = (mark for mark in "\t;,|" if 2 * sum(mark in line for line in sample) > len(sample))
    mark, rows = next(usual, " "), []
    for number, line in found:
        if line.count('"') % 2:
            raise fault(path, number, "a quotation mark is not closed on its line")
        try:
            cells = next(csv.reader([line], delimiter=mark, skipinitialspace=True))
        except csv.Error as error:
            raise fault(path, number, str(error)) from None
        cells = [tidy(cell) for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        rows.append(Row(number, cells))
    first = next((n for n, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), 0)
    _refuse_thousands_points(path, rows[first:], semicolons=mark == ";")
    # A sheet's table need not begin in its first column.
    margin = min(next((n for n, cell in enumerate(cells) if cell), 0) for _, cells in rows[first:])
    return [Row(line, cells[margin:]) for line, cells in rows[first:]]


def _refuse_thousands_points(path: Path, rows: list[Row], semicolons: bool) -> None:
    """Where decimals have commas, and so tables have semicolons, 1.400 may be 1400."""
    cells = [(line, cell) for line, row in rows for cell in row if "." in cell or "," in cell]
    numbers = [(line, cell) for line, cell in cells if is_number(cell)]
    commas = any("," in cell for _, cell in numbers)
    points = any("." in cell and not _THOUSANDS.fullmatch(cell) for _, cell in numbers)
    if commas or (semicolons and not points):
        for line, cell in numbers:
            if _THOUSANDS.fullmatch(cell):
                raise fault(path, line, _ambiguous(cell))


def _ambiguous(text: str) -> str:
    plain = re.sub("[.,]", "", text)
    return f"{text} could be {plain} or a decimal; write {plain} or {text.replace(',', '.')}0"


def columns(path: Path, rows: list[Row], names: Sequence[str], required: int) -> list[Row]:
    """The data rows, each with a cell for each of `names`, which are patterns for headings.

    Columns are found by their headings if those are known, and otherwise by their order.
    """
    places: list[int | None] = list(range(len(names)))
    width = len(names)
    for index, (line, cells) in enumerate(rows[:MOST_TITLE_ROWS]):
        named = [place_of(name, cells) for name in names]
        # A title has no numbers, and is not as wide as the rows below it.
        if any(map(is_number, cells)) or (index and len(rows[index - 1].cells) == len(cells)):
            break
        if sum(place is not None for place in named) >= 2 or named[-1] == len(names) - 1:
            rows, width = rows[index + 1 :], len(cells)
            if None in named and width <= len(names):
                spare = (place for place in range(width) if place not in named)
                named = [next(spare, None) if place is None else place for place in named]
            if None in named and width > sum(place is not None for place in named):
                wanted = ", ".join(name.partition("|")[0] for name in names)
                raise fault(path, line, f"cannot tell which columns to read; head them {wanted}")
            places = named
            break
    if not rows:
        raise fault(path, None, "the file has no data")

    chosen = []
    for line, cells in rows:
        picked = ["" if place is None or place >= len(cells) else cells[place] for place in places]
        if len(cells) > width:
            raise fault(path, line, f"found {len(cells)} cells, but there are {width} columns")
        if "" in picked[:required]:
            raise fault(
                path, line, f"the {names[picked.index('')].partition('|')[0]} cell is empty"
            )
        chosen.append(Row(line, picked))
    return chosen


def place_of(name: str, headings: list[str]) -> int | None:
    """A heading may go on after its name, as in `Distance (km)`."""
    pattern = re.compile(rf"({name})([ _(\[].*)?", re.IGNORECASE)
    return next((n for n, heading in enumerate(headings) if pattern.fullmatch(heading)), None)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text.replace(",", ".")))


def to_number(text: str) -> float:
    if "," in text and _THOUSANDS.fullmatch(text):
        raise InputError(_ambiguous(text))
    if not is_number(text) or math.isinf(value := float(text.replace(",", "."))):
        raise InputError(f"{text[:40]!r} is not a number")
    return value


def to_count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise InputError(f"{text[:40]!r} is not a whole number")
    return int(text)
