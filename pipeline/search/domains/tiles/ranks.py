"""The rank of a solvable board, as kernels work it out, on boards of up to 16 cells.

A rank is blank * orders + order, where the order is that of the tiles as a row-by-row scan meets
them. A horizontal move keeps the order, and a vertical one changes only a row's length of it.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.domains.tiles.puzzle import Puzzle, neighbours
from pipeline.search.domains.tiles.solutions import blank_of
from pipeline.search.intrinsics import count_ones, signed, unsigned

_EVERY_TILE = 0xFEDCBA987654321
"""The tiles 1 to 15 in ascending order, four bits each."""


class Ranks(NamedTuple):
    orders: int
    neighbours: Array
    strides: Array
    """What each place's digit is worth in an order."""
    parities: Array
    """For each cell of the blank, the parity of a solvable board's inversions."""


def ranks_of(puzzle: Puzzle) -> Ranks:
    tiles = [tile for tile in puzzle.goal if tile]
    inversions = sum(first > second for first, second in itertools.combinations(tiles, 2))
    rows_away = np.arange(puzzle.cells) // puzzle.columns - puzzle.goal.index(0) // puzzle.columns
    return Ranks(
        orders=puzzle.states // puzzle.cells,
        neighbours=neighbours(puzzle.rows, puzzle.columns),
        strides=np.array([math.factorial(n) // 2 for n in range(len(tiles) - 1, 1, -1)], np.uint64),
        # A vertical move carries a tile past columns - 1 others.
        parities=(inversions + rows_away * (puzzle.columns - 1)) % 2,
    )


@inlined
def rank(board: Array) -> int:
    number, seen, radix = blank_of(board), 0, len(board) - 1
    for cell in range(len(board)):
        tile = signed(board[cell])
        if tile and radix > 2:
            number = number * radix + tile - 1 - count_ones(seen & (1 << tile) - 1)
            seen |= 1 << tile
            radix -= 1
    return number


@inlined
def unrank(ranks: Ranks, blank: int, order: int, board: Array) -> None:
    unused, parity, rest = _EVERY_TILE, ranks.parities[blank], unsigned(order)
    for place in range(len(board) - 1):
        if place < len(ranks.strides):
            digit, rest = signed(rest // ranks.strides[place]), rest % ranks.strides[place]
        else:
            digit = parity & 1  # of the last two tiles' orders, just one is solvable
        parity += digit
        board[unsigned(place + (place >= blank))] = unused >> 4 * digit & 15
        smaller = (1 << 4 * digit) - 1
        unused = unused & smaller | unused >> 4 & ~smaller
    board[blank] = 0
