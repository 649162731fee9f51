"""Read a partition's tables: the address of an entry, and a board's whole estimate."""

from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.compiled import inlined, kernel
from pipeline.search.domains.tiles.patterns.index import DIRECTORY_ROW, LOW_CELLS
from pipeline.search.domains.tiles.patterns.placement import (
    DISTANCE_SHIFT,
    SORTED_ORDER,
    cells_of,
    order_rank,
    place_of,
    slide,
    with_tile,
)
from pipeline.search.domains.tiles.puzzle import NO_CELL
from pipeline.search.intrinsics import load_byte, load_uint32, signed, trailing_zeros, unsigned

_FARTHEST = 255
_LOW = (1 << LOW_CELLS) - 1
SLOT = np.dtype(
    [
        ("first_bit", np.int64),  # the table's address in memory, counted in bits
        ("row_bits", np.int64),
        ("high_set_ranks", np.int64),  # their address; they count rows of Tables.directory
        ("goal", np.int64),  # the address of the goal's bit
        ("members", np.int64),  # the goal cells of its tiles, a bit a cell
    ]
)


class Tables(NamedTuple):
    """Tables as kernels see them: one or two lenses. A slot is one part of one lens."""

    shape: tuple[tuple[int, ...], ...]
    """shape[lens][part] is the slot. As a tuple, its lengths are constants to the compiler."""
    slots: Array
    views: Array
    crossed: bool
    """Whether each move is horizontal in just one of the lenses."""
    homes: Array
    """homes[lens, tile] is the tile's goal cell in the frame."""
    neighbours: Array
    half_order_ranks: Array
    low_set_ranks: Array
    directory: Array
    """See `index.directory_of`."""


@inlined
def bit_address(tables: Tables, slot: int, placement: int, blank: int) -> int:
    block = block_at(block_address(tables, slot, placement, blank))
    return row_address(tables, slot, placement) + block


@inlined
def row_address(tables: Tables, slot: int, placement: int) -> int:
    table = tables.slots[unsigned(slot)]
    return signed(table.first_bit + order_rank(tables.half_order_ranks, placement) * table.row_bits)


@inlined
def block_address(tables: Tables, slot: int, placement: int, blank: int) -> int:
    """Where in the directory `block_at` finds the entry's block."""
    cells = cells_of(placement)
    high = load_uint32(tables.slots[unsigned(slot)].high_set_ranks + 4 * (cells >> LOW_CELLS))
    row = high + signed(tables.low_set_ranks[cells & _LOW])
    return signed(tables.directory.ctypes.data) + DIRECTORY_ROW * row + blank


@inlined
def block_at(address: int) -> int:
    first_block = load_uint32((address & -DIRECTORY_ROW) + DIRECTORY_ROW - 4)
    return first_block + load_byte(address)


@inlined
def rises(distance: int, address: int) -> int:
    """1 if the entry at `address`, a neighbour of one at `distance`, is further from the goal."""
    return ~(load_byte(address >> 3) >> (address & 7) ^ (distance + 1) >> 1) & 1


@inlined
def locate(tables: Tables, lens: int, slot: int, board: Array) -> int:
    """The placement of one slot's tiles on `board`, with its distance."""
    members, placement, blank = tables.slots[slot].members, SORTED_ORDER, 0
    for cell, tile in enumerate(board):
        placement |= (members >> tables.homes[lens, tile] & 1) << tables.views[lens, cell]
        if tile == 0:
            blank = tables.views[lens, cell]
    for cell, tile in enumerate(board):
        home = tables.homes[lens, tile]
        if members >> home & 1:
            place = place_of(placement, tables.views[lens, cell])
            placement = with_tile(placement, place, place_of(members, home))
    return placement | _walk_downhill(tables, slot, placement, blank) << DISTANCE_SHIFT


@inlined
def _walk_downhill(tables: Tables, slot: int, placement: int, blank: int) -> int:
    """Recover a whole distance from single bits, by counting the moves down to the goal."""
    address = bit_address(tables, slot, placement, blank)
    odd = _colour(tables, cells_of(placement)) ^ _colour(tables, tables.slots[slot].members)
    modulo_4 = 2 * (load_byte(address >> 3) >> (address & 7) & 1) + odd
    for steps in range(_FARTHEST):
        if address == tables.slots[slot].goal:
            return steps
        placement, blank, address = _step_down(tables, slot, placement, blank, modulo_4 - steps)
    raise RuntimeError("a pattern database leads nowhere")


@inlined
def _step_down(
    tables: Tables, slot: int, placement: int, blank: int, distance: int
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
                address = bit_address(tables, slot, moved, source)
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


@inlined
def pattern_estimate(tables: Tables, board: Array) -> int:
    greatest = 0
    for lens, slots in enumerate(tables.shape):
        total = 0
        for slot in slots:
            total += locate(tables, lens, slot, board) >> DISTANCE_SHIFT
        greatest = max(greatest, total)
    return greatest


@kernel
def estimate_all(tables: Tables, boards: States, estimates: Array) -> None:
    for row, board in enumerate(boards):
        estimates[row] = pattern_estimate(tables, board)
