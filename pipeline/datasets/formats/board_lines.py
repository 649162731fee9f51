"""Boards as plain text: one to a line, or as grids, perhaps under a line that gives the size."""

import math
import re
from collections.abc import Iterator

from pipeline.analysis.table import plural
from pipeline.datasets.formats.instances import Record
from pipeline.datasets.formats.reading import InputFile
from pipeline.datasets.formats.text import CONTENT, MOST_TITLE_ROWS, plain_name
from pipeline.errors import InputError
from pipeline.search.domains.tiles.notation import count_tiles, parse_board, parse_shape

_STATEMENT = re.compile(r'[\s"#]*(goal|puzzle)\s*[:=](.*)', re.IGNORECASE)
_SHAPE = re.compile(r"[0-9]{1,2} ?[x\u00d7] ?[0-9]{1,2}", re.IGNORECASE)
_SIZE = re.compile(r"([0-9]{1,2})(?:(?: ?[xX,;] ?|\s+)([0-9]{1,2}))?")
_DIGITS_OF_A_YEAR = 4
_LEADING_ID = re.compile(r'"?([^\s,;:")\[(/|]+)"?([:)]?)[\s,;|]*(.+)')
_RUN_TOGETHER = re.compile(r"[0-9xXbB_ ]+")
_WORD = re.compile(r"[^\W\d_]{2}")
_PADDING = ' \t\n\xa0,;"'


class Statements:
    """Lines such as `# goal: blank-first` and `# puzzle: 4x4`."""

    def __init__(self) -> None:
        self.puzzle: str | None = None
        self.goal: str | None = None

    def read(self, line: str) -> bool:
        """Returns whether the line was one."""
        if not (match := _STATEMENT.match(line)):
            return False
        value = match[2].strip(_PADDING)
        if match[1].lower() == "goal":
            if value and self.goal not in (None, value):
                raise InputError(f"the file has already stated its goal, {self.goal}")
            self.goal = value or self.goal
        elif _SHAPE.fullmatch(value):
            self.puzzle = value
        else:
            return False
        return True

    def fill(self, record: Record) -> Record:
        if not (self.puzzle or self.goal):
            return record
        return record._replace(puzzle=record.puzzle or self.puzzle, goal=record.goal or self.goal)


def read_board_lines(file: InputFile, shape: str | None) -> Iterator[Record]:
    reader = _Reader(file, shape)
    for number, line in file.lines():
        try:
            record = reader.read(number, line)
        except InputError as error:
            raise file.fault(number, str(error)) from None
        if record:
            yield record
    reader.finish()


