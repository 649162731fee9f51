"""Read a partition's tables: the address of an entry, and its distance by a walk to the goal."""

from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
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
_NOWHERE = -1
"""Where a walk ends that began at an entry which no solvable board has."""
_LOW = (1 << LOW_CELLS) - 1
TABLE_RECORD = np.dtype(
    [
        ("first_bit", np.int64),  # the table's address in memory, counted in bits
        ("row_bits", np.int64),
        ("high_set_ranks", np.int64),  # the address of these ranks, which count directory rows
        ("goal", np.int64),  # the address of the goal's bit
        ("members", np.int64),  # the homes of its tiles, as a bit mask
    ]
)


class Tables(NamedTuple):
    """The tables of one or two lookups (see `heuristic.Lookup`), as kernels see them."""

    lookups: tuple[tuple[int, ...], ...]
    """For each lookup, its tables' numbers. A tuple's lengths are constants to the compiler."""
    records: Array
    symmetries: Array
    perpendicular: bool
    """Whether each move is horizontal in just one of the lookups."""
    homes: Array
    """homes[lookup, tile] is the tile's home on the canonical board."""
    neighbours: Array
    half_order_ranks: Array
    low_set_ranks: Array
    directory: Array
    """See `index.directory_of`."""


@inlined
def bit_address(tables: Tables, table: int, placement: int, blank: int) -> int:
    block = block_at(block_address(tables, table, placement, blank))
    return row_address(tables, table, placement) + block


@inlined
def row_address(tables: Tables, table: int, placement: int) -> int:
    record, row = tables.records[unsigned(table)], order_rank(tables.half_order_ranks, placement)
    return signed(record.first_bit + row * record.row_bits)


@inlined
def block_address(tables: Tables, table: int, placement: int, blank: int) -> int:
    """Where in the directory `block_at` finds the entry's block."""
    cells = cells_of(placement)
    high = load_uint32(tables.records[unsigned(table)].high_set_ranks + 4 * (cells >> LOW_CELLS))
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
def locate(tables: Tables, lookup: int, table: int, board: Array, known: Array) -> int:
    """The placement of one table's tiles on `board`, with its distance.

    `known` has the board's distances in the first few tables. Any other takes a walk to find.
    """
    members, placement, blank = tables.records[table].members, SORTED_ORDER, 0
    for cell, tile in enumerate(board):
        placement |= (members >> tables.homes[lookup, tile] & 1) << tables.symmetries[lookup, cell]
        if tile == 0:
            blank = tables.symmetries[lookup, cell]
    for cell, tile in enumerate(board):
        home = tables.homes[lookup, tile]
        if members >> home & 1:
            place = place_of(placement, tables.symmetries[lookup, cell])
            placement = with_tile(placement, place, place_of(members, home))
    if table < len(known):
        return placement | signed(known[table]) << DISTANCE_SHIFT
    distance = walk_downhill(tables, table, placement, blank)
    if distance == _NOWHERE:
        raise RuntimeError("a pattern database leads nowhere")
    return placement | distance << DISTANCE_SHIFT


@inlined
def walk_downhill(tables: Tables, table: int, placement: int, blank: int) -> int:
    """Recover a whole distance from single bits, by counting the moves down to the goal."""
    address = bit_address(tables, table, placement, blank)
    odd = _colour(tables, cells_of(placement)) ^ _colour(tables, tables.records[table].members)
    modulo_4 = 2 * (load_byte(address >> 3) >> (address & 7) & 1) + odd
    for steps in range(_FARTHEST):
        if address == tables.records[table].goal:
            return steps
        placement, blank, address = _step_down(tables, table, placement, blank, modulo_4 - steps)
        if address == _NOWHERE:
            break
    return _NOWHERE


@inlined
def _step_down(
    tables: Tables, table: int, placement: int, blank: int, distance: int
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
                address = bit_address(tables, table, moved, source)
                if not rises(distance, address):
                    return moved, source, address
            else:
                reached |= 1 << source
                waiting |= 1 << source
    return placement, blank, _NOWHERE


@inlined
def _colour(tables: Tables, cells: int) -> int:
    """The parity of the cells' rows and columns. Each move flips it."""
    columns, colour = tables.neighbours[0, -1], 0
    for cell in range(len(tables.neighbours)):
        colour ^= cells >> cell & (cell // columns + cell % columns)
    return colour & 1
