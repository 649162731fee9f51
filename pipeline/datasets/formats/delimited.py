"""CSV and the like, where a row of headings says which columns hold the instances."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pipeline.datasets.formats.board_lines import Statements
from pipeline.datasets.formats.records import Layout, Record, layout_of
from pipeline.datasets.formats.text import (
    CONTENT,
    LONGEST_LINE,
    MOST_TITLE_ROWS,
    Row,
    fault,
    located,
    numbered_lines,
)
from pipeline.spreadsheet import as_text

_COMMENT = re.compile(r'\s*"?#( |#|$)')
_DATA = re.compile(r'[\s,;|/_xb"]*+(?:[0-9][\s,;|/_xb"]*+){3,}+')
_BOARD = re.compile(r"[\W_xb]*+(?:[0-9][\W_xb]*+){3,}+")


class Header(NamedTuple):
    line: int
    delimiter: str
    width: int


def find_header(path: Path, state_headings: Sequence[str]) -> tuple[Header, Layout] | None:
    """The last row that could be one, since a title above it may use the same words."""
    csv.field_size_limit(LONGEST_LINE)
    header, found = None, None
    filled = ((n, line) for n, line in numbered_lines(path) if CONTENT.search(line))
    for number, line in islice(filled, MOST_TITLE_ROWS + 1):
        delimiter = max(" ,;\t|", key=lambda mark: line.count(mark) if mark != " " else 0)
        cells = next(csv.reader([line.strip(" \n")], delimiter=delimiter, skipinitialspace=True))
        if _COMMENT.match(line):
            continue
        with located(path, number):
            has_board = any(map(_BOARD.fullmatch, cells))
            layout = None if has_board else layout_of(_trimmed(cells), state_headings)
        # No row of data is ever passed over as a title.
        if (header or not layout) and _DATA.fullmatch(line):
            break
        # Words with only spaces between them may be a title, so they must all mean something.
        known = len(layout.state) + sum(n is not None for n in layout.details) if layout else 0
        if layout and len(cells) > 1 and (delimiter != " " or known == len(cells)):
            header, found = Header(number, delimiter, len(cells)), layout
        elif header and len(cells) == header.width and delimiter == header.delimiter:
            break
    # With spaces, a board that is spelled out spills over its column. That is a board to a line.
    if not (header and found) or (header.delimiter == " " and _spills(path, header)):
        return None
    return header, found


def read_table(path: Path, header: Header, layout: Layout) -> Iterator[Record]:
    stated = Statements()
    for number, cells in rows_under(path, header, stated.read):
        if len(layout.state) > 1 and not all(cells[n] for n in layout.state):
            raise fault(path, number, "a cell is empty; write the blank as 0")
        record = layout.record(f"line {number}", cells)
        yield record._replace(
            puzzle=record.puzzle or stated.puzzle, goal=record.goal or stated.goal
        )


def rows_under(
    path: Path, header: Header, hear_remark: Callable[[str], object] = str
) -> Iterator[Row]:
    """Each has a cell for every heading. Remarks are the titles and comments."""
    csv.field_size_limit(LONGEST_LINE)
    number = 0

    def body() -> Iterator[str]:
        nonlocal number
        for number, line in numbered_lines(path):
            if number < header.line or _is_comment(line, header):
                with located(path, number):
                    hear_remark(line)
            elif number > header.line and line.strip(",; \t\n"):
                yield line.strip(" \n") + "\n"

    rows = csv.reader(body(), delimiter=header.delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in filter(None, map(_trimmed, rows)):
            if len(cells) > header.width:
                raise fault(
                    path,
                    number,
                    f"found {len(cells)} cells under {header.width} headings; "
                    f"quote any cell that holds {header.delimiter!r}",
                )
            yield Row(number, [*map(_as_typed, cells), *[""] * (header.width - len(cells))])
    except csv.Error as error:
        raise fault(path, number, f"a quotation mark is misplaced or open ({error})") from None


def _spills(path: Path, header: Header) -> bool:
    below = (line for n, line in numbered_lines(path) if n > header.line and line.strip())
    return len(next(csv.reader(below, delimiter=" ", skipinitialspace=True), [])) > header.width


def _is_comment(line: str, header: Header) -> bool:
    """An id may begin with # too, but then a whole row follows it."""
    if "#" not in line[:8] or not line.lstrip(' "').startswith("#"):
        return False
    return bool(_COMMENT.match(line)) or header.delimiter not in line.rstrip(",;\t\n")


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _as_typed(cell: str) -> str:
    """Without the mark that kept a spreadsheet from taking it for a formula."""
    return cell[1:] if cell[:1] == "'" and as_text(cell[1:]) == cell else cell
