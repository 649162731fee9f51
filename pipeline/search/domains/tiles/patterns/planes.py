"""A table's whole distances, held so that one instruction works on 64 entries.

A block's distances are all even or all odd. So an entry keeps only a code: half its distance plus
one, or 0 while it is unreached. Plane p holds bit p of every code, in a row for each block.

A move permutes the bits of a row. To make that cheap, the 24 orders that differ only in how the
first four tiles share their places lie in three adjacent bytes. A move takes each such triple to
another, and rearranges it in one of ten ways, which takes three array reads.
"""

import itertools
import math
from functools import cache
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined, kernel
from pipeline.search.domains.tiles.patterns.index import GROUP, Index
from pipeline.search.domains.tiles.patterns.pattern import Pattern
from pipeline.search.intrinsics import load_byte, load_uint32, signed, store_uint32, unsigned

Planes = tuple[Array, ...]
"""planes[p][block] is a row of words."""

MOST_PLANES = 7

_TRIPLE_TILES = 4
_TRIPLE_BITS = 24


class Shuffles(NamedTuple):
    """The permutations of a row, by the places in the order that a tile leaves and takes."""

    recipes: Array
    """recipes[old, new, triple] is two offsets in bytes: of its source in a row, and in `ways`."""
    ways: Array
    """ways[way, n, value] is what a source's nth byte gives to the triple."""


def planes_for(distance: int) -> int:
    return (distance // 2 + 1).bit_length()


def plane_shape(index: Index) -> tuple[int, int]:
    return index.blocks, -(-index.orders // 64)


def odd_blocks(pattern: Pattern, index: Index) -> Array:
    """Which blocks lie at odd distances: a move takes one tile to a cell of the other colour."""
    cells = range(pattern.rows * pattern.columns)
    dark = sum(1 << cell for cell in cells if sum(divmod(cell, pattern.columns)) % 2)
    return np.asarray(np.bitwise_count((index.occupied ^ pattern.occupied) & dark) & 1)


@cache
def ranked_orders(tiles: int) -> Array:
    """Every order, by its rank."""
    orders = np.array(list(itertools.permutations(range(tiles))))
    return np.asarray(orders[np.argsort(rank_orders(orders))])


def rank_orders(orders: Array) -> Array:
    places = range(orders.shape[1])
    greater_before = [(orders[:, :p] > orders[:, [p]]).sum(axis=1) for p in places]
    return np.asarray(np.dot([math.factorial(p) for p in places], greater_before))


@cache
def ranks_in_row(tiles: int) -> Array:
    """The rank of the order that each bit of a row stands for. Bit 0 is rank 0."""
    orders = ranked_orders(tiles)
    is_first = orders < _TRIPLE_TILES
    within = rank_orders(orders[is_first].reshape(len(orders), -1))
    return np.lexsort((within, *np.where(is_first, 0, -orders).T))


def shuffles_for(moved: Array) -> Shuffles:
    """Tabulate the shuffles. moved[old, new, rank] is an order's rank after a tile's move."""
    ranks = ranks_in_row(len(moved))
    sources = np.argsort(ranks)[moved[:, :, ranks]].reshape(-1, min(len(ranks), _TRIPLE_BITS))
    triples, bits = np.divmod(sources, _TRIPLE_BITS)
    spelled = bits.astype(np.uint8, "C").view(f"S{bits.shape[1]}").ravel()  # faster to sort
    _, examples, way = np.unique(spelled, return_index=True, return_inverse=True)
    values = np.arange(256) << np.array([[0], [8], [16]])
    taken = values[..., None] >> bits[examples, None, None] & 1
    ways = (taken << np.arange(bits.shape[1])).sum(axis=-1).astype(np.uint32)
    recipes = np.stack([3 * triples[:, 0], ways[0].nbytes * way], axis=-1).astype(np.uint16)
    return Shuffles(recipes.reshape(len(moved), len(moved), -1, 2), ways)


@inlined
def lined_up(shuffles: Shuffles, old: int, new: int, row: Array, spare: Array) -> Array:
    """The `row` of the block that a move leads to, with each bit beside the entry it came from.

    `spare` may hold the result. It must be a word longer than a row, and begin as zeros.
    """
    if old == new:
        return row
    recipes, target = shuffles.recipes[unsigned(old), unsigned(new)], signed(spare.ctypes.data)
    for triple in range(len(recipes)):
        source = signed(row.ctypes.data) + recipes[triple, 0]
        way, bits = signed(shuffles.ways.ctypes.data) + recipes[triple, 1], 0
        for n in range(3):
            bits |= load_uint32(way + 4 * (256 * n + load_byte(source + n)))
        store_uint32(target + 3 * triple, bits)
    return spare


def pack(index: Index, lowest: Array, bits: Array, blocks: range) -> None:
    """Fill in a finished table from plane 0. `blocks` must start on a multiple of GROUP."""
    span, column = (blocks.start, blocks.stop), np.zeros(GROUP, np.int64)
    _pack(lowest, ranks_in_row(index.tiles), bits.view("<i8"), span, column)


@kernel
def _pack(lowest: Array, ranks: Array, words: Array, span: tuple[int, int], column: Array) -> None:
    for word in range(lowest.shape[1]):
        for first in range(*span, GROUP):
            column[:] = 0
            for n in range(min(GROUP, span[1] - first)):
                column[n] = ~lowest[first + n, word]
            for bit, rank in enumerate(ranks[64 * word : 64 * word + 64]):
                across = 0
                for n in range(GROUP):
                    across |= (column[n] >> bit & 1) << n
                words[rank, first // GROUP] = across
