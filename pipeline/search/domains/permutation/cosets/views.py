"""Every way to read a table for one state. Each *view* gives a lower bound on its distance.

A symmetry that does not keep the colours shows the table another side of the state: a cube has one
view for each axis. The state's inverse is as far from the goal, and has as many views again.
"""

from typing import Any, NamedTuple

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.compiled import inlined, kernel
from pipeline.search.domains.permutation.cosets.coordinate import Numbering, number_of
from pipeline.search.domains.permutation.cosets.layout import BLOCK_BITS, SYMMETRY_BITS, Layout
from pipeline.search.domains.permutation.patterns.points import Finder, find
from pipeline.search.domains.permutation.patterns.sweep import FAR
from pipeline.search.intrinsics import load_byte, load_uint32, signed, unsigned

_MOST_SIDES = 8


class Views(NamedTuple):
    """Every view of a table, those of the inverse first. It knows the table only by address."""

    major_weights: Array
    """By view."""
    minor_weights: Array
    """By view, and the symmetry that leads to the row."""
    major: Numbering
    minor: Numbering
    classes: Array
    width: int
    words: int
    floors: int
    base: int


def sides_of(layout: Layout) -> list[Array]:
    """A symmetry for each view of a state, with the identity first."""
    cells, sides, seen = layout.cells, list[Array](), set[bytes]()
    for side in layout.every_symmetry:
        if side[cells].tobytes() not in seen and len(sides) < _MOST_SIDES:
            sides.append(side)
            seen |= {symmetry[side[cells]].tobytes() for symmetry in layout.symmetries}
    return sides


def views_of(layout: Layout, table: Array) -> Views:
    sides, (words, floors, base) = sides_of(layout), layout.parts(table)
    views = np.array([side[layout.inversion] for side in sides] + sides)
    pieces, first = len(layout.goal), layout.points.definition.sets[0]
    first_points = first.size * first.twists
    major = layout.major.weights[views].reshape(len(views), pieces, -1)
    images = np.array(layout.symmetries)[:, views].swapaxes(0, 1)
    minor = layout.minor.weights[images].reshape(*images.shape[:2], pieces, -1)
    return Views(
        _as_records(major[:, : first.size, :first_points]),
        _as_records(minor[:, :, first.size :, first_points:]),
        layout.major.numbering,
        layout.minor.numbering,
        layout.classes,
        layout.width,
        words.ctypes.data,
        floors.ctypes.data,
        int(base[0]),
    )


def _as_records(weights: Array) -> Array:
    """Each has a weight for every piece and point. The compiler knows the shape of a record."""
    narrowest = np.uint32 if weights.max() < 1 << 32 else np.int64
    records = np.empty(weights.shape[:-2], [("at", narrowest, weights.shape[-2:])])
    records["at"] = weights
    return records


@inlined
def class_address(views: Views, view: int, points: Array) -> int:
    """The first step to an entry, from the point of each piece."""
    number = number_of(views.major, _key(views.major_weights[unsigned(view)].at, points, 0, 0))
    return signed(views.classes.ctypes.data) + 4 * number


@inlined
def entry_of(views: Views, view: int, points: Array, class_at: int) -> int:
    row = load_uint32(class_at)
    weights = views.minor_weights[unsigned(view), unsigned(row & (1 << SYMMETRY_BITS) - 1)].at
    first_piece, first_point = views.major_weights[0].at.shape
    column = number_of(views.minor, _key(weights, points, first_piece, first_point))
    return (row >> SYMMETRY_BITS) * views.width + column


@inlined
def _key(weights: Array, points: Array, first_piece: int, first_point: int) -> int:
    key = 0
    for piece in range(len(weights)):
        key += signed(weights[piece, unsigned(points[first_piece + piece] - first_point)])
    return key


@inlined
def address_of(views: Views, entry: int) -> int:
    """The address of the byte with the entry's low bit. Its high bit is 8 bytes on."""
    return views.words + (entry >> 6 << 4) + (entry >> 3 & 7)


@inlined
def code_of(views: Views, entry: int) -> int:
    address, bit = address_of(views, entry), entry & 7
    return load_byte(address) >> bit & 1 | (load_byte(address + 8) >> bit & 1) << 1


@inlined
def floor_of(views: Views, entry: int) -> int:
    return load_byte(views.floors + (entry >> BLOCK_BITS))


@inlined
def reading_of(views: Views, view: int, points: Array) -> int:
    entry = entry_of(views, view, points, class_address(views, view, points))
    code = code_of(views, entry)
    return views.base + code if code else floor_of(views, entry)


@kernel
def _read_each(views: Views, points: Array, readings: Array) -> None:
    for row in range(len(points)):
        for view in range(readings.shape[1]):
            readings[row, view] = reading_of(views, view, points[row])


class CosetHeuristic(NamedTuple):
    """The greatest reading. It is admissible, but not consistent."""

    finder: Finder
    views: Views
    first_view: int
    end_view: int
    scratch: Array
    points: Array

    def estimate(self, problem: Any, state: Array) -> float:
        if not find(self.finder, state, self.scratch, self.points):
            return float(FAR)
        greatest = 0
        for view in range(self.first_view, self.end_view):
            greatest = max(greatest, reading_of(self.views, view, self.points))
        return float(greatest)


class LoadedCosets:
    """`LoadedTables`. It keeps the table alive, which its views know only by address."""

    def __init__(self, layout: Layout, table: Array, *, reflected: bool = True) -> None:
        self.layout, self._table, self.views = layout, table, views_of(layout, table)
        self._plain_view = plain = len(self.views.major_weights) // 2
        self._used = (0, 2 * plain) if reflected else (plain, plain + 1)

    @property
    def heuristic(self) -> CosetHeuristic:
        points = self.layout.points
        scratch, row = points.scratch(), points.scratch()
        return CosetHeuristic(points.finder, self.views, *self._used, scratch, row)

    def readings(self, points: Array) -> Array:
        """The lower bound that each view gives for each row of points."""
        found = np.empty((len(points), len(self.views.major_weights)), np.int64)
        _read_each(self.views, np.array(points, np.uint16, order="C"), found)
        return found

    def estimates(self, states: States) -> Array:
        readings = self.readings(self.layout.points.of(states))
        return np.asarray(readings[:, slice(*self._used)].max(axis=1))

    def per_table(self, states: States) -> Array:
        return self.readings(self.layout.points.of(states))[:, [self._plain_view]]
