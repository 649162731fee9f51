"""Loaded tables, and every sound way to read them. The estimate is the greatest entry.

A symmetric image of a state is as far from the goal as the state, so a table also serves for the
images of its pieces. So is the inverse of a state, if the pieces are distinct and every move has an
opposite: a solution of the one, played backward, solves the other.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.compiled import inlined
from pipeline.search.domains.permutation.definition import Definition
from pipeline.search.domains.permutation.patterns.index import (
    Slots,
    add_piece,
    add_team,
    digits_of,
    slots_of,
)
from pipeline.search.domains.permutation.patterns.pattern import Pattern
from pipeline.search.domains.permutation.patterns.points import Finder, Points, find, points_of
from pipeline.search.domains.permutation.patterns.sweep import FAR
from pipeline.search.domains.permutation.symmetries import symmetries_of
from pipeline.search.intrinsics import load_byte, unsigned
from pipeline.search.tables import estimates_by

_MOST_IMAGES = 24
"""How many symmetric images of one table are read. More cost more time than they save."""


class Lookups(NamedTuple):
    """The slots of every lookup, one after another. They read a row of points.

    The row has the state's pieces, and then those of its inverse.
    """

    pieces: Array
    copies: Array
    twists: Array
    units: Array
    codes: Array
    firsts: Array
    """Each lookup's first slot, and one past the last."""
    addresses: Array
    """The address of each lookup's table."""


class Inverter(NamedTuple):
    """If piece p is at a point, then the inverse has `pieces[point]` at `points[p, point]`."""

    pieces: Array
    points: Array


class _Lookup(NamedTuple):
    table: Array
    slots: Slots


class Tables:
    """`LoadedTables`. It keeps the arrays alive, which its lookups know only by address."""

    def __init__(
        self, definition: Definition, arrays: Mapping[Pattern, Array], *, reflected: bool = True
    ) -> None:
        self.points, self._arrays = points_of(definition), arrays
        each = [_each_image(self.points, p, table) for p, table in arrays.items() if p.teams]
        by_symmetry = itertools.islice(itertools.zip_longest(*each), None if reflected else 1)
        direct = [lookup for row in by_symmetry for lookup in row if lookup]
        self.direct = self.every = _joined(self.points, direct)
        self.first_inverse = len(direct)
        is_exact = any(pattern.teams == self.points.teams for pattern in arrays)
        if definition.are_pieces_distinct and min(definition.opposites) >= 0 and not is_exact:
            # Most nodes end at the first few lookups, and are never inverted.
            self.first_inverse = first = min(len(direct), 2)
            inverse = (_of_inverse(lookup, len(definition.goal)) for lookup in direct)
            mixed = itertools.chain(*itertools.zip_longest(inverse, direct[first:]))
            self.every = _joined(self.points, [*direct[:first], *filter(None, mixed)])
        self.inverter = _inverter(self.points)

    @property
    def heuristic(self) -> "PatternHeuristic":
        """It does not read the inverse, and so is consistent."""
        return self._greatest_of(self.direct)

    def estimates(self, states: States) -> Array:
        return estimates_by(self.heuristic, states)

    def per_table(self, states: States) -> Array:
        found = np.zeros((len(states), len(self._arrays)), np.int64)
        for column, (pattern, table) in enumerate(self._arrays.items()):
            if pattern.teams:
                plain = _joined(self.points, [next(_each_image(self.points, pattern, table))])
                found[:, column] = estimates_by(self._greatest_of(plain), states)
        return found

    def _greatest_of(self, lookups: Lookups) -> "PatternHeuristic":
        row, held = np.empty((2, len(self.points.definition.goal)), np.int64)
        return PatternHeuristic(self.points.finder, lookups, self.points.scratch(), row, held)


class PatternHeuristic(NamedTuple):
    finder: Finder
    lookups: Lookups
    scratch: Array
    row: Array
    held: Array

    def estimate(self, problem: Any, state: Array) -> float:
        if not find(self.finder, state, self.scratch, self.row):
            return float(FAR)
        greatest = 0
        for lookup in range(len(self.lookups.addresses)):
            greatest = max(
                greatest, load_byte(address_of(self.lookups, lookup, self.row, self.held))
            )
        return float(greatest)


