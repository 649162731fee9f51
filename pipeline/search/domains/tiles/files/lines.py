"""Boards as plain text: one to a line, or as grids, perhaps under a line that gives the size."""

import math
import re
from collections.abc import Iterator
from itertools import chain, islice

from pipeline.errors import InputError
from pipeline.files.instances import Record
from pipeline.files.reading import CONTENT, MOST_TITLE_ROWS, InputFile, Line
from pipeline.search.domains.tiles.notation import count_tiles, parse_board, parse_shape
from pipeline.text import plural

_STATEMENT = re.compile(
    r'[\s"#]*(?:goal\s*[:=](?P<goal>.*)'
    r'|puzzle\s*[:=][\s,;"]*(?P<puzzle>[0-9]{1,2} ?[x\u00d7] ?[0-9]{1,2})[\s,;"]*$)',
    re.IGNORECASE,
)
_SIZE = re.compile(r"([0-9]{1,2})(?:(?: ?[xX,;] ?|\s+)([0-9]{1,2}))?")
_DIGITS_OF_A_YEAR = 4
_LEADING_ID = re.compile(r'"?([^\s,;:")\[(/|]+)"?([:)]?)[\s,;|]*(.+)')
_RUN_TOGETHER = re.compile(r"[0-9xXbB_ ]+")
_WORD = re.compile(r"[^\W\d_]{2}")
_PADDING = ' \t\n\xa0,;"'

Shape = tuple[int, int]


def statements(file: InputFile) -> dict[str, str]:
    """What lines such as `# goal: blank-first` and `# puzzle: 4x4` say of all the boards."""
    stated = dict[str, str]()
    for number, line in file.lines():
        if (":" in line or "=" in line) and (match := _STATEMENT.match(line)):
            key = str(match.lastgroup)
            if (value := match[key].strip(_PADDING)) and stated.setdefault(key, value) != value:
                raise file.fault(number, f"the file has already stated its {key}, {stated[key]}")
    return stated


def read_board_lines(file: InputFile, puzzle: str | None) -> Iterator[Record]:
    lines, shape, count, ids = _texts(file), parse_shape(puzzle) if puzzle else None, 0, _Ids()
    filled, stated = (line for line in lines if line[1]), ""
    for number, text in islice(filled, file.hint("header") == "yes", None):
        try:
            may_be_title = not count and file.passed_over["title line"] < MOST_TITLE_ROWS
            if may_be_title and _is_title(text, shape):
                file.passed_over["title line"] += 1
                continue
            if size := _size(text, shape):
                shape, stated = size, "{}x{}".format(*size)
                continue
            if not shape:
                raise InputError("the file does not state its puzzle; add --puzzle RxC")
            text, tiles = _counted(text, *shape)
            if tiles == shape[1] and "/" not in text and not _has_id(text, shape):
                source_id, text = "", "/".join(_grid(file, chain([(number, text)], lines), *shape))
            else:
                if not count:
                    _refuse_bare_headings(file, text, math.prod(shape))
                source_id, text = ids.split(number, text, tiles, shape)
        except InputError as error:
            raise file.fault(number, error) from None
        count += 1
        yield Record(file, number, text, None, source_id, stated)
    if ids.doubtful_line:
        reason = "the extra number could come before the board or after it; write `N: board`"
        raise file.fault(ids.doubtful_line, reason)
    file.report(plural(count, "board") + ", each after its id" * bool(ids.are_given))


def _texts(file: InputFile) -> Iterator[Line]:
    """Without comments and statements. An empty line is kept, since no grid goes on past one."""
    for number, line in file.lines():
        text = line.partition("#")[0].strip(_PADDING)
        if (":" in line or "=" in line) and _STATEMENT.match(line):
            continue
        if (text.strip("[]") and CONTENT.search(text)) or not line.strip():
            yield number, text
        else:
            file.passed_over["comment line"] += "#" in line


