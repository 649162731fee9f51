"""Where one pattern's tiles stand, in one word, and how a move changes that.

bits 0-24   the occupied cells
bits 25-48  the order of the tiles, three bits a place (see `index`)
bits 49-    the pattern's distance from its goal
"""

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.intrinsics import count_ones, signed
from pipeline.search.patterns.index import HALF_ORDER_BITS, TILE_BITS
from pipeline.search.patterns.pattern import MOST_CELLS, MOST_TILES

ORDER_SHIFT = MOST_CELLS
DISTANCE_SHIFT = ORDER_SHIFT + TILE_BITS * MOST_TILES
SORTED_ORDER = sum(place << TILE_BITS * place for place in range(MOST_TILES)) << ORDER_SHIFT

_CELLS = (1 << ORDER_SHIFT) - 1
_TILE = (1 << TILE_BITS) - 1
_HALF_ORDER = (1 << HALF_ORDER_BITS) - 1


@inlined
def cells_of(placement: int) -> int:
    return placement & _CELLS


@inlined
def distance_of(placement: int) -> int:
    return placement >> DISTANCE_SHIFT


@inlined
def order_rank(half_ranks: Array, placement: int) -> int:
    low = placement >> ORDER_SHIFT & _HALF_ORDER
    high = placement >> ORDER_SHIFT + HALF_ORDER_BITS & _HALF_ORDER
    return signed(half_ranks[0, low]) + signed(half_ranks[1, high])


@inlined
def place_of(placement: int, cell: int) -> int:
    """How many of the pattern's tiles come before `cell`."""
    return count_ones(placement & (1 << cell) - 1)


@inlined
def with_tile(placement: int, place: int, tile: int) -> int:
    shift = ORDER_SHIFT + TILE_BITS * place
    return placement & ~(_TILE << shift) | tile << shift


@inlined
def reorder(placement: int, old_place: int, new_place: int) -> int:
    """Move a tile to another place in the order. Those in between close the gap."""
    far = TILE_BITS * abs(new_place - old_place)
    span = (1 << far + TILE_BITS) - 1 << ORDER_SHIFT + TILE_BITS * min(old_place, new_place)
    up, down = (far, TILE_BITS) if old_place < new_place else (TILE_BITS, far)
    field = placement & span
    return placement ^ field | (field << up | field >> down) & span


@inlined
def slide(placement: int, source: int, target: int) -> int:
    """Move the tile in cell `source` to the free cell `target`."""
    moved = placement ^ (1 << source | 1 << target)
    return reorder(moved, place_of(placement, source), place_of(moved, target))
