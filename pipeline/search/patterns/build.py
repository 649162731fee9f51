"""Build a table: breadth-first search from the goal, a level at a time, with no queue.

A level reads only blocks of one parity and writes only the others, always the same value. So
threads may share a level freely, and the result does not depend on how they interleave.
"""

import itertools
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined, kernel
from pipeline.search.domains.tiles.puzzle import NO_CELL, neighbours
from pipeline.search.intrinsics import match_64_bytes, signed, trailing_zeros, unsigned
from pipeline.search.patterns.index import (
    GROUP,
    LOW_CELLS,
    UNREACHED,
    Index,
    half_order_ranks,
    index_of,
)
from pipeline.search.patterns.pattern import Pattern
from pipeline.search.patterns.placement import (
    SORTED_ORDER,
    order_rank,
    place_of,
    reorder,
    with_tile,
)


class _Search(NamedTuple):
    distances: Array
    last_written: Array
    """For each block, the last level that may have entries in it."""
    neighbours: Array
    reordered: Array
    """reordered[old place, new place, order] is the order after a tile changes places."""


class Builder:
    """A search in progress. Between levels, `distances` and the depth are its whole state."""

    def __init__(self, pattern: Pattern) -> None:
        self.index = index = index_of(pattern)
        self.distances = np.full(index.distances_shape, UNREACHED, np.uint8)
        self.distances[index.goal_block(pattern), 0] = 0
        reordered = np.empty((index.tiles, index.tiles, index.orders), np.uint16)
        orders = np.array(list(itertools.permutations(range(index.tiles))))
        _tabulate_reorderings(half_order_ranks(), orders, reordered)
        # Every block is suspect at first, since the caller may load `distances` from a checkpoint.
        last_written = np.full(index.blocks, UNREACHED, np.uint8)
        adjacent = neighbours(pattern.rows, pattern.columns)
        self._search = _Search(self.distances, last_written, adjacent, reordered)

    def expand(self, depth: int, blocks: range) -> int:
        """Reach the neighbours of the entries at `depth` in `blocks`. Returns how many were."""
        frontier = np.empty(self.index.orders, np.uint16)
        return _expand(self.index, self._search, depth, blocks.start, blocks.stop, frontier)

    def pack(self, bits: Array, blocks: range) -> None:
        """Copy bit 1 of the distances into `bits`. `blocks` must start on a multiple of GROUP."""
        column = np.empty((GROUP // 8, self.index.orders), np.uint8)
        _pack(self.distances, bits.view("<i8"), blocks.start, blocks.stop, column)


@kernel
def _tabulate_reorderings(half_ranks: Array, orders: Array, reordered: Array) -> None:
    for order in orders:
        placement = SORTED_ORDER
        for place, tile in enumerate(order):
            placement = with_tile(placement, place, tile)
        rank = order_rank(half_ranks, placement)
        for old in range(len(order)):
            for new in range(len(order)):
                reordered[old, new, rank] = order_rank(half_ranks, reorder(placement, old, new))


@kernel
def _expand(index: Index, search: _Search, depth: int, start: int, stop: int, buffer: Array) -> int:
    expanded = 0
    for block in range(start, stop):
        if search.last_written[block] < depth:
            continue
        frontier = buffer[: _find(search.distances[block], depth, buffer)]
        if len(frontier) == 0:
            continue
        expanded += len(frontier)
        occupied = index.occupied[block]
        for target, adjacent in enumerate(search.neighbours):
            if index.region[block] >> target & 1:
                for source in adjacent:
                    if source != NO_CELL and occupied >> source & 1:
                        _apply_move(index, search, occupied, source, target, frontier, depth + 1)
    return expanded


@inlined
def _find(row: Array, depth: int, buffer: Array) -> int:
    count = 0
    for first in range(0, len(row), GROUP):
        matches = match_64_bytes(row.ctypes.data + first, depth)
        while matches:
            buffer[unsigned(count)] = first + trailing_zeros(matches)
            count += 1
            matches &= matches - 1
    return count


@inlined
def _apply_move(
    index: Index,
    search: _Search,
    before: int,
    source: int,
    target: int,
    frontier: Array,
    depth: int,
) -> None:
    after = before ^ (1 << source | 1 << target)
    rank = index.high_set_ranks[after >> LOW_CELLS] + index.low_set_ranks[after % (1 << LOW_CELLS)]
    block = index.block_of[rank, source]
    search.last_written[block] = depth
    row = search.distances[block]
    old_place, new_place = place_of(before, source), place_of(after, target)
    if old_place == new_place:
        for order in frontier:
            row[order] = min(row[order], depth)
    else:
        reordered = search.reordered[old_place, new_place]
        for order in frontier:
            row[reordered[order]] = min(row[reordered[order]], depth)


@kernel
def _pack(distances: Array, words: Array, start: int, stop: int, column: Array) -> None:
    for first in range(start, stop, GROUP):
        column[:] = 0
        for block in range(first, min(first + GROUP, stop)):
            row, byte, bit = distances[block], column[(block - first) // 8], block % 8
            for order in range(len(byte)):
                byte[order] |= (row[order] >> 1 & 1) << bit
        for order in range(len(words)):
            word = 0
            for n in range(GROUP // 8):
                word |= signed(column[n, order]) << 8 * n
            words[order, first // GROUP] = word
