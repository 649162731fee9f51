"""A *placement* is a pattern's abstract state, less the blank, packed into one word.

bits 0-24   the occupied cells
bits 25-48  the order of the tiles, three bits a place (see `index`)
bits 49-56  the pattern's distance from its goal
bits 57-    in the solver, the number of the pattern's table in `Tables`
"""

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.domains.tiles.patterns.index import HALF_ORDER_BITS, TILE_BITS
from pipeline.search.domains.tiles.patterns.pattern import MOST_CELLS, MOST_TILES
from pipeline.search.intrinsics import count_ones, signed

ORDER_SHIFT = MOST_CELLS
DISTANCE_SHIFT = ORDER_SHIFT + TILE_BITS * MOST_TILES
TABLE_SHIFT = DISTANCE_SHIFT + 8
SORTED_ORDER = sum(place << TILE_BITS * place for place in range(MOST_TILES)) << ORDER_SHIFT

_CELLS = (1 << ORDER_SHIFT) - 1
_TILE = (1 << TILE_BITS) - 1
_HALF_ORDER = (1 << HALF_ORDER_BITS) - 1


@inlined
def cells_of(placement: int) -> int:
    return placement & _CELLS


@inlined
def distance_of(placement: int) -> int:
    return placement >> DISTANCE_SHIFT & (1 << TABLE_SHIFT - DISTANCE_SHIFT) - 1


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
def rotate(placement: int, first: int, passed: int, forwards: bool) -> int:
    """Move a tile past `passed` others in the order, from the place `first` or else to it."""
    far = TILE_BITS * passed
    span = (1 << TILE_BITS << far) - 1 << ORDER_SHIFT + TILE_BITS * first
    up, down = (far, TILE_BITS) if forwards else (TILE_BITS, far)
    field = placement & span
    return placement ^ field | (field << up | field >> down) & span


@inlined
def jump(placement: int, before: int, between: int, forwards: bool) -> int:
    """Reorder the tiles for a move, given masks of the cells `before` and `between` its ends."""
    return rotate(
        placement, count_ones(placement & before), count_ones(placement & between), forwards
    )


@inlined
def slide(placement: int, source: int, target: int) -> int:
    """Move the tile in cell `source` to the free cell `target`."""
    low, high = 1 << min(source, target), 1 << max(source, target)
    return jump(placement ^ (low | high), low - 1, high - 2 * low, source < target)
