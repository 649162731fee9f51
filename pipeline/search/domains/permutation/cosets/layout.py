"""Where a state's entry is, in a table of two coloured sets of pieces.

The second set's coordinate gives the column. The first set's gives the row, but only the least of
its symmetric images has one, so a state is first mapped by the symmetry that gives that image.
On a cube, 16 symmetries keep the colours, and the table is almost 16 times smaller.

An entry is a *code* of two bits, for its distance above the table's *base*:

    code       0         1         2         3
    distance   <= base   base + 1  base + 2  >= base + 3

Few entries have code 0. For those, each block of 256 has a *floor*, which is its least distance.
The table's bytes are:

    for each 64 entries   a word of their low bits, and a word of their high bits
    for each block        its floor, or 255 if that is above the base
    the base
"""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domains.permutation.cosets.coordinate import Coordinate
from pipeline.search.domains.permutation.definition import Definition
from pipeline.search.domains.permutation.patterns.points import points_of
from pipeline.search.domains.permutation.symmetries import symmetries_of

BLOCK_BITS = 8
NO_FLOOR = 255
TILE_COLUMNS = 64 * 64
"""A row is a whole number of the tiles in which it is built."""
SYMMETRY_BITS = 10


class Parts(NamedTuple):
    """A table's bytes."""

    words: Array
    """By row, 64 columns, and low or high bit."""
    floors: Array
    """By row and block."""
    base: Array


class Layout:
    """Its moves, symmetries and inversion are mappings of cells, as a `Coordinate` takes them."""

    def __init__(self, definition: Definition, colourings: tuple[str, ...]) -> None:
        self.points = points = points_of(definition)
        self.major, self.minor = (Coordinate(points, *each) for each in enumerate(colourings))
        self._first_cells = np.arange(len(points.teams)) * len(points.place_of)
        self.goal = self._first_cells + points.goals[0]
        self.moves = [(self._first_cells[:, None] + after).ravel() for after in points.after]
        owners, undone = points.inverses()
        self.inversion = (self._first_cells[owners] + undone).ravel()
        self.width = -(-self.minor.size // TILE_COLUMNS) * TILE_COLUMNS

    @cached_property
    def cells(self) -> Array:
        """The cells in which a piece is at a point of its own set."""
        return np.concatenate([self.major.cells, self.minor.cells])

    @cached_property
    def every_symmetry(self) -> list[Array]:
        """The puzzle's symmetries that keep each set in its places."""
        set_at = self.points.definition.set_at
        pairs = zip(*symmetries_of(self.points.definition), strict=True)
        return [self._mapping(*pair) for pair in pairs if (set_at[pair[0]] == set_at).all()]

    @cached_property
    def symmetries(self) -> list[Array]:
        """The symmetries that also keep the colours."""
        kept = self.major.is_kept_by, self.minor.is_kept_by
        return [each for each in self.every_symmetry if all(by(each) for by in kept)]

    @cached_property
    def classes(self) -> Array:
        """For each number of the first set: its row, above the symmetry that leads there."""
        keys = self.major.keys()
        least = np.full(len(keys), np.iinfo(np.int64).max)
        for number, symmetry in enumerate(self.symmetries):
            images = self.major.numbers(keys, symmetry).astype(np.int64)
            np.minimum(least, images << SYMMETRY_BITS | number, out=least)
        images, symmetries = np.divmod(least, 1 << SYMMETRY_BITS)
        rows = np.cumsum(images == np.arange(len(keys))) - 1
        return np.asarray(rows[images] << SYMMETRY_BITS | symmetries, np.uint32)

    @cached_property
    def row_keys(self) -> Array:
        return np.asarray(self.major.keys()[self.classes % (1 << SYMMETRY_BITS) == 0])

    @property
    def entries(self) -> int:
        return len(self.row_keys) * self.minor.size

    @property
    def bytes(self) -> int:
        return len(self.row_keys) * (self.width // 4 + (self.width >> BLOCK_BITS)) + 1

    def parts(self, table: Array) -> Parts:
        rows = len(self.row_keys)
        words, floors, base = np.split(table, [rows * self.width // 4, -1])
        return Parts(words.view(np.int64).reshape(rows, -1, 2), floors.reshape(rows, -1), base)

    def undoing(self, mapping: Array) -> Array:
        undone = np.zeros_like(mapping)
        undone[mapping[self.cells]] = self.cells
        return undone

    def _mapping(self, sources: Array, values: Array) -> Array:
        points, definition = self.points, self.points.definition
        places, twists = np.argsort(sources)[points.place_of], definition.twists_at[points.place_of]
        held = np.array([team.kind for team in points.teams])[:, None] * twists + points.twist_of
        kinds, new_twists = np.divmod(values[places, held % 256], twists)
        pieces = np.zeros((len(definition.sets), 256), np.int64)
        for piece, team in enumerate(points.teams):
            pieces[team.set, team.kind] = piece
        firsts = self._first_cells[pieces[definition.set_at[places], kinds]]
        return np.asarray(firsts + points.first_at[places] + new_twists).ravel()


@lru_cache(16)
def layout_of(definition: Definition, colourings: tuple[str, ...]) -> Layout:
    return Layout(definition, colourings)
