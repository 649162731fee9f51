"""Boards, shapes and goals as text: as people type them, and as the store keeps them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import States
from pipeline.search.domains.tiles.puzzle import Board, Puzzle

MOST_CELLS = 100
GOAL_NAMES = ("blank-last", "blank-first", "spiral")

_BLANKS = frozenset("xX_bB")
_DECIMAL = re.compile(r"[0-9]{1,2}(\.[0-9]+)?([eE]\+?0?[01])?")
"""How NumPy and spreadsheets may write a whole number."""
_ROW_END = re.compile(r"[/\n]|[\])],?\s*[\[(]")
_SEPARATOR = re.compile(r"""[\s,;|\[\](){}"']+|-(?<=[0-9xXbB_]-)(?=[0-9xXbB_])""")


def parse_shape(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*([0-9]{1,4})\s*[xX\u00d7]\s*([0-9]{1,4})\s*", text)
    if not match:
        raise InputError(f"{text!r} is not a puzzle; give rows x columns, such as 4x4")
    rows, columns = map(int, match.groups())
    if min(rows, columns) < 2 or rows * columns > MOST_CELLS:
        raise InputError(
            f"a {rows}x{columns} puzzle is not supported: "
            f"each side must be at least 2, with at most {MOST_CELLS} cells in all"
        )
    return rows, columns


def parse_puzzle(shape: str, goal: str | None) -> Puzzle:
    (rows, columns), goal = parse_shape(shape), goal or "blank-last"
    if goal in GOAL_NAMES:
        return Puzzle(rows, columns, _named_goal(goal, rows, columns))
    if not any(character.isdigit() for character in goal):
        raise InputError(f"unknown goal {goal!r}; give {', '.join(GOAL_NAMES)} or a board")
    try:
        return Puzzle(rows, columns, parse_board(goal, rows, columns))
    except InputError as error:
        raise InputError(f"goal: {error}") from None


def infer_shape(text: str) -> str:
    """The shape that the board's own rows give, or else a square."""
    rows = _rows(text)
    if len(rows) > 1:
        return f"{len(rows)}x{len(rows[0])}"
    cells = sum(map(len, rows))
    side = math.isqrt(cells)
    if side < 2 or side * side != cells:
        raise InputError(f"{cells} tiles do not make a square; give the shape, as in --puzzle 2x3")
    return f"{side}x{side}"


def parse_board(text: str, rows: int, columns: int) -> Board:
    found = _rows(text)
    tiles = tuple(_tile(token) for row in found for token in row)
    cells = rows * columns
    if len(tiles) == cells - 1 and 0 not in tiles and text.strip().isdigit():
        raise InputError(
            f"{text.strip()} has no blank; if a spreadsheet dropped a leading 0, put it back"
        )
    if len(tiles) != cells:
        raise InputError(f"found {len(tiles)} tiles, but a {rows}x{columns} board has {cells}")
    if len(found) > 1 and any(len(row) != columns for row in found):
        lengths = ", ".join(str(len(row)) for row in found)
        raise InputError(
            f"found rows of {lengths} tiles, but {rows}x{columns} has rows of {columns}"
        )
    if missing := set(range(cells)).difference(tiles):
        faults = [f"tile {tile} is repeated" for tile, n in Counter(tiles).items() if n > 1]
        faults += [f"tile {tile} is too high" for tile in sorted(set(tiles)) if tile >= cells]
        faults += [f"tile {tile} is missing" for tile in sorted(missing)]
        raise InputError(", ".join(faults).replace("tile 0 ", "the blank (0) "))
    return tiles


def highest_as_blank(text: str, cells: int) -> str | None:
    """The same board with 0 for its blank, if its tiles are numbered from 1 to `cells`."""
    rows, highest = _rows(text), str(cells)
    if {tile for row in rows for tile in row} != set(map(str, range(1, cells + 1))):
        return None
    return "/".join(" ".join("0" if tile == highest else tile for tile in row) for row in rows)


def count_tiles(text: str) -> int:
    return sum(map(len, _rows(text)))


def goal_name(puzzle: Puzzle) -> str:
    """The goal's name if it has one, and otherwise its tiles."""
    named = (n for n in GOAL_NAMES if _named_goal(n, puzzle.rows, puzzle.columns) == puzzle.goal)
    return next(named, to_state(puzzle.goal))


def to_state(board: Iterable[int]) -> str:
    return " ".join(map(str, board))


def from_states(states: Sequence[str], cells: int) -> States:
    return np.fromstring(" ".join(states), np.uint8, sep=" ").reshape(len(states), cells)


def draw(board: Sequence[int], columns: int) -> str:
    width = len(str(len(board) - 1))
    tiles = [str(tile or "").rjust(width) for tile in board]
    rows = [" │ ".join(tiles[start : start + columns]) for start in range(0, len(board), columns)]
    bars = ["─" * (width + 2)] * columns
    body = f"\n├{'┼'.join(bars)}┤\n".join(f"│ {row} │" for row in rows)
    return f"┌{'┬'.join(bars)}┐\n{body}\n└{'┴'.join(bars)}┘"


def _rows(text: str) -> list[list[str]]:
    rows = [row for part in _ROW_END.split(text) if (row := _SEPARATOR.sub(" ", part).split())]
    # Digits that run together are tiles, on boards small enough to need only one digit each.
    if all(len(row) == 1 for row in rows) and sum(len(row[0]) for row in rows) <= 10:
        return [list(row[0]) for row in rows]
    return rows


def _tile(token: str) -> int:
    if token in _BLANKS:
        return 0
    if token.isascii() and token.isdigit() and len(token) < 10:
        return int(token)
    if not (_DECIMAL.fullmatch(token) and float(token).is_integer()):
        raise InputError(
            f"{token[:20]!r} is not a tile; use numbers, with 0, x, _ or b as the blank"
        )
    return int(float(token))


def _named_goal(name: str, rows: int, columns: int) -> Board:
    cells = rows * columns
    if name == "blank-first":
        return tuple(range(cells))
    visits = list(range(cells))
    if name == "spiral":
        grid, visits = np.arange(cells).reshape(rows, columns), []
        while grid.size:
            visits += grid[0].tolist()
            grid = np.rot90(grid[1:])
    return tuple((visits.index(cell) + 1) % cells for cell in range(cells))
