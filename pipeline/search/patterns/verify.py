"""Prove a table right by local rules, using none of the builder's moves or ranks.

Distances are exact if the goal alone is 0, neighbours differ by exactly 1, and every other
entry has a lower neighbour. An entry may be unreached only if all its neighbours are.
"""

import itertools
import math

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined, kernel
from pipeline.search.patterns.index import GROUP, UNREACHED, Index, index_of
from pipeline.search.patterns.pattern import Pattern


class Verifier:
    def __init__(self, pattern: Pattern, distances: Array, bits: Array) -> None:
        self._pattern, self._distances, self._words = pattern, distances, bits.view("<u8")
        self._index = index_of(pattern)
        self._moved = _moved_orders(self._index.tiles)

    def check(self, blocks: range) -> None:
        """Raise if a rule fails in `blocks`, which must start on a multiple of GROUP."""
        index, pattern = self._index, self._pattern
        block = _first_faulty_block(
            index,
            (pattern.rows, pattern.columns, index.goal_block(pattern)),
            self._moved,
            self._distances,
            self._words,
            (blocks.start, blocks.stop),
            np.empty((2, index.orders), np.uint8),
            np.empty(index.orders, np.uint64),
        )
        if block >= 0:
            raise RuntimeError(f"table {pattern.name} fails verification in block {block}")


def _moved_orders(tiles: int) -> Array:
    """moved[old, new, r]: the rank of order r once its tile in place `old` is in place `new`."""
    orders = np.array(list(itertools.permutations(range(tiles))))

    def ranks(orders: Array) -> Array:
        greater_before = [(orders[:, :p] > orders[:, [p]]).sum(axis=1) for p in range(tiles)]
        return np.asarray(np.dot([math.factorial(p) for p in range(tiles)], greater_before))

    orders = orders[np.argsort(ranks(orders))]
    moved = np.empty((tiles, tiles, len(orders)), np.uint16)
    for old, new in itertools.product(range(tiles), repeat=2):
        places = list(range(tiles))
        places.insert(new, places.pop(old))
        moved[old, new] = ranks(orders[:, places])
    return moved


@kernel
def _first_faulty_block(
    index: Index,
    board: tuple[int, int, int],
    moved: Array,
    distances: Array,
    words: Array,
    blocks: tuple[int, int],
    scratch: Array,
    column: Array,
) -> int:
    rows, columns, goal = board
    for block in range(*blocks):
        if block % GROUP == 0:
            for order in range(index.orders):
                column[order] = words[order, block // GROUP]
        own, lowest, gathered = distances[block], scratch[0], scratch[1]
        lowest[:] = UNREACHED
        faults = 0
        for source in range(rows * columns):
            row, place = divmod(source, columns)
            for y, x in ((row - 1, place), (row + 1, place), (row, place - 1), (row, place + 1)):
                target = y * columns + x
                on_board = 0 <= y < rows and 0 <= x < columns
                if on_board and index.occupied[block] >> source & index.region[block] >> target & 1:
                    _gather(index, moved, distances, block, source, target, gathered)
                    faults |= _compare(own, gathered, lowest)
        if block == goal:
            faults |= own[0] != 0
        for order in range(1 if block == goal else 0, index.orders):
            faults |= (own[order] != UNREACHED) & (lowest[order] >= own[order])
        for order in range(index.orders):
            faults |= (np.uint8(column[order] >> block % GROUP) ^ own[order] >> 1) & 1 != 0
        if faults:
            return block
    return -1


@inlined
def _gather(
    index: Index, moved: Array, distances: Array, block: int, source: int, target: int, into: Array
) -> None:
    """For each entry of `block`, its neighbour after the tile in `source` slides to `target`."""
    others, old, new = index.occupied[block] - (1 << source), 0, 0
    for cell in range(max(source, target)):
        old += others >> cell & (cell < source)
        new += others >> cell & (cell < target)
    row = distances[index.block_of[np.searchsorted(index.sets, others + (1 << target)), source]]
    orders = moved[old, new]
    if old == new:
        for order in range(len(into)):
            into[order] = row[order]
    else:
        for order in range(len(into)):
            into[order] = row[orders[order]]


@inlined
def _compare(own: Array, neighbours: Array, lowest: Array) -> bool:
    faulty = False
    for order in range(len(lowest)):
        low, high = min(own[order], neighbours[order]), max(own[order], neighbours[order])
        faulty |= (low != UNREACHED) & ((np.uint8(high - low) != 1) | (high == UNREACHED))
        lowest[order] = min(lowest[order], neighbours[order])
    return faulty
