"""`pdb` for the generic searches, updated move by move.

A move shifts one tile, so in each lookup it changes one table's distance, by 1. That table's bit
says which way. Reading it is mostly a wait for memory. So a state is *prepared* as soon as its
parent shows that the search will come to it: the bits of its children are fetched then, and read
when the search arrives.

The notes on a state are in a *row*, which is numbered by its depth and the move that led to it.
"""

from typing import Any, NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.domains.tiles.patterns.lookup import bit_address, rises
from pipeline.search.domains.tiles.patterns.placement import (
    DISTANCE_SHIFT,
    TABLE_SHIFT,
    distance_of,
    jump,
)
from pipeline.search.domains.tiles.patterns.values import Paths, Values, look_up
from pipeline.search.domains.tiles.puzzle import MOVES, NO_CELL, Puzzle, neighbours
from pipeline.search.intrinsics import prefetch_near, signed, trailing_zeros, unsigned

TRACKED_DEPTHS = 512
"""No optimal path is this long. Further down, each board is looked up afresh."""

_DEGREE = len(MOVES)
_NO_TABLE = -1
_SPARE_ROW = (TRACKED_DEPTHS + 1) * _DEGREE
"""For a board that is not tracked."""
_SLIDE = np.dtype(
    [
        ("cell", np.uint8),  # of the tile, on the board. The other cells are canonical ones.
        ("lookup", np.uint8),
        ("source", np.uint8),
        ("forwards", np.bool_),
        ("both", np.int32),  # a mask of the two cells
        ("before", np.int32),  # these two are for `placement.jump`
        ("between", np.int32),
    ],
    align=True,
)
_CHANGE = np.dtype(
    [
        ("total", np.int64),  # the lookup's sum before the move
        ("placement", np.int64),  # after the move, but until its bit is read with the old distance
        ("address", np.int64),  # of its bit, or 0 if the tile that moves is in no table
    ]
)
_LEVEL = np.dtype(
    [
        ("prepared", np.int64),  # the moves to those of its children that are, as a bit mask
        ("estimates", np.int32, _DEGREE),  # of its children
    ]
)


class PatternSums(NamedTuple):
    """A `Tracking` heuristic: the greatest of the lookups' sums."""

    values: Values
    paths: Paths
    moves: Array
    """For each cell of the blank, its legal moves as a bit mask."""
    slides: Array
    """For each cell of the blank, move and lookup. One in which the move is horizontal is first."""
    table_of: Array
    """For each lookup and tile."""
    placements: Array
    """For each row and table."""
    changes: Array
    """For each row, move and lookup."""
    levels: Array
    """For each depth, of the state that was last tracked there."""

    def estimate(self, problem: Any, state: Array) -> float:
        placements, greatest = self.placements[_SPARE_ROW], 0
        look_up(self.values, self.paths, state, placements)
        for lookup in range(len(self.values.tables.lookups)):
            greatest = max(greatest, _sum(self, placements, lookup))
        return float(greatest)

    def track(self, problem: Any, state: Array, move: int, depth: int, room: float) -> None:
        if depth >= TRACKED_DEPTHS:
            return
        blank, level, row = state[-1], self.levels[unsigned(depth)], _row(depth, move)
        moves = self.moves[blank] & ~(_way_back(move) if depth else 0)
        if not (depth and self.levels[unsigned(depth - 1)].prepared >> move & 1):
            look_up(self.values, self.paths, state, self.placements[row])
            _fetch_changes(self, state, blank, row, moves)

        promising = 0
        while moves:
            onward, moves = unsigned(trailing_zeros(moves)), moves & moves - 1
            level.estimates[onward] = estimate = _read_changes(self, row, onward, room)
            promising |= (estimate <= room) << signed(onward)
        level.prepared = promising
        while promising:
            move, promising = trailing_zeros(promising), promising & promising - 1
            _prepare(self, state, self.slides[blank, unsigned(move), 0].cell, row, move, depth + 1)

    def estimate_child(self, problem: Any, child: Array, move: int, depth: int) -> float:
        if depth >= TRACKED_DEPTHS:
            return self.estimate(problem, child)
        return float(self.levels[unsigned(depth)].estimates[unsigned(move)])


