"""Prove a table right by local rules, with moves that are listed apart from the builder's.

Distances are exact if the goal is 0, neighbours differ by exactly 1, and every other entry has a
lower neighbour. An entry may be unreached only if all its neighbours are.
"""

import itertools
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined, kernel
from pipeline.search.domains.tiles.patterns.index import GROUP, Index, index_of
from pipeline.search.domains.tiles.patterns.pattern import MOST_TILES, Pattern
from pipeline.search.domains.tiles.patterns.planes import (
    MOST_PLANES,
    Planes,
    Shuffles,
    lined_up,
    odd_blocks,
    plane_shape,
    rank_orders,
    ranked_orders,
    ranks_in_row,
    shuffles_for,
)
from pipeline.search.intrinsics import count_ones, prefetch, signed


class _Rules(NamedTuple):
    numbering: Index
    rows: int
    columns: int
    goal: int
    odd: Array
    shuffles: Shuffles


class _Scratch(NamedTuple):
    moves: Array
    lower: Array
    higher: Array
    """The codes that an entry's neighbours may have, by plane."""
    stranded: Array
    """The entries that still lack a lower neighbour."""
    unlike: Array
    """Where one neighbour's code is not the lower, and where it is not the higher."""
    spare: Array


class Verifier:
    def __init__(self, pattern: Pattern) -> None:
        self._name, index = pattern.name, index_of(pattern)
        self._rules = _Rules(
            index,
            pattern.rows,
            pattern.columns,
            index.goal_block(pattern),
            odd_blocks(pattern, index),
            shuffles_for(_moved_orders(index.tiles)),
        )

    def check_distances(self, planes: Planes, used: int, blocks: range) -> None:
        """Raise if the codes in the first `used` planes break a rule in `blocks`."""
        words = plane_shape(self._rules.numbering)[1]
        shapes = [(4 * MOST_TILES, 3), *[(MOST_PLANES, words)] * 2, words, (2, words), words + 1]
        scratch = _Scratch(*(np.zeros(shape, np.int64) for shape in shapes))
        self._accept(_first_broken(self._rules, planes, used, (blocks.start, blocks.stop), scratch))

    def check_bits(self, lowest: Array, bits: Array, blocks: range) -> None:
        """Raise unless `bits` agree with plane 0. `blocks` must start on a multiple of GROUP."""
        ranks = ranks_in_row(self._rules.numbering.tiles)
        span, column = (blocks.start, blocks.stop), np.zeros(64, np.int64)
        self._accept(_first_unequal(lowest, ranks, bits.view("<i8"), span, column))

    def _accept(self, faulty_block: int) -> None:
        if faulty_block >= 0:
            raise RuntimeError(f"table {self._name} fails verification in block {faulty_block}")


def _moved_orders(tiles: int) -> Array:
    """moved[old, new, r]: the rank of order r once its tile in place `old` is in place `new`."""
    orders = ranked_orders(tiles)
    moved = np.empty((tiles, tiles, len(orders)), np.uint16)
    for old, new in itertools.product(range(tiles), repeat=2):
        places = list(range(tiles))
        places.insert(new, places.pop(old))
        moved[old, new] = rank_orders(orders[:, places])
    return moved


@kernel
def _first_broken(
    rules: _Rules, planes: Planes, used: int, span: tuple[int, int], scratch: _Scratch
) -> int:
    for block in range(*span):
        moves = scratch.moves[: _list_moves(rules, block, scratch.moves)]
        for move in moves:
            for plane in range(used):
                prefetch(signed(planes[plane][move[0]].ctypes.data))
        _expect(planes, used, block, rules.odd[block], scratch)
        faults = 0
        if block == rules.goal:
            for plane in range(used):
                faults |= planes[plane][block, 0] & 1 != (plane == 0)
            scratch.stranded[0] &= ~1
        for move in moves:
            faults |= _compare(rules.shuffles, planes, used, move, scratch)
        for word in range(len(scratch.stranded)):
            faults |= scratch.stranded[word]
        if faults:
            return block
    return -1


@inlined
def _list_moves(rules: _Rules, block: int, moves: Array) -> int:
    """For each move: the block that it leads to, and the tile's old place and new one."""
    index, count = rules.numbering, 0
    for source in range(rules.rows * rules.columns):
        if index.occupied[block] >> source & 1:
            others = index.occupied[block] - (1 << source)
            row, column = divmod(source, rules.columns)
            for down, right in ((-1, 0), (1, 0), (0, -1), (0, 1)):
                target = source + down * rules.columns + right
                on_board = 0 <= row + down < rules.rows and 0 <= column + right < rules.columns
                if on_board and index.region[block] >> target & 1:
                    moves[count, 0] = index.block_of[_rank(index, others + (1 << target)), source]
                    moves[count, 1] = count_ones(others & (1 << source) - 1)
                    moves[count, 2] = count_ones(others & (1 << target) - 1)
                    count += 1
    return count


@inlined
def _rank(index: Index, cells: int) -> int:
    """A binary search without branches."""
    first, size = 0, len(index.sets)
    while size > 1:
        first += size // 2 * (index.sets[first + size // 2] <= cells)
        size -= size // 2
    return first


@inlined
def _expect(planes: Planes, used: int, block: int, odd: int, scratch: _Scratch) -> None:
    """An odd distance shares its code with the one below it, and an even with the one above."""
    same, other = (scratch.lower, scratch.higher) if odd else (scratch.higher, scratch.lower)
    reached, carry = scratch.stranded, scratch.unlike[0]
    reached[:] = 0
    for plane in range(used):
        own = planes[plane][block]
        for word in range(len(reached)):
            same[plane, word] = own[word]
            reached[word] |= own[word]
    for word in range(len(reached)):
        carry[word] = reached[word]
    for plane in range(used):
        for word in range(len(reached)):
            other[plane, word] = same[plane, word] ^ carry[word]
            carry[word] &= same[plane, word] if odd else ~same[plane, word]


@inlined
def _compare(shuffles: Shuffles, planes: Planes, used: int, move: Array, scratch: _Scratch) -> int:
    """Nonzero if some entry's neighbour by `move` is neither one lower nor one higher."""
    not_lower, not_higher = scratch.unlike[0], scratch.unlike[1]
    not_lower[:], not_higher[:] = 0, 0
    for plane in range(used):
        row = lined_up(shuffles, move[1], move[2], planes[plane][move[0]], scratch.spare)
        for word in range(len(not_lower)):
            not_lower[word] |= row[word] ^ scratch.lower[plane, word]
            not_higher[word] |= row[word] ^ scratch.higher[plane, word]
    faults = 0
    for word in range(len(not_lower)):
        faults |= not_lower[word] & not_higher[word]
        scratch.stranded[word] &= not_lower[word]
    return faults


@kernel
def _first_unequal(
    lowest: Array, ranks: Array, words: Array, span: tuple[int, int], column: Array
) -> int:
    for word in range(lowest.shape[1]):
        own_ranks = ranks[64 * word : 64 * word + 64]
        for block in range(*span):
            if block % GROUP == 0:
                for bit, rank in enumerate(own_ranks):
                    column[bit] = words[rank, block // GROUP]
            faults = 0
            for bit in range(len(own_ranks)):
                faults |= ~(column[bit] >> block % GROUP ^ lowest[block, word] >> bit)
            if faults & 1:
                return block
    return -1