@inlined
def address_of(lookups: Lookups, lookup: int, row: Array, held: Array) -> int:
    """The address of a lookup's entry for a row of points. `held` is scratch."""
    index, taken = lookups.addresses[unsigned(lookup)], 0
    slot, end = lookups.firsts[unsigned(lookup)], lookups.firsts[unsigned(lookup + 1)]
    while slot < end:
        at = unsigned(slot)
        copies, twists, unit = lookups.copies[at], lookups.twists[at], lookups.units[at]
        if copies == 1:
            code = lookups.codes[at, row[lookups.pieces[at]]]
            index, taken = add_piece(code, unit * twists, index, taken)
        else:
            for member in range(copies):
                held[member] = lookups.codes[at, row[lookups.pieces[slot + member]]]
            index, taken = add_team(held[:copies], twists, unit, index, taken)
        slot += copies
    return int(index)


@inlined
def invert(inverter: Inverter, row: Array) -> None:
    for piece in range(len(inverter.points)):
        row[inverter.pieces[row[piece]]] = inverter.points[piece, row[piece]]


def images_of(points: Points, teams: Sequence[int]) -> Iterator[tuple[int, list[int]]]:
    """Each symmetry that makes these teams out of a new set of teams, and those."""
    seen = set[frozenset[int]]()
    for symmetry, image in enumerate(_team_images(points)):
        sources = np.argsort(image)[list(teams)].tolist()
        if frozenset(sources) not in seen and len(seen) < _MOST_IMAGES:
            seen.add(frozenset(sources))
            yield symmetry, sources


def _team_images(points: Points) -> Array:
    """For each symmetry and team, the team that it becomes."""
    sources, values = symmetries_of(points.definition)
    homes = points.place_of[points.goals[0, points.finder.first_pieces[:-1]]]
    places, rows = np.argsort(sources)[:, homes], np.arange(len(sources))[:, None]
    return np.asarray(
        points.finder.teams[places, values[rows, places, points.definition.goals[0, homes]]]
    )


def _each_image(points: Points, pattern: Pattern, table: Array) -> Iterator[_Lookup]:
    definition, own = points.definition, slots_of(points, pattern.teams)
    symmetries = symmetries_of(definition)
    numbers = points.numbers_of(pattern.teams)
    indexed = points.numbers_of([digit.team for digit in digits_of(pattern.teams)])
    for symmetry, sources in images_of(points, numbers):
        places = np.argsort(symmetries.sources[symmetry])[points.place_of]
        pieces, targets = list[int](), []
        for team in (points.teams[sources[numbers.index(number)]] for number in indexed):
            pieces += team.pieces
            values = symmetries.values[symmetry, places, points.bytes_of(team)]
            targets += [points.finder.points[places, values]] * len(team.pieces)
        codes = np.take_along_axis(own.codes, np.array(targets), 1)
        yield _Lookup(table, own._replace(pieces=np.array(pieces), codes=codes))


def _of_inverse(lookup: _Lookup, pieces: int) -> _Lookup:
    return _Lookup(lookup.table, lookup.slots._replace(pieces=lookup.slots.pieces + pieces))


def _joined(points: Points, lookups: Sequence[_Lookup]) -> Lookups:
    def column(name: str) -> Array:
        return np.array([row for each in lookups for row in getattr(each.slots, name)], np.int64)

    return Lookups(
        column("pieces").astype(np.uint16),
        column("copies"),
        column("twists"),
        column("units"),
        column("codes").reshape(-1, len(points.place_of)),
        np.cumsum([0, *(len(each.slots.pieces) for each in lookups)]),
        np.array([each.table.ctypes.data for each in lookups], np.int64),
    )


def _inverter(points: Points) -> Inverter:
    owners, undone = points.inverses()
    return Inverter((owners + len(undone)).astype(np.uint16), undone.astype(np.uint16))
