"""A node is a row of words: its first moves, a header, and a placement in each table.

    header  bits 0-6    its last move: four times the blank's cell, plus the move's number in MOVES
            bits 7-11   its parent's number in the batch
            bits 12-31  its state of the duplicate automaton
            bits 32-41, 42-51  its *slack* in each lookup: half of what the bound leaves after g + h
            bits 52-    g

A move changes one table's distance by 1. If that falls, the slack stays, and if it rises, the slack
drops by 1.
"""

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.domains.tiles.patterns.lookup import Tables
from pipeline.search.domains.tiles.patterns.placement import distance_of
from pipeline.search.intrinsics import copy_bytes, signed

BATCH = 32
"""The parents that are expanded together: as many as a header can number."""
RECORDED_MOVES = 32
"""A node remembers this many moves from the root, two bits each."""

PATH, HEADER, PLACEMENTS = range(3)
PARENT_SHIFT, STATE_SHIFT, SLACK_SHIFT, DEPTH_SHIFT = 7, 12, 32, 52

_SLACK_BITS = 10
ONE_SLACK = 1 << SLACK_SHIFT | 1 << SLACK_SHIFT + _SLACK_BITS
"""In both lookups. Adding it to a header raises the bound by 2 for all below the node."""
OVERDRAWN = ONE_SLACK << _SLACK_BITS - 1
"""One of these bits is set in a header whose slack has dropped below 0."""


@inlined
def field(word: int, first_bit: int, end_bit: int) -> int:
    return word >> first_bit & (1 << end_bit - first_bit) - 1


@inlined
def width_of(tables: Tables) -> int:
    """The number of words in a node, which is a constant to the compiler."""
    return PLACEMENTS + len(tables.lookups) * len(tables.lookups[0])


@inlined
def move_of(header: int) -> int:
    return field(header, 0, PARENT_SHIFT)


@inlined
def parent_of(header: int) -> int:
    return field(header, PARENT_SHIFT, STATE_SHIFT)


@inlined
def state_of(header: int) -> int:
    return field(header, STATE_SHIFT, SLACK_SHIFT)


@inlined
def depth_of(header: int) -> int:
    return header >> DEPTH_SHIFT


@inlined
def slack_shift(lookup: int) -> int:
    return SLACK_SHIFT + _SLACK_BITS * lookup


@inlined
def slack_of(header: int, lookup: int) -> int:
    return field(header, slack_shift(lookup), slack_shift(lookup + 1))


@inlined
def lookup_sum(tables: Tables, placements: Array, lookup: int) -> int:
    """One lookup's estimate: the sum of its placements' distances."""
    distance = 0
    for table in tables.lookups[lookup]:
        distance += distance_of(placements[table])
    return distance


@inlined
def copy_words(target: Array, to: int, source: Array, start: int, count: int) -> None:
    copy_bytes(
        signed(target.ctypes.data) + 8 * to, signed(source.ctypes.data) + 8 * start, 8 * count
    )
