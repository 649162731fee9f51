"""A whole space with a byte for each state: the pattern of all its pieces."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array, States
from pipeline.search.control import StopFlag
from pipeline.search.domains.permutation.definition import Definition
from pipeline.search.domains.permutation.patterns.index import entries_of
from pipeline.search.domains.permutation.patterns.points import Points, points_of
from pipeline.search.domains.permutation.patterns.sweep import FAR, Sweeps

MOST_ENTRIES = 1 << 32


class Listing:
    """Each solvable state has its own index below `entries`. Other indexes are unused."""

    def __init__(self, points: Points) -> None:
        self._points, self._sweeps = points, Sweeps(points, points.teams)
        self.entries = self._sweeps.entries

    def indexes(self, states: States) -> Array:
        return self._sweeps.indexes(self._points.of(states))

    def states(self, indexes: Array) -> States:
        states = np.empty((len(indexes), len(goal := self._points.goals[0])), np.uint8)
        for team in set(self._points.teams) - set(self._sweeps.teams):
            # It lies wherever the others of its orbit do not.
            states[:, team.orbit] = self._points.bytes_of(team)[goal[team.pieces.start]]
        points = self._sweeps.points(indexes)
        for team in self._sweeps.teams:
            own = points[:, team.pieces]
            np.put_along_axis(
                states, self._points.place_of[own], self._points.bytes_of(team)[own], 1
            )
        return states

    def distances(self, stop: StopFlag) -> Array:
        """The distance at each index, and FAR at the unused ones."""
        list(self._search(table := np.empty(self.entries, np.uint8), stop))
        return table

    def depth_counts(self, stop: StopFlag) -> Iterator[int]:
        return self._search(np.empty(self.entries, np.uint8), stop)

    def _search(self, table: Array, stop: StopFlag) -> Iterator[int]:
        def unless_stopped(work: Callable[[range], Any], chunks: Sequence[range]) -> Iterator[Any]:
            for chunk in chunks:
                stop.raise_if_set()
                yield work(chunk)

        self._sweeps.start(table)
        for depth, size in enumerate(self._sweeps.levels(table, 0, unless_stopped)):
            if depth == FAR - 1:
                raise InputError(f"this puzzle is too deep to list: some states need {depth} moves")
            yield size


def listing(definition: Definition) -> Listing | None:
    """None if the space is too large."""
    points = points_of(definition)
    return Listing(points) if entries_of(points.teams) <= MOST_ENTRIES else None