def pattern_sums(values: Values, puzzle: Puzzle) -> PatternSums:
    (lookups, parts), rows = np.shape(values.tables.lookups), _SPARE_ROW + 1
    adjacent = neighbours(puzzle.rows, puzzle.columns)
    table_of = np.full(values.tables.homes.shape, _NO_TABLE)
    for table, part in enumerate(values.parts):
        table_of[table // parts, part["tiles"][: part["size"]]] = table
    return PatternSums(
        values,
        values.paths(),
        moves=(adjacent != NO_CELL) @ (1 << np.arange(_DEGREE)),
        slides=_slides(values, adjacent),
        table_of=table_of,
        placements=np.empty((rows, lookups * parts), np.int64),
        changes=np.empty((rows, _DEGREE, lookups), _CHANGE),
        levels=np.empty(TRACKED_DEPTHS, _LEVEL),
    )


def _slides(values: Values, adjacent: Array) -> Array:
    canonical = values.tables.symmetries.T
    sources, targets = canonical[adjacent], canonical[:, None]
    low, high = 1 << np.minimum(sources, targets), 1 << np.maximum(sources, targets)
    slides = np.zeros(sources.shape, _SLIDE)
    slides["cell"], slides["source"] = adjacent[..., None], sources
    slides["forwards"], slides["both"] = sources < targets, low | high
    slides["before"], slides["between"] = low - 1, high - 2 * low
    slides["lookup"] = np.arange(canonical.shape[1])
    return np.take_along_axis(slides, np.argsort(slides["between"] != 0), -1)


@inlined
def _row(depth: int, move: int) -> int:
    return unsigned(depth * _DEGREE + move)


@inlined
def _way_back(move: int) -> int:
    """As a bit mask."""
    return 1 << _DEGREE - 1 - move


@inlined
def _sum(sums: PatternSums, placements: Array, lookup: int) -> int:
    parts, total = len(sums.values.tables.lookups[0]), 0
    for part in range(parts):
        total += distance_of(placements[lookup * parts + part])
    return total


@inlined
def _fetch_changes(sums: PatternSums, board: Array, blank: int, row: int, moves: int) -> None:
    tables = sums.values.tables
    while moves:
        move, moves = unsigned(trailing_zeros(moves)), moves & moves - 1
        for n in range(len(tables.lookups)):
            slide, change = sums.slides[blank, move, n], sums.changes[row, move, n]
            table = sums.table_of[slide.lookup, board[slide.cell]]
            change.total, change.address = _sum(sums, sums.placements[row], slide.lookup), 0
            if table == _NO_TABLE:
                continue
            placement = sums.placements[row, unsigned(table)] ^ slide.both
            if n or not tables.perpendicular:
                placement = jump(placement, slide.before, slide.between, slide.forwards)
            address = bit_address(tables, table, placement, slide.source)
            change.placement, change.address = placement, address
            prefetch_near(address >> 3)


@inlined
def _read_changes(sums: PatternSums, row: int, move: int, room: float) -> int:
    """The child's estimate. If that is within `room`, its changes have their new distances."""
    greatest = 0
    for n in range(len(sums.values.tables.lookups)):
        change, rise = sums.changes[row, move, n], 0
        if n and greatest > max(room, change.total):
            break  # this lookup cannot be the greater, so its bit is not waited for
        if change.address:
            rise = 2 * rises(distance_of(change.placement), change.address) - 1
            change.placement += rise << DISTANCE_SHIFT
        greatest = max(greatest, change.total + rise)
    return greatest


@inlined
def _prepare(
    sums: PatternSums, board: Array, blank: int, parent: int, move: int, depth: int
) -> None:
    """A child, from its parent's row. The parent's `board` serves for all but the way back."""
    lookups, row = sums.values.tables.lookups, _row(depth, move)
    for table in range(len(lookups) * len(lookups[0])):
        sums.placements[row, table] = sums.placements[parent, table]
    for n in range(len(lookups)):
        change = sums.changes[parent, unsigned(move), n]
        if change.address:
            sums.placements[row, unsigned(change.placement >> TABLE_SHIFT)] = change.placement
    _fetch_changes(sums, board, blank, row, sums.moves[blank] & ~_way_back(move))
