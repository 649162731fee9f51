"""Read a partition's tables: the address of an entry, and a board's whole estimate."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array, Boards
from pipeline.search.compiled import inlined, kernel
from pipeline.search.domains.tiles.puzzle import NO_CELL, Puzzle, neighbours
from pipeline.search.intrinsics import load_byte, signed, trailing_zeros, unsigned
from pipeline.search.patterns.index import (
    LOW_CELLS,
    UNREACHED,
    half_order_ranks,
    high_set_ranks,
    index_of,
    low_set_ranks,
)
from pipeline.search.patterns.pattern import Pattern, frame_of
from pipeline.search.patterns.placement import (
    DISTANCE_SHIFT,
    SORTED_ORDER,
    cells_of,
    order_rank,
    place_of,
    slide,
    with_tile,
)

_LOW = (1 << LOW_CELLS) - 1
_PART = np.dtype(
    [
        ("first_bit", np.int64),  # the table's address in memory, counted in bits
        ("row_bits", np.int64),
        ("goal", np.int64),  # the address of the goal's bit
        ("high_set_ranks", np.uint32, (1 << LOW_CELLS,)),  # as rows of Tables.block_of
    ]
)


class Tables(NamedTuple):
    """A partition's tables as kernels see them. A slot is one part seen in one view."""

    shape: tuple[tuple[int, ...], ...]
    """slots[view][part]. As a tuple, its lengths are constants to the compiler."""
    parts: Array
    views: Array
    transposed: bool
    """Whether each move is horizontal in one of the views."""
    homes: Array
    """homes[view, tile] is the tile's goal cell in the frame."""
    members: Array
    """For each part, the goal cells of its tiles, a bit a cell."""
    neighbours: Array
    half_order_ranks: Array
    low_set_ranks: Array
    block_of: Array


class PatternHeuristic:
    """The sum over a partition's tables, or over the reflected board's if that is greater."""

    def __init__(self, puzzle: Puzzle, bits: Mapping[Pattern, Array]) -> None:
        self.puzzle = puzzle
        self._bits = dict(bits)  # `tables` holds only their addresses
        frame = frame_of(puzzle)
        indexes = {len(pattern.homes): index_of(pattern) for pattern in bits}
        parts = np.zeros(len(bits), _PART)
        for part, (pattern, table) in zip(parts, bits.items(), strict=True):
            index = index_of(pattern)
            earlier_sets = sum(len(i.sets) for size, i in indexes.items() if size < index.tiles)
            part["first_bit"] = 8 * table.ctypes.data
            part["row_bits"] = 8 * index.bits_shape[1]
            part["goal"] = part["first_bit"] + index.goal_block(pattern)
            part["high_set_ranks"] = earlier_sets + high_set_ranks(index)
        slots = np.arange(len(frame.views) * len(bits)).reshape(len(frame.views), -1)
        self.tables = Tables(
            shape=tuple(map(tuple, slots.tolist())),
            parts=parts,
            views=frame.views,
            transposed=bool(np.ptp(abs(frame.views[:, 1] - frame.views[:, 0]))),
            homes=np.ascontiguousarray(frame.views[:, puzzle.homes]),
            members=np.array([sum(1 << cell for cell in pattern.homes) for pattern in bits]),
            neighbours=neighbours(frame.rows, frame.columns),
            half_order_ranks=half_order_ranks(),
            low_set_ranks=low_set_ranks(),
            block_of=np.concatenate([indexes[size].block_of for size in sorted(indexes)]),
        )

    def __call__(self, boards: Boards) -> Array:
        """Estimates for `boards`, which must be solvable."""
        estimates = np.zeros(len(boards), np.int64)
        _estimate(self.tables, boards, estimates)
        return estimates


@inlined
def bit_address(tables: Tables, part: int, placement: int, blank: int) -> int:
    table, cells = tables.parts[unsigned(part)], cells_of(placement)
    set_rank = table.high_set_ranks[cells >> LOW_CELLS] + tables.low_set_ranks[cells & _LOW]
    block = signed(tables.block_of[set_rank, unsigned(blank)])
    row = order_rank(tables.half_order_ranks, placement)
    return signed(table.first_bit + row * table.row_bits + block)


@inlined
def rises(distance: int, address: int) -> int:
    """1 if the entry at `address`, a neighbour of one at `distance`, is further from the goal."""
    return ~(load_byte(address >> 3) >> (address & 7) ^ (distance + 1) >> 1) & 1


@inlined
def locate(tables: Tables, view: int, part: int, board: Array) -> int:
    """The placement of one part's tiles on `board`, with its distance."""
    members, placement, blank = tables.members[part], SORTED_ORDER, 0
    for cell, tile in enumerate(board):
        placement |= (members >> tables.homes[view, tile] & 1) << tables.views[view, cell]
        if tile == 0:
            blank = tables.views[view, cell]
    for cell, tile in enumerate(board):
        home = tables.homes[view, tile]
        if members >> home & 1:
            place = place_of(placement, tables.views[view, cell])
            placement = with_tile(placement, place, place_of(members, home))
    return placement | _walk_downhill(tables, part, placement, blank) << DISTANCE_SHIFT


@inlined
def _walk_downhill(tables: Tables, part: int, placement: int, blank: int) -> int:
    """Recover a whole distance from single bits, by counting the moves down to the goal."""
    address = bit_address(tables, part, placement, blank)
    odd = _colour(tables, cells_of(placement)) ^ _colour(tables, tables.members[part])
    modulo_4 = 2 * (load_byte(address >> 3) >> (address & 7) & 1) + odd
    for steps in range(UNREACHED):
        if address == tables.parts[part].goal:
            return steps
        placement, blank, address = _step_down(tables, part, placement, blank, modulo_4 - steps)
    raise RuntimeError("a pattern database leads nowhere")


@inlined
def _step_down(
    tables: Tables, part: int, placement: int, blank: int, distance: int
) -> tuple[int, int, int]:
    reached = waiting = 1 << blank
    while waiting:
        target = trailing_zeros(waiting)
        waiting &= waiting - 1
        for source in tables.neighbours[target]:
            if source == NO_CELL or reached >> source & 1:
                continue
            if placement >> source & 1:
                moved = slide(placement, source, target)
                address = bit_address(tables, part, moved, source)
                if not rises(distance, address):
                    return moved, source, address
            else:
                reached |= 1 << source
                waiting |= 1 << source
    raise RuntimeError("a pattern database leads nowhere")


@inlined
def _colour(tables: Tables, cells: int) -> int:
    """The parity of the cells' rows and columns. Each move flips it."""
    columns, colour = tables.neighbours[0, -1], 0
    for cell in range(len(tables.neighbours)):
        colour ^= cells >> cell & (cell // columns + cell % columns)
    return colour & 1


@kernel
def _estimate(tables: Tables, boards: Boards, estimates: Array) -> None:
    for row, board in enumerate(boards):
        for view in range(len(tables.views)):
            total = 0
            for part in range(len(tables.parts)):
                total += locate(tables, view, part, board) >> DISTANCE_SHIFT
            estimates[row] = max(estimates[row], total)
