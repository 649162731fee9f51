"""Whole tours, for local searches. A point lists the cities from city 0 back to it."""

from typing import Any, NamedTuple

from pipeline.search.algorithms.meter import random_below
from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.problem import ILLEGAL

_LONGEST_STRETCH = 3


class TwoOpt(NamedTuple):
    """A move reverses the stretch between two places, so distances must be symmetric."""

    distances: Array

    def degree(self, state: Array) -> int:
        return len(self.distances) ** 2

    def change(self, point: Array, move: int) -> float:
        first, last = divmod(move, len(self.distances))
        if not 0 < first < last or last - first == len(self.distances) - 2:
            return ILLEGAL
        a, b, c, d = point[first - 1], point[first], point[last], point[last + 1]
        between = self.distances
        return float(between[a, c] + between[b, d] - between[a, b] - between[c, d])

    def shift(self, point: Array, move: int) -> None:
        first, last = divmod(move, len(self.distances))
        _reverse(point, first, last + 1)

    def scatter(self, point: Array, meter: Any) -> float:
        return _shuffle(self.distances, point, meter)

    def feature(self, point: Array, move: int) -> int:
        """The four cities whose links change, in any order."""
        first, last = divmod(move, len(self.distances))
        return _link(point, first) + _link(point, last + 1)

    def is_goal(self, state: Array) -> bool:
        return False


class OrOpt(NamedTuple):
    """A move carries up to three cities elsewhere. It reverses nothing, so any distances will do.

    That is the same as exchanging two neighbouring stretches, which is how a move is worked out:
    `a [b ... c] [d ... e] f` becomes `a [d ... e] [b ... c] f`.
    """

    distances: Array

    def degree(self, state: Array) -> int:
        return _LONGEST_STRETCH * len(self.distances) ** 2

    def change(self, point: Array, move: int) -> float:
        start, middle, stop = _cuts(move, len(self.distances))
        if not 0 < start < middle < stop < len(point):
            return ILLEGAL
        a, b = point[start - 1], point[start]
        c, d = point[middle - 1], point[middle]
        e, f = point[stop - 1], point[stop]
        between = self.distances
        made = between[a, d] + between[e, b] + between[c, f]
        return float(made - (between[a, b] + between[c, d] + between[e, f]))

    def shift(self, point: Array, move: int) -> None:
        start, middle, stop = _cuts(move, len(self.distances))
        _reverse(point, start, middle)
        _reverse(point, middle, stop)
        _reverse(point, start, stop)

    def scatter(self, point: Array, meter: Any) -> float:
        return _shuffle(self.distances, point, meter)

    def feature(self, point: Array, move: int) -> int:
        """The six cities whose links change, in any order."""
        start, middle, stop = _cuts(move, len(self.distances))
        return _link(point, start) + _link(point, middle) + _link(point, stop)

    def is_goal(self, state: Array) -> bool:
        return False


@inlined
def _cuts(move: int, cities: int) -> tuple[int, int, int]:
    """Where the two stretches start, meet and stop. They rise only if the move is legal."""
    places, extra = divmod(move, _LONGEST_STRETCH)
    first, after = divmod(places, cities)
    stop = first + 1 + extra
    return (first, stop, after + 1) if after >= first else (after + 1, first, stop)


@inlined
def _reverse(point: Array, start: int, stop: int) -> None:
    last = stop - 1
    while start < last:
        point[start], point[last] = point[last], point[start]
        start, last = start + 1, last - 1


@inlined
def _link(point: Array, place: int) -> int:
    """A hash of the two cities around the cut before `place`, to be summed with others."""
    return (int(point[place - 1]) + 1000) ** 5 + (int(point[place]) + 1000) ** 5


@inlined
def _shuffle(distances: Array, point: Array, meter: Any) -> float:
    length = 0.0
    for place in range(1, len(point) - 1):
        other = 1 + random_below(meter, place)
        point[place] = point[other]
        point[other] = place
    for place in range(1, len(point)):
        length += distances[point[place - 1], point[place]]
    return length
