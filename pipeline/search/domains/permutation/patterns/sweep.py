"""Passes over a pattern's entries in order: breadth-first search, and its verification.

Entries that are close differ only in their last digits, and so do their neighbours under any one
move. A `Cursor` keeps the partial sums, so an edge costs a digit or two, and seldom a cache miss.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined, kernel
from pipeline.search.domains.permutation.patterns.index import (
    Slots,
    add_piece,
    add_team,
    digits_of,
    entries_of,
    lay_team,
    slots_of,
)
from pipeline.search.domains.permutation.patterns.points import Points, Team
from pipeline.search.intrinsics import unsigned
from pipeline.search.tables import chunks_of

FAR = 255
"""The entry of a pattern that needs at least so many moves, or cannot reach the goal."""

_CHUNK = 1 << 21

Mapper = Callable[[Callable[[range], Any], Sequence[range]], Iterator[Any]]


class Cursor(NamedTuple):
    """A *view* is the pattern after some move. The last view is the pattern itself."""

    slots: Slots
    codes: Array
    """For each slot, point and view."""
    firsts: Array
    """The first slot of each digit."""
    spans: Array
    """How many entries share the digits before each."""
    points: Array
    held: Array
    indexes: Array
    """For each digit and view, the sum of the digits before it. The last row has them all."""
    taken: Array


class Sweeps:
    """Any number of threads may sweep one table."""

    def __init__(self, points: Points, teams: Sequence[Team]) -> None:
        self.entries, self.slots = int(entries_of(teams)), slots_of(points, teams)
        self.chunks = chunks_of(self.entries, _CHUNK)
        self.teams = [digit.team for digit in digits_of(teams)]
        self._firsts = np.cumsum([0, *(len(team.pieces) for team in self.teams[:-1])])
        self._forward = self._codes(points.after)
        self._backward = self._codes(np.argsort(points.after))
        self._still = self._codes(points.after[:0])
        self.goals = np.unique(self.indexes(points.goals))

    def indexes(self, points: Array) -> Array:
        found = np.empty(len(points), np.int64)
        _rank_each(self._cursor(self._still), points, found)
        return found

    def points(self, indexes: Array) -> Array:
        """For each index, the point of each piece of `teams`."""
        found = np.empty((len(indexes), self.slots.pieces.max() + 1), np.uint16)
        _lay_each(self._cursor(self._still), np.array(indexes, np.int64), found)
        return found

    def start(self, table: Array) -> None:
        table[:] = FAR
        table[self.goals] = 0

    def levels(self, table: Array, first: int, on_threads: Mapper) -> Iterator[int]:
        """Search on from a depth. Gives the size of each level, once the next one is marked.

        It stops short of FAR, which then also stands for the levels that a byte cannot hold.
        """
        for depth in range(first, FAR):
            counts = on_threads(partial(_count, table, depth), self.chunks)
            size, unreached = map(sum, zip(*counts, strict=True))
            if not size:
                return
            step = self._spread if size < unreached else self._gather
            list(on_threads(partial(step, table, depth), self.chunks))
            yield size

    def count_wrong(self, table: Array, chunk: range) -> int:
        """Only true distances are 0 at the goals, and elsewhere 1 more than a best successor's."""
        goals = self.goals[(self.goals >= chunk.start) & (self.goals < chunk.stop)]
        zeros = np.flatnonzero(table[chunk.start : chunk.stop] == 0) + chunk.start
        wrong = _count_wrong(self._cursor(self._forward), table, chunk.start, chunk.stop)
        return wrong + len(np.setxor1d(goals, zeros))

    def _spread(self, table: Array, depth: int, chunk: range) -> None:
        _mark_neighbours(
            self._cursor(self._backward), table, _holding(table, depth, chunk), depth + 1
        )

    def _gather(self, table: Array, depth: int, chunk: range) -> None:
        """`_spread` from the unreached entries, which is quicker once few are left."""
        _mark_if_next_to(self._cursor(self._forward), table, _holding(table, FAR, chunk), depth)

    def _codes(self, moves: Array) -> Array:
        views = np.vstack([moves, np.arange(moves.shape[1])])
        return np.ascontiguousarray(self.slots.codes[:, views.T])

    def _cursor(self, codes: Array) -> Cursor:
        spans = np.array([self.entries, *self.slots.units[self._firsts]])
        indexes, taken = np.zeros((2, len(spans), codes.shape[2]), np.int64)
        indexes[1:] = self.entries  # which is no entry, so the first visit starts afresh
        points, held = np.zeros((2, len(codes)), np.int64)
        return Cursor(self.slots, codes, self._firsts, spans, points, held, indexes, taken)


