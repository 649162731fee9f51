"""Loaded tables, and the lookups that can be made from them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.domains.tiles.patterns.estimate_cache import EstimateCache
from pipeline.search.domains.tiles.patterns.index import (
    directory_of,
    half_order_ranks,
    index_of,
    low_set_ranks,
)
from pipeline.search.domains.tiles.patterns.lookup import TABLE_RECORD, Tables, look_up_all
from pipeline.search.domains.tiles.patterns.pattern import (
    Pattern,
    Symmetry,
    canonical_board,
    covers,
    symmetries_of,
)
from pipeline.search.domains.tiles.puzzle import Puzzle, neighbours

Bits = Mapping[Pattern, Array]


class Lookup(NamedTuple):
    """The sum over a partition's tables, for the board under one symmetry."""

    symmetry: Symmetry
    partition: tuple[Pattern, ...]

    def is_perpendicular(self, other: "Lookup") -> bool:
        """Whether each move is horizontal in just one of the two lookups."""
        ours, theirs = self.symmetry, other.symmetry
        return abs(ours[1] - ours[0]) != abs(theirs[1] - theirs[0])


class PatternHeuristic:
    """The greater of a partition's regular lookup and its reflected lookup.

    `alternatives` are further tables, from which the solver may make other partitions.
    """

    def __init__(self, puzzle: Puzzle, bits: Bits, alternatives: Bits | None = None) -> None:
        self.puzzle, self.has_alternatives = puzzle, bool(alternatives)
        self._bits = {**bits, **(alternatives or {})}  # `Tables` holds only their addresses
        indexes = {len(pattern.homes): index_of(pattern) for pattern in self._bits}
        self._directory = directory_of(list(indexes.values()))
        self._high_set_ranks, earlier_sets = {}, 0
        for size, index in indexes.items():
            self._high_set_ranks[size] = earlier_sets + index.high_set_ranks
            earlier_sets += len(index.sets)
        self._records = {pattern: self._record(pattern) for pattern in self._bits}
        self._lookups: dict[int, list[Lookup]] = {}
        symmetries = canonical_board(puzzle).symmetries
        self.own_lookups = tuple(Lookup(symmetry, tuple(bits)) for symmetry in symmetries)
        self.tables = self.heuristic = self.tables_for(self.own_lookups, puzzle.homes)

    def estimates(self, states: States) -> Array:
        """A method, so that whoever holds it keeps the tables in memory."""
        return self._cache(states)

    def per_table(self, states: States) -> Array:
        found = np.empty((len(states), len(self.own_lookups[0].partition)), np.int64)
        look_up_all(self.tables, np.ascontiguousarray(states), found)
        return found

    @cached_property
    def _cache(self) -> EstimateCache:
        return EstimateCache(self.tables, self.puzzle.cells)

    def lookups(self, blank: int) -> list[Lookup]:
        """The lookups for a goal with its blank in that cell, each of as many tables as `pdb`."""
        if blank not in self._lookups:
            parts = len(self.own_lookups[0].partition)
            self._lookups[blank] = [
                Lookup(symmetry, cover)
                for symmetry in symmetries_of(self.puzzle)
                for cover in covers(list(self._bits), symmetry[blank])
                if len(cover) == parts
            ]
        return self._lookups[blank]

    def tables_for(self, lookups: Sequence[Lookup], homes: Array) -> Tables:
        """These lookups as kernels see them, for the goal with each tile in `homes[tile]`."""
        records = [self._records[part] for lookup in lookups for part in lookup.partition]
        symmetries = np.array([lookup.symmetry for lookup in lookups])
        return Tables(
            lookups=tuple(map(tuple, np.arange(len(records)).reshape(len(lookups), -1).tolist())),
            records=np.array(records, TABLE_RECORD),
            symmetries=symmetries,
            perpendicular=lookups[0].is_perpendicular(lookups[-1]),
            homes=symmetries.take(homes, axis=1),
            neighbours=neighbours(*sorted((self.puzzle.rows, self.puzzle.columns))),
            half_order_ranks=half_order_ranks(),
            low_set_ranks=low_set_ranks(),
            directory=self._directory,
        )

    def _record(self, pattern: Pattern) -> tuple[int, ...]:
        index, first_bit = index_of(pattern), 8 * self._bits[pattern].ctypes.data
        return (
            first_bit,
            8 * index.bits_shape[1],
            self._high_set_ranks[index.tiles].ctypes.data,
            first_bit + index.goal_block(pattern),
            pattern.occupied,
        )