def _is_title(text: str, shape: Shape | None) -> bool:
    """Words, without the digits that a mistyped board would have."""
    numbers = re.findall("[0-9]+", text)
    digits = max([len(numbers), *map(len, numbers)])
    is_wordy = digits < max(math.prod(shape or (3, 3)) - 1, _DIGITS_OF_A_YEAR + 1)
    return is_wordy and bool(_WORD.search(text)) and not (shape and _has_id(text, shape))


def _size(text: str, shape: Shape | None) -> Shape | None:
    """The shape that a line such as `3`, `2x3` or `2 3` gives, if it is such a line."""
    if not (match := _SIZE.fullmatch(text)):
        return None
    size, has_x = (int(match[1]), int(match[2] or match[1])), "x" in text.lower()
    if shape and count_tiles(text) == shape[1]:  # as a row has, though none has a tile twice
        return size if size == shape and (has_x or match[1] == match[2]) else None
    if match[2] and not has_x and (shape not in (None, size) or min(size) < 2):
        return None
    if shape and shape != size:
        reason = "this line gives the size {}x{}, but the puzzle is {}x{}"
        raise InputError(reason.format(*size, *shape))
    return parse_shape("{}x{}".format(*size))


def _counted(text: str, rows: int, columns: int) -> tuple[str, int]:
    """The text, with `123 405` as two rows, and how many tiles it has."""
    words = text.split()
    if len(words) == rows * columns and "".join(words).isdigit():
        return text, len(words)
    if rows * columns <= 10 and [*map(len, words)] == [columns] * rows:
        text = "/".join(words) if _RUN_TOGETHER.fullmatch(text) else text
    return text, count_tiles(text)


def _grid(file: InputFile, lines: Iterator[Line], rows: int, columns: int) -> list[str]:
    grid, end = list[str](), None
    for number, text in islice(lines, rows):
        if not text:
            end = number
            break
        if (tiles := count_tiles(text)) != columns:
            reason = f"found {tiles} tiles, but a row of {rows}x{columns} has {columns}"
            raise file.fault(number, reason)
        grid.append(text)
    if len(grid) < rows:
        reason = f"a grid ends after {len(grid)} of the {rows} rows of a {rows}x{columns} board"
        raise file.fault(end, reason) if end else InputError(reason)
    return grid


class _Ids:
    """Either every board of a file follows its id, or none does."""

    are_given: bool | None = None
    doubtful_line: int | None = None
    """The first numbered line, for as long as all could as well be a board and then a number."""

    def split(self, number: int, text: str, tiles: int, shape: Shape) -> tuple[str, str]:
        """A line that is not an id and a board comes back whole, to be refused as a board."""
        is_bare = tiles == math.prod(shape)
        if is_bare and self.are_given:
            raise InputError("the boards above are numbered, so a number or a tile is missing")
        if is_bare or self.are_given is False or not (match := _LEADING_ID.fullmatch(text)):
            self.are_given = False
            return "", text
        source_id, mark, board = match.groups()
        if not self.are_given or self.doubtful_line:
            could_trail = not mark and _is_board(text.rstrip("0123456789"), shape)
            if could_trail and not _is_board(board, shape):
                raise InputError(
                    "a number follows the board; say what it is with headings such as id, board "
                    "and length, or as in --column state=1-9 --column expected=10"
                )
            self.doubtful_line = (self.doubtful_line or number) if could_trail else None
            if count_tiles(board) != math.prod(shape):
                return "", text
        self.are_given = True
        return source_id.removesuffix("."), board


def _has_id(text: str, shape: Shape) -> bool:
    return bool((match := _LEADING_ID.fullmatch(text)) and _is_board(match[3], shape))


def _is_board(text: str, shape: Shape) -> bool:
    try:
        return bool(parse_board(text, *shape))
    except InputError:
        return False


def _refuse_bare_headings(file: InputFile, text: str, tiles: int) -> None:
    cells, numbers = re.split("[,;\t]", text), [*map(str, range(tiles + 1))]
    counts_up = cells == numbers[1:] or (file.suffix in (".csv", ".tsv") and cells == numbers[:-1])
    if counts_up and file.hint("header") != "no":
        doubt = "this row could be a board or the numbers of the columns"
        raise InputError(f"{doubt}; give --header no or --header yes")