def _count(table: Array, depth: int, chunk: range) -> tuple[int, int]:
    part = table[chunk.start : chunk.stop]
    return int(np.count_nonzero(part == depth)), int(np.count_nonzero(part == FAR))


def _holding(table: Array, value: int, chunk: range) -> Array:
    return np.flatnonzero(table[chunk.start : chunk.stop] == value) + chunk.start


@inlined
def _visit(cursor: Cursor, index: int) -> None:
    own, digit = unsigned(cursor.codes.shape[2] - 1), len(cursor.firsts) - 1
    while unsigned(index - cursor.indexes[unsigned(digit), own]) >= unsigned(cursor.spans[digit]):
        digit -= 1
    for changed in range(digit, len(cursor.firsts)):
        at = unsigned(changed)
        value = (index - cursor.indexes[at, own]) // cursor.spans[unsigned(changed + 1)]
        lay_team(cursor.slots, cursor.firsts[at], value, cursor.taken[at, own], cursor.points)
        _add_digit(cursor, changed)


@inlined
def _add_digit(cursor: Cursor, digit: int) -> None:
    slots, first = cursor.slots, unsigned(cursor.firsts[unsigned(digit)])
    copies, twists, unit = slots.copies[first], slots.twists[first], slots.units[first]
    indexes, taken = cursor.indexes[unsigned(digit)], cursor.taken[unsigned(digit)]
    sums, now_taken = cursor.indexes[unsigned(digit + 1)], cursor.taken[unsigned(digit + 1)]
    if copies == 1:
        codes = cursor.codes[first, unsigned(cursor.points[first])]
        for view in range(len(codes)):
            sums[view], now_taken[view] = add_piece(
                codes[view], unit * twists, indexes[view], taken[view]
            )
        return
    held = cursor.held[:copies]
    for view in range(len(sums)):
        for member in range(copies):
            slot = cursor.firsts[digit] + member
            held[member] = cursor.codes[slot, cursor.points[slot], view]
        sums[view], now_taken[view] = add_team(held, twists, unit, indexes[view], taken[view])


@kernel
def _mark_neighbours(cursor: Cursor, table: Array, level: Array, depth: int) -> None:
    neighbours = cursor.indexes[-1][:-1]
    for index in level:
        _visit(cursor, index)
        for neighbour in neighbours:
            # Threads that race here write the same value.
            table[unsigned(neighbour)] = min(table[unsigned(neighbour)], depth)


@kernel
def _mark_if_next_to(cursor: Cursor, table: Array, unreached: Array, depth: int) -> None:
    for index in unreached:
        _visit(cursor, index)
        table[unsigned(index)] = depth + 1 if _least_neighbour(cursor, table) == depth else FAR


@inlined
def _least_neighbour(cursor: Cursor, table: Array) -> int:
    least = FAR - 1
    for neighbour in cursor.indexes[-1][:-1]:
        least = min(least, table[unsigned(neighbour)])
    return least


@kernel
def _count_wrong(cursor: Cursor, table: Array, start: int, stop: int) -> int:
    wrong = 0
    for index in range(start, stop):
        _visit(cursor, index)
        least, entry = _least_neighbour(cursor, table), table[unsigned(index)]
        wrong += (entry != 0 and entry != least + 1) or cursor.indexes[-1, -1] != index
    return wrong


@kernel
def _rank_each(cursor: Cursor, points: Array, indexes: Array) -> None:
    for row in range(len(points)):
        for slot, piece in enumerate(cursor.slots.pieces):
            cursor.points[slot] = points[row, piece]
        for digit in range(len(cursor.firsts)):
            _add_digit(cursor, digit)
        indexes[row] = cursor.indexes[-1, -1]


@kernel
def _lay_each(cursor: Cursor, indexes: Array, points: Array) -> None:
    for row, index in enumerate(indexes):
        _visit(cursor, index)
        for slot, point in enumerate(cursor.points):
            points[row, cursor.slots.pieces[slot]] = point
