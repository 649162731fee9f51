"""How a table's entries are numbered.

An entry is a block and an order:

    . 2 . .      block: the occupied cells, and the blank's region (the free cells it can reach)
    0 . 1 .      order: the tiles as a row-by-row scan meets them, here 2 0 1

A horizontal move keeps the order and a vertical one permutes it in a fixed way, so a move maps
a whole block of k! entries onto another block.

A finished table keeps only bit 1 of each distance, as bits[order, block]: a move changes a distance
by exactly 1, so that bit says which way. Blocks that horizontal moves connect are numbered
together, which puts the entries on both sides of such a move within a few cache lines.
"""

import itertools
import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domains.tiles.patterns.pattern import MOST_CELLS, MOST_TILES, Pattern
from pipeline.search.kernel_cache import remembered

GROUP = 64
"""A finished table's rows are padded to a multiple of this many blocks."""

LOW_CELLS = 13
"""A set of cells is ranked by two lookups: its cells below this one, and the rest."""

HIGH_SETS = 1 << MOST_CELLS - LOW_CELLS

DIRECTORY_ROW = 32
"""The bytes in a row of the directory (see `directory_of`): half a cache line."""

TILE_BITS = 3
HALF_ORDER_BITS = TILE_BITS * MOST_TILES // 2


class Index(NamedTuple):
    tiles: int
    orders: int
    occupied: Array
    """For each block, the cells of the pattern's tiles as a bit mask."""
    region: Array
    """For each block, the cells that the blank reaches without moving one of them."""
    sets: Array
    """Every set of `tiles` cells, ascending."""
    low_set_ranks: Array
    high_set_ranks: Array
    """A set's rank is low_set_ranks[its low cells] + high_set_ranks[the rest]."""
    block_of: Array
    """block_of[rank of a set, cell of the blank]."""

    @property
    def blocks(self) -> int:
        return len(self.occupied)

    @property
    def entries(self) -> int:
        return self.blocks * self.orders

    @property
    def bits_shape(self) -> tuple[int, int]:
        """The shape of a finished table, in bytes."""
        return self.orders, -(-self.blocks // GROUP) * GROUP // 8

    def goal_block(self, pattern: Pattern) -> int:
        """The goal is order 0 of this block."""
        return int(self.block_of[np.searchsorted(self.sets, pattern.occupied), pattern.blank])


def index_of(pattern: Pattern) -> Index:
    return _index(pattern.rows, pattern.columns, len(pattern.homes))


@remembered
def _index(rows: int, columns: int, tiles: int) -> Index:
    sets = _cell_sets(rows * columns, tiles)
    owners, regions = _regions(rows, columns, sets)
    occupied = sets[owners]
    row_mask = (1 << columns) - 1
    tiles_by_row = [np.bitwise_count(occupied >> row * columns & row_mask) for row in range(rows)]
    numbering = np.lexsort((regions, occupied, *tiles_by_row))
    owners, regions = owners[numbering], regions[numbering]

    block_of = np.zeros((len(sets), rows * columns), np.uint32)
    for cell in range(rows * columns):
        blocks = np.flatnonzero(regions >> cell & 1)
        block_of[owners[blocks], cell] = blocks
    high_ranks = np.searchsorted(sets, np.arange(HIGH_SETS) << LOW_CELLS).astype(np.uint32)
    orders, occupied = math.factorial(tiles), occupied[numbering]
    return Index(tiles, orders, occupied, regions, sets, low_set_ranks(), high_ranks, block_of)


def directory_of(indexes: Sequence[Index]) -> Array:
    """The `block_of` of each index, one after another, packed into a third of the room.

    A set's blocks are numbered together. So its row needs only a byte for each cell, to say which
    of them has the blank there, and in its last four bytes the number of the first.
    """
    size = DIRECTORY_ROW * sum(len(index.sets) for index in indexes)
    room = np.zeros(size + DIRECTORY_ROW, np.uint8)
    directory = room[-room.ctypes.data % DIRECTORY_ROW :][:size].reshape(-1, DIRECTORY_ROW)
    start = 0
    for index in indexes:
        rows, start = directory[start : start + len(index.sets)], start + len(index.sets)
        firsts = np.unique(index.occupied, return_index=True)[1].astype(np.uint32)
        rows[:, : index.block_of.shape[1]] = index.block_of - firsts[:, None]
        rows.view(np.uint32)[:, -1] = firsts
    return directory


def _cell_sets(cells: int, size: int) -> Array:
    by_size = [np.zeros(1, np.int64)] + [np.zeros(0, np.int64)] * size
    for cell in range(cells):
        for count in range(size, 0, -1):
            by_size[count] = np.concatenate([by_size[count], by_size[count - 1] | 1 << cell])
    return by_size[size]


def _regions(rows: int, columns: int, sets: Array) -> tuple[Array, Array]:
    """Every region that the blank can have, after the rank of the set of cells that bounds it."""
    everything = (1 << rows * columns) - 1
    left_edge = sum(1 << row * columns for row in range(rows))
    owners, free = np.arange(len(sets)), sets ^ everything
    found_owners, found_regions = [], []
    while len(free):
        region, grown = np.zeros_like(free), free & -free
        while not np.array_equal(region, grown):
            region = grown
            sideways = (region << 1 & ~left_edge) | (region & ~left_edge) >> 1
            grown = (region | sideways | region << columns | region >> columns) & free
        found_owners.append(owners)
        found_regions.append(region)
        remaining = free != region
        owners, free = owners[remaining], (free ^ region)[remaining]
    return np.concatenate(found_owners), np.concatenate(found_regions)


@cache
def low_set_ranks() -> Array:
    """For the low cells of a set, their rank among as many low cells."""
    sizes = np.bitwise_count(np.arange(1 << LOW_CELLS))
    ranks = np.empty(len(sizes), np.uint16)
    for size in range(LOW_CELLS + 1):
        ranks[sizes == size] = np.arange(math.comb(LOW_CELLS, size))
    return ranks


@remembered
def half_order_ranks() -> Array:
    """An order's rank is ranks[0, its low half] + ranks[1, its high half].

    An order is packed three bits a place, and places beyond the pattern's size hold their own
    number. Place p adds p! for each earlier tile that is greater. For the high half that is all
    greater tiles less the later ones, so neither half needs the other.
    """
    half = MOST_TILES // 2
    ranks = np.zeros((2, 1 << HALF_ORDER_BITS), np.uint16)
    for tiles in itertools.permutations(range(MOST_TILES), half):
        packed = sum(tile << TILE_BITS * place for place, tile in enumerate(tiles))
        for place, tile in enumerate(tiles):
            earlier = sum(other > tile for other in tiles[:place])
            later = sum(other > tile for other in tiles[place:])
            ranks[0, packed] += earlier * math.factorial(place)
            ranks[1, packed] += (MOST_TILES - 1 - tile - later) * math.factorial(half + place)
    return ranks
