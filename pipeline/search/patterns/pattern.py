"""Patterns, and the frame in which one table serves many goals.

A table does not care what tiles are called, nor which way up the board lies. So a tile is known
by its goal cell, and the board is turned until it is no taller than wide and the blank's goal
cell is as early as it can be. Blank-first and blank-last then share their tables.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domains.tiles.puzzle import NO_CELL, Puzzle, neighbours

MOST_CELLS = 25
MOST_TILES = 8
"""In one pattern. Nine would take 5.8 GB to build on 4x4, and 2 TB on 5x5."""


@dataclass(frozen=True)
class Pattern:
    """All that determines a table. Cells are those of the frame."""

    rows: int
    columns: int
    blank: int
    """The first cell of its region. The table is the same wherever in there it belongs."""
    homes: tuple[int, ...]

    @classmethod
    def around(cls, rows: int, columns: int, blank: int, homes: Iterable[int]) -> "Pattern":
        pattern = cls(rows, columns, blank, tuple(sorted(homes)))
        return replace(pattern, blank=min(pattern.region))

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

    @classmethod
    def named(cls, name: str) -> "Pattern | None":
        if not re.fullmatch(r"[0-9]+x[0-9]+-b[0-9]+-[0-9]+(\.[0-9]+)*", name):
            return None
        rows, columns, blank, *homes = map(int, re.findall("[0-9]+", name))
        fits = max(blank, *homes) < rows * columns <= MOST_CELLS and len(homes) <= MOST_TILES
        return cls(rows, columns, blank, tuple(homes)) if fits else None


class Frame(NamedTuple):
    rows: int
    columns: int
    blank: int
    views: Array
    """views[v, c] is where the puzzle's cell c lies in the frame. View 1 is the reflection."""


def frame_of(puzzle: Puzzle) -> Frame:
    blank = puzzle.goal.index(0)
    views = list(_symmetries(puzzle.rows, puzzle.columns))
    earliest = min(view[blank] for view in views)
    views = [view for view in views if view[blank] == earliest]
    # The last is a transposition where one exists: it differs most from the first.
    chosen = views if len(views) == 1 else [views[0], views[-1]]
    rows, columns = sorted((puzzle.rows, puzzle.columns))
    return Frame(rows, columns, int(earliest), np.array(chosen))


def pattern_of(puzzle: Puzzle, tiles: Iterable[int]) -> Pattern:
    frame = frame_of(puzzle)
    homes = frame.views[0, puzzle.homes[list(tiles)]]
    return Pattern.around(frame.rows, frame.columns, frame.blank, homes.tolist())


def covers(patterns: Sequence[Pattern]) -> list[tuple[Pattern, ...]]:
    """The ways to hold each of the patterns' tiles exactly once, in as many parts as the first."""

    def extend(chosen: tuple[Pattern, ...], left: set[int]) -> Iterator[tuple[Pattern, ...]]:
        if not left:
            yield chosen
        for pattern in patterns:
            if left.issuperset(pattern.homes) and min(left) in pattern.homes:
                yield from extend((*chosen, pattern), left.difference(pattern.homes))

    found = list(extend((), {cell for pattern in patterns for cell in pattern.homes}))
    return [cover for cover in found if len(cover) == len(found[0])]


def _symmetries(rows: int, columns: int) -> Iterator[Array]:
    grid = np.arange(rows * columns).reshape(rows, columns)
    for turned in (grid, grid.T):
        if turned.shape[0] <= turned.shape[1]:
            for flipped in (turned, turned[::-1], turned[:, ::-1], turned[::-1, ::-1]):
                yield np.argsort(flipped, axis=None)
