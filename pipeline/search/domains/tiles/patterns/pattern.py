"""Patterns, and the canonical board on which one table serves many goals.

A table does not care what tiles are called, nor which way up the board lies. So a tile is known
by its *home*, which is its goal cell. The *canonical board* is the board rotated or reflected until
it is no taller than wide and the blank's home is as early as it can be. Blank-first and blank-last
then share their tables.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domains.tiles.puzzle import NO_CELL, Puzzle, neighbours
from pipeline.search.tables import BuildSite, Needs

MOST_CELLS = 25
MOST_TILES = 8
"""The most in one pattern. The order of nine tiles would not fit in a placement's word."""

Symmetry = tuple[int, ...]
"""A rotation or reflection: for each cell of the board, its cell on the canonical board."""


@dataclass(frozen=True)
class Pattern:
    """All that determines a table. Cells are those of the canonical board."""

    rows: int
    columns: int
    blank: int
    """The first cell of the blank's region. Every home in that region gives the same table."""
    homes: tuple[int, ...]

    @classmethod
    def around(cls, rows: int, columns: int, blank: int, homes: Iterable[int]) -> "Pattern":
        pattern = cls(rows, columns, blank, tuple(sorted(homes)))
        return replace(pattern, blank=min(pattern.region))

    @property
    def occupied(self) -> int:
        """The homes as a bit mask."""
        return sum(1 << cell for cell in self.homes)

    @cached_property
    def region(self) -> set[int]:
        """The cells that the blank can reach while the tiles are at home."""
        reached, adjacent = [self.blank], neighbours(self.rows, self.columns).tolist()
        for cell in reached:
            reached += set(adjacent[cell]).difference(reached, self.homes, [NO_CELL])
        return set(reached)

    @property
    def name(self) -> str:
        return f"{self.rows}x{self.columns}-b{self.blank}-" + ".".join(map(str, self.homes))

    def header(self) -> dict[str, Any]:
        return asdict(self) | {"homes": list(self.homes)}

    # The next four methods import late, because the modules that they need import this one.
    def needs(self) -> Needs:
        from pipeline.search.domains.tiles.patterns.construction import needs_of

        return needs_of(self)

    def empty(self) -> Array:
        from pipeline.search.domains.tiles.patterns.index import index_of

        return np.empty(index_of(self).bits_shape, np.uint8)

    def build(self, site: BuildSite) -> Array:
        from pipeline.search.domains.tiles.patterns.construction import verified_bits

        return verified_bits(self, site)

    def count_values(self, array: Array, report: Callable[[float], None]) -> Array:
        from pipeline.search.domains.tiles.patterns.construction import level_sizes

        return level_sizes(self, report)

    @classmethod
    def named(cls, name: str) -> "Pattern | None":
        if not re.fullmatch(r"[0-9]+x[0-9]+-b[0-9]+-[0-9]+(\.[0-9]+)*", name):
            return None
        rows, columns, blank, *homes = map(int, re.findall("[0-9]+", name))
        fits = max(blank, *homes) < rows * columns <= MOST_CELLS and len(homes) <= MOST_TILES
        return cls(rows, columns, blank, tuple(homes)) if fits else None


class CanonicalBoard(NamedTuple):
    rows: int
    columns: int
    blank: int
    symmetries: tuple[Symmetry, ...]
    """The one for the regular lookup, then the one for the reflected lookup if the goal has it."""


def canonical_board(puzzle: Puzzle) -> CanonicalBoard:
    blank = puzzle.goal.index(0)
    earliest = min(symmetry[blank] for symmetry in symmetries_of(puzzle))
    symmetries = [symmetry for symmetry in symmetries_of(puzzle) if symmetry[blank] == earliest]
    rows, columns = sorted((puzzle.rows, puzzle.columns))
    # The last is a transposition where one exists: it differs most from the first.
    chosen = tuple(dict.fromkeys([symmetries[0], symmetries[-1]]))
    return CanonicalBoard(rows, columns, earliest, chosen)


def symmetries_of(puzzle: Puzzle) -> list[Symmetry]:
    images = (image for image in puzzle.symmetric_grids() if image.shape[0] <= image.shape[1])
    return [tuple(np.argsort(image, axis=None).tolist()) for image in images]


def pattern_of(puzzle: Puzzle, tiles: Iterable[int]) -> Pattern:
    canonical = canonical_board(puzzle)
    homes = (canonical.symmetries[0][puzzle.goal.index(tile)] for tile in tiles)
    return Pattern.around(canonical.rows, canonical.columns, canonical.blank, homes)


def covers(patterns: Sequence[Pattern], blank: int) -> Iterator[tuple[Pattern, ...]]:
    """The partitions that `patterns` make for a goal with its blank in that canonical cell."""
    fitting = [pattern for pattern in patterns if blank in pattern.region]

    def extend(chosen: tuple[Pattern, ...], left: set[int]) -> Iterator[tuple[Pattern, ...]]:
        if not left:
            yield chosen
        for pattern in fitting:
            if left.issuperset(pattern.homes) and min(left) in pattern.homes:
                yield from extend((*chosen, pattern), left.difference(pattern.homes))

    return extend((), set(range(patterns[0].rows * patterns[0].columns)) - {blank})
