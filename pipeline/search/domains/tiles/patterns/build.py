"""Build a table: breadth-first search from the goal, a level at a time, on whole rows of bits.

A block takes the union of what its neighbours have reached, and whatever is new to it is the next
level. That reads only blocks of one parity and writes only the others, each by one thread. So the
result does not depend on how threads interleave.
"""

from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined, kernel
from pipeline.search.domains.tiles.patterns.index import (
    LOW_CELLS,
    Index,
    half_order_ranks,
    index_of,
)
from pipeline.search.domains.tiles.patterns.pattern import MOST_TILES, Pattern
from pipeline.search.domains.tiles.patterns.placement import (
    SORTED_ORDER,
    order_rank,
    place_of,
    rotate,
    with_tile,
)
from pipeline.search.domains.tiles.patterns.planes import (
    MOST_PLANES,
    Planes,
    Shuffles,
    lined_up,
    odd_blocks,
    plane_shape,
    planes_for,
    ranked_orders,
    shuffles_for,
)
from pipeline.search.domains.tiles.puzzle import NO_CELL, neighbours
from pipeline.search.intrinsics import count_ones, prefetch, signed, trailing_zeros, unsigned


class _Graph(NamedTuple):
    odd: Array
    starts: Array
    """A block's moves are moves[starts[block] : starts[block + 1]]."""
    moves: Array
    """A move is its target block, the tile's old place and its new one, in base MOST_TILES."""
    shuffles: Shuffles


class Builder:
    """A search in progress. Between levels, `planes` and the depth are its whole state."""

    def __init__(self, pattern: Pattern) -> None:
        self.index = index = index_of(pattern)
        # A plane takes no memory until the search is deep enough to write to it.
        self.planes = tuple(np.zeros(plane_shape(index), np.int64) for _ in range(MOST_PLANES))
        self.planes[0][index.goal_block(pattern), 0] = 1
        self._graph = _graph_of(pattern, index)
        # Every block counts as just grown, since the caller may load `planes` from a checkpoint.
        self._last_grown = np.full(index.blocks, 255, np.uint8)

    def reach(self, depth: int, blocks: range) -> int:
        """Find the entries at `depth` in `blocks`, once all nearer ones are. Returns how many."""
        planes, span = (self.planes, planes_for(depth)), (blocks.start, blocks.stop)
        scratch = np.zeros((2, self.planes[0].shape[1] + 1), np.int64)
        pending = np.empty(4 * MOST_TILES, np.int64)
        return _reach(self._graph, *planes, self._last_grown, depth, span, scratch, pending)


def _graph_of(pattern: Pattern, index: Index) -> _Graph:
    reordered = np.empty((index.tiles, index.tiles, index.orders), np.uint16)
    _tabulate_reorderings(half_order_ranks(), ranked_orders(index.tiles), reordered)
    adjacent = neighbours(pattern.rows, pattern.columns)
    starts = np.zeros(index.blocks + 1, np.uint32)
    moves = np.empty(4 * index.tiles * index.blocks, np.uint32)
    _list_moves(index, adjacent, starts, moves)
    return _Graph(odd_blocks(pattern, index), starts, moves, shuffles_for(reordered))


@kernel
def _tabulate_reorderings(half_ranks: Array, orders: Array, reordered: Array) -> None:
    for order in orders:
        placement = SORTED_ORDER
        for place, tile in enumerate(order):
            placement = with_tile(placement, place, tile)
        rank = order_rank(half_ranks, placement)
        for old in range(len(order)):
            for new in range(len(order)):
                moved = rotate(placement, min(old, new), abs(new - old), old < new)
                reordered[old, new, rank] = order_rank(half_ranks, moved)


@kernel
def _list_moves(index: Index, adjacent: Array, starts: Array, moves: Array) -> None:
    count = 0
    for block, before in enumerate(index.occupied):
        waiting = before
        for old in range(index.tiles):
            source, waiting = trailing_zeros(waiting), waiting & waiting - 1
            for target in adjacent[source]:
                if target != NO_CELL and index.region[block] >> target & 1:
                    after = before ^ (1 << source | 1 << target)
                    high, low = divmod(after, 1 << LOW_CELLS)
                    rank = index.high_set_ranks[high] + index.low_set_ranks[low]
                    places = old * MOST_TILES + place_of(after, target)
                    moves[count] = index.block_of[rank, source] * MOST_TILES**2 + places
                    count += 1
        starts[block + 1] = count


@kernel
def _reach(
    graph: _Graph,
    planes: Planes,
    used: int,
    last_grown: Array,
    depth: int,
    span: tuple[int, int],
    scratch: Array,
    pending: Array,
) -> int:
    # Any plane in which the last level's code has a 1 holds that level, and nothing further.
    frontier = planes[trailing_zeros((depth - 1) // 2 + 1)]
    fresh, found = scratch[0, :-1], 0
    for block in range(*span):
        if graph.odd[block] != depth % 2:
            continue
        count = 0
        for move in graph.moves[graph.starts[block] : graph.starts[block + 1]]:
            pending[unsigned(count)] = move
            count += last_grown[unsigned(move // MOST_TILES**2)] >= depth - 1
        if count:
            _unite(graph.shuffles, frontier, pending[:count], fresh, scratch[1])
            new = _record(planes, used, block, depth // 2 + 1, fresh)
            last_grown[block] = depth if new else 0
            found += new
    return found


@inlined
def _unite(shuffles: Shuffles, frontier: Array, moves: Array, union: Array, spare: Array) -> None:
    for move in moves:
        start = signed(frontier[move // MOST_TILES**2].ctypes.data)
        prefetch(start)
        prefetch(start + 64)
    union[:] = 0
    for move in moves:
        block, places = divmod(move, MOST_TILES**2)
        old, new = divmod(places, MOST_TILES)
        row = lined_up(shuffles, old, new, frontier[block], spare)
        for word in range(len(union)):
            union[word] |= row[word]


@inlined
def _record(planes: Planes, used: int, block: int, code: int, fresh: Array) -> int:
    """Give `code` to those of `fresh` that have none. Returns how many they are."""
    for plane in range(used):
        row = planes[plane][block]
        for word in range(len(fresh)):
            fresh[word] &= ~row[word]
    for plane in range(used):
        if code >> plane & 1:
            row = planes[plane][block]
            for word in range(len(fresh)):
                row[word] |= fresh[word]
    new = 0
    for word in range(len(fresh)):
        new += count_ones(fresh[word])
    return new
