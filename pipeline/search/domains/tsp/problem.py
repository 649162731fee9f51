"""Build a tour from city 0 one city at a time, or improve a whole one by 2-opt.

A state is the current city, the number of moves made, and a bit for each city entered.
"""

import math
from typing import Any, NamedTuple

from pipeline.search.algorithms.meter import random_below
from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.problem import ILLEGAL

CITY, MADE, ENTERED = range(3)
WORD_BITS = 16


@inlined
def entered(state: Array, city: int) -> bool:
    return bool(state[ENTERED + city // WORD_BITS] >> city % WORD_BITS & 1)


@inlined
def _flip(state: Array, city: int) -> None:
    state[ENTERED + city // WORD_BITS] ^= 1 << city % WORD_BITS


class Salesperson(NamedTuple):
    """A move is the next city. City 0 is entered last."""

    distances: Array

    def degree(self, state: Array) -> int:
        return len(self.distances)

    def cost(self, state: Array, move: int) -> float:
        if entered(state, move) or (move == 0 and state[MADE] < len(self.distances) - 1):
            return ILLEGAL
        return float(self.distances[state[CITY], move])

    def play(self, state: Array, move: int) -> int:
        city = int(state[CITY])
        _flip(state, move)
        state[CITY], state[MADE] = move, state[MADE] + 1
        return city

    def undo(self, state: Array, token: int) -> None:
        _flip(state, int(state[CITY]))
        state[CITY], state[MADE] = token, state[MADE] - 1

    def is_goal(self, state: Array) -> bool:
        return bool(state[MADE] == len(self.distances))

    def returns(self, state: Array, move: int, tokens: Array, depth: int) -> bool:
        return False


class SpanningTree(NamedTuple):
    """The least tree over the cities still to visit, with the shortest ways into it and home."""

    waiting: Array
    gaps: Array
    """Room for Prim's algorithm: the cities outside the tree, and their distances to it."""

    def estimate(self, problem: Salesperson, state: Array) -> float:
        distances, waiting, gaps = problem.distances, self.waiting, self.gaps
        count, way_in, way_home = 0, math.inf, math.inf
        for city in range(1, len(distances)):
            if not entered(state, city):
                waiting[count], gaps[count], count = city, math.inf, count + 1
                way_in = min(way_in, distances[state[CITY], city])
                way_home = min(way_home, distances[0, city])
        if count == 0:
            return float(distances[state[CITY], 0])

        total, nearest = way_in + way_home, 0
        for outside in range(count - 1, 0, -1):
            joined = waiting[nearest]
            waiting[nearest], gaps[nearest] = waiting[outside], gaps[outside]
            nearest = 0
            for place in range(outside):
                gaps[place] = min(gaps[place], distances[joined, waiting[place]])
                if gaps[place] < gaps[nearest]:
                    nearest = place
            total += gaps[nearest]
        return total


class TwoOpt(NamedTuple):
    """A point is a tour from city 0 back to it. A move reverses a stretch between two places."""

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
        while first < last:
            point[first], point[last] = point[last], point[first]
            first, last = first + 1, last - 1

    def scatter(self, point: Array, meter: Any) -> float:
        length = 0.0
        for place in range(1, len(point) - 1):
            other = 1 + random_below(meter, place)
            point[place] = point[other]
            point[other] = place
        for place in range(1, len(point)):
            length += self.distances[point[place - 1], point[place]]
        return length

    def feature(self, point: Array, move: int) -> int:
        """The four cities whose links change, in any order."""
        first, last = divmod(move, len(self.distances))
        feature = 0
        for place in (first - 1, first, last, last + 1):
            feature += (int(point[place]) + 1000) ** 5
        return feature

    def is_goal(self, state: Array) -> bool:
        return False