class _Reader:
    def __init__(self, file: InputFile, shape: str | None) -> None:
        self._file, self._stated = file, Statements()
        self._shape = parse_shape(shape) if shape else None
        self._has_header = file.hint("header") == "yes"
        self._grid: list[str] = []
        self._grid_line = self._titles = self._boards = 0
        self._is_numbered: bool | None = None
        self._doubtful_line: int | None = None
        """While every numbered line could as well be a board and then a number, the first."""

    def read(self, number: int, line: str) -> Record | None:
        if (":" in line or "=" in line) and self._stated.read(line):
            if self._stated.puzzle and not self._shape:
                self._shape = parse_shape(self._stated.puzzle)
            return None
        text = line.partition("#")[0].strip(_PADDING)
        if not text.strip("[]") or not CONTENT.search(text):
            if self._grid and not line.strip():
                raise InputError(self._short_grid())
            self._file.passed_over["comment line"] += "#" in line
            return None
        if self._has_header:
            self._has_header = False
            return None
        if not self._grid and (self._is_title(text) or self._is_size(text)):
            return None
        if not self._shape:
            raise InputError("the file does not state its puzzle; add --puzzle RxC")

        rows, columns = self._shape
        words = text.split()
        if rows * columns <= 10 and len(words) == rows and {*map(len, words)} == {columns}:
            text = "/".join(words) if _RUN_TOGETHER.fullmatch(text) else text
        is_plain = len(words) == rows * columns and "".join(words).isdigit()
        count = len(words) if is_plain else count_tiles(text)
        if self._grid or (count == columns and "/" not in text and not self._has_id(text)):
            return self._add_row(number, text, count)
        source_id = None
        if count != rows * columns:
            source_id, text = self._without_id(number, text)
        elif not self._boards:
            self._refuse_bare_headings(text)
        if self._is_numbered is None:
            self._is_numbered = source_id is not None
        if self._is_numbered and source_id is None and count == rows * columns:
            raise InputError("the boards above are numbered, so a number or a tile is missing")
        return self._record(number, text, source_id)

    def finish(self) -> None:
        if self._grid:
            raise self._file.fault(self._grid_line, self._short_grid())
        if self._doubtful_line:
            reason = "the extra number could come before the board or after it; write `N: board`"
            raise self._file.fault(self._doubtful_line, reason)
        self._file.passed_over["title line"] = self._titles
        self._file.report(
            plural(self._boards, "board") + ", each after its id" * bool(self._is_numbered)
        )

    def _record(self, number: int, text: str, source_id: str | None = None) -> Record:
        self._boards += 1
        return self._stated.fill(Record(f"line {number}", text, None, source_id))

    def _is_title(self, text: str) -> bool:
        """Words above the first board, without the digits that a mistyped board would have."""
        if self._boards or self._titles == MOST_TITLE_ROWS or not _WORD.search(text):
            return False
        if self._shape and self._has_id(text):
            return False
        numbers = re.findall("[0-9]+", text)
        digits = max([len(numbers), *map(len, numbers)])
        if digits >= max(math.prod(self._shape or (3, 3)) - 1, _DIGITS_OF_A_YEAR + 1):
            return False
        self._titles += 1
        return True

    def _is_size(self, text: str) -> bool:
        """A lone side, as in `3`, or both sides, as in `2x3` and `2 3`."""
        if not (match := _SIZE.fullmatch(text)):
            return False
        size = int(match[1]), int(match[2] or match[1])
        has_x = "x" in text.lower()
        could_be_row = self._shape and count_tiles(text) == self._shape[1]
        if could_be_row and not (
            size == self._shape and (has_x or (size[0] == size[1] and match[2]))
        ):
            return False
        if match[2] and not has_x and (self._shape not in (None, size) or min(size) < 2):
            return False
        if self._shape not in (None, size):
            shapes = ("{}x{}".format(*each) for each in (size, self._shape) if each)
            raise InputError("this line gives the size {}, but the puzzle is {}".format(*shapes))
        self._stated.puzzle = "{}x{}".format(*size)
        self._shape = parse_shape(self._stated.puzzle)
        return True

    def _add_row(self, number: int, text: str, count: int) -> Record | None:
        assert self._shape
        rows, columns = self._shape
        if count != columns:
            raise InputError(f"found {count} tiles, but a row of {rows}x{columns} has {columns}")
        self._grid_line = self._grid_line if self._grid else number
        self._grid.append(text)
        if len(self._grid) < rows:
            return None
        text, self._grid = "/".join(self._grid), []
        return self._record(self._grid_line, text)

    def _short_grid(self) -> str:
        assert self._shape
        rows, columns = self._shape
        return f"a grid ends after {len(self._grid)} of the {rows} rows of a {rows}x{columns} board"

    def _has_id(self, text: str) -> bool:
        match = _LEADING_ID.fullmatch(text)
        return bool(match and self._is_board(match[3]))

    def _without_id(self, number: int, text: str) -> tuple[str | None, str]:
        """A line that is not an id and a board comes back whole, to be refused as a board."""
        assert self._shape
        match = _LEADING_ID.fullmatch(text)
        if self._is_numbered is False or not match:
            return None, text
        source_id, mark, board = match.groups()
        is_proven = self._is_numbered and not self._doubtful_line
        if not is_proven:
            could_trail = not mark and self._is_board(text.rstrip("0123456789"))
            if could_trail and not self._is_board(board):
                raise InputError(
                    "a number follows the board; say what it is with headings such as id, board "
                    "and length, or as in --column state=1-9 --column expected=10"
                )
            self._doubtful_line = (self._doubtful_line or number) if could_trail else None
            if count_tiles(board) != self._shape[0] * self._shape[1]:
                return None, text
        return source_id.removesuffix("."), board

    def _is_board(self, text: str) -> bool:
        assert self._shape
        try:
            return bool(parse_board(text, *self._shape))
        except InputError:
            return False

    def _refuse_bare_headings(self, text: str) -> None:
        cells, is_table = (
            re.split("[,;\t]", text),
            plain_name(self._file.path).suffix.lower() in (".csv", ".tsv"),
        )
        numbers = [str(column) for column in range(len(cells) + 1)]
        counts_up = cells == numbers[1:] or (is_table and cells == numbers[:-1])
        if counts_up and self._file.hint("header") != "no":
            raise InputError(
                "this row could be a board or the numbers of the columns; "
                "give --header no or --header yes"
            )
