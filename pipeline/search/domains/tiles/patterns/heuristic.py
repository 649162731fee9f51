"""Loaded tables, and the ways in which they can look at a board."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.domains.tiles.patterns.index import (
    directory_of,
    half_order_ranks,
    index_of,
    low_set_ranks,
)
from pipeline.search.domains.tiles.patterns.lookup import SLOT, Tables, pattern_estimate
from pipeline.search.domains.tiles.patterns.pattern import Pattern, View, covers, frame_of, views_of
from pipeline.search.domains.tiles.patterns.remembered import Remembered
from pipeline.search.domains.tiles.puzzle import Puzzle, neighbours

Bits = Mapping[Pattern, Array]


class Lens(NamedTuple):
    """A partition, laid over the board as one view turns it."""

    view: View
    partition: tuple[Pattern, ...]


class PatternEstimate(NamedTuple):
    tables: Tables

    def estimate(self, problem: Any, state: Array) -> float:
        return float(pattern_estimate(self.tables, state[:-1]))


class PatternHeuristic:
    """The sum over a partition's tables, or over the reflected board's if that is greater.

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
        self._slots = {pattern: self._slot(pattern) for pattern in self._bits}
        self._lenses: dict[int, list[Lens]] = {}
        self.own_lenses = tuple(Lens(view, tuple(bits)) for view in frame_of(puzzle).views)
        self.tables = self.tables_for(self.own_lenses, puzzle.homes)

    @property
    def heuristic(self) -> PatternEstimate:
        return PatternEstimate(self.tables)

    def estimates(self, states: States) -> Array:
        return self._remembered(states)

    @cached_property
    def _remembered(self) -> Remembered:
        return Remembered(self.tables, self.puzzle.cells)

    def lenses(self, blank: int) -> list[Lens]:
        """All that cover a goal whose blank is in that cell, in as many parts as our own."""
        if blank not in self._lenses:
            parts = len(self.own_lenses[0].partition)
            self._lenses[blank] = [
                Lens(view, cover)
                for view in views_of(self.puzzle)
                for cover in covers(list(self._bits), view[blank])
                if len(cover) == parts
            ]
        return self._lenses[blank]

    def tables_for(self, lenses: Sequence[Lens], homes: Array) -> Tables:
        """For the goal that has each tile in the cell `homes[tile]`."""
        slots = np.array([self._slots[part] for lens in lenses for part in lens.partition], SLOT)
        views = np.array([lens.view for lens in lenses])
        return Tables(
            shape=tuple(map(tuple, np.arange(len(slots)).reshape(len(lenses), -1).tolist())),
            slots=slots,
            views=views,
            crossed=are_crossed(lenses[0], lenses[-1]),
            homes=views.take(homes, axis=1),
            neighbours=neighbours(*sorted((self.puzzle.rows, self.puzzle.columns))),
            half_order_ranks=half_order_ranks(),
            low_set_ranks=low_set_ranks(),
            directory=self._directory,
        )

    def _slot(self, pattern: Pattern) -> tuple[int, ...]:
        index, first_bit = index_of(pattern), 8 * self._bits[pattern].ctypes.data
        return (
            first_bit,
            8 * index.bits_shape[1],
            self._high_set_ranks[index.tiles].ctypes.data,
            first_bit + index.goal_block(pattern),
            pattern.occupied,
        )


def are_crossed(one: Lens, other: Lens) -> bool:
    """Whether each move is horizontal through just one of the two."""
    return abs(one.view[1] - one.view[0]) != abs(other.view[1] - other.view[0])
