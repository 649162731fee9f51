"""Loaded tables, and the lookups that can be made from them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.domains.tiles.patterns.index import (
    directory_of,
    half_order_ranks,
    index_of,
    low_set_ranks,
)
from pipeline.search.domains.tiles.patterns.lookup import TABLE_RECORD, Tables
from pipeline.search.domains.tiles.patterns.pattern import (
    Pattern,
    Symmetry,
    canonical_board,
    covers,
    symmetries_of,
)
from pipeline.search.domains.tiles.patterns.tracking import PatternSums, pattern_sums
from pipeline.search.domains.tiles.patterns.values import Values, look_up_all, values_of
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
    """The greater of a partition's regular lookup and, if `reflected`, its reflected lookup.

    `alternatives` are further tables, from which the solver may make other partitions.
    """

    def __init__(
        self, puzzle: Puzzle, bits: Bits, alternatives: Bits | None = None, reflected: bool = True
    ) -> None:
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
        symmetries = canonical_board(puzzle).symmetries[: 1 + reflected]
        self.own_lookups = tuple(Lookup(symmetry, tuple(bits)) for symmetry in symmetries)

    @property
    def heuristic(self) -> PatternSums:
        return pattern_sums(self._values, self.puzzle)

    def estimates(self, states: States) -> Array:
        """A method, so that whoever holds it keeps the tables in memory."""
        distances = self._distances(states, len(self.own_lookups))
        return np.asarray(distances.sum(axis=1, dtype=np.int16).max(axis=0), np.int64)

    def per_table(self, states: States) -> Array:
        return np.ascontiguousarray(self._distances(states, 1)[0].T, np.int64)

    def own_distances(self, boards: States) -> Array:
        """For each board, and each table of each of `own_lookups`."""
        distances = self._distances(boards, len(self.own_lookups))
        return np.ascontiguousarray(np.concatenate(distances).T)

    def _distances(self, boards: States, lookups: int) -> Array:
        """For each lookup, table and board."""
        values, parts = self._values, len(self.own_lookups[0].partition)
        found = np.empty((lookups * parts, len(boards)), np.uint8)
        look_up_all(values, values.paths(), np.ascontiguousarray(boards), found)
        return found.reshape(lookups, parts, len(boards))

    @cached_property
    def _values(self) -> Values:
        tables = self.tables_for(self.own_lookups, self.puzzle.homes)
        return values_of(tables, self.own_lookups[0].partition)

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
