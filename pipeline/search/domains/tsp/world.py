"""Tours of points in the plane as a world. An instance is `x,y x,y ...`."""

import itertools
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array
from pipeline.search.domains.tsp.problem import (
    CITY,
    ENTERED,
    WORD_BITS,
    Salesperson,
    SpanningTree,
    TwoOpt,
    entered,
)
from pipeline.search.draws import below
from pipeline.search.problem import Heuristic, Zero
from pipeline.search.world import Instance, Terrain, World, number

MOST_CITIES = 2000
FARTHEST = 1e12
_PICTURE = 21, 61


class TspWorld(World):
    domain = "tsp"

    def __init__(self, cities: int = 10, rounded: bool = False) -> None:
        """`cities` is the size of a sampled instance. `rounded` distances are TSPLIB's."""
        _check_size(cities)
        self._cities, self._rounded = cities, rounded

    @property
    def puzzle(self) -> str:
        return f"{self._cities} cities" + ", rounded" * self._rounded

    @property
    def heuristics(self) -> dict[str, bool]:
        return {"zero": True, "spanning-tree": True}

    def settings(self) -> dict[str, Any]:
        return {"cities": self._cities, "rounded": self._rounded}

    def parse_state(self, text: str) -> str:
        return to_state(_parse(text).tolist())

    def sample(self, seed: int, start: int, stop: int) -> list[str]:
        draws = (below(10_000, seed, index, 2 * self._cities) for index in range(start, stop))
        return [to_state(draw.reshape(-1, 2).tolist()) for draw in draws]

    def draw(self, state: str, solution: str | None = None) -> str:
        points, (height, width) = _parse(state), _PICTURE
        spots = (points - points.min(axis=0)) / (np.ptp(points, axis=0).max() or 1)
        spots = spots * (width - 1, height - 1)
        picture = np.full((height, width + 3), " ")
        for source, target in itertools.pairwise(_tour(solution or "")):
            columns, rows = np.linspace(spots[source], spots[target], width).round().astype(int).T
            picture[rows, columns] = "·"
        for city, (column, row) in enumerate(spots.round().astype(int), 1):
            label = list(str(city) if len(points) < 100 else "o")
            picture[row, column : column + len(label)] = label
        return "\n".join("".join(row).rstrip() for row in picture[::-1]).strip("\n")

    def instance(self, state: str) -> Instance:
        return _Cities(_parse(state), self._rounded)


def to_state(points: Iterable[Sequence[float]]) -> str:
    return " ".join(f"{number(x)},{number(y)}" for x, y in points)


def _check_size(cities: int) -> None:
    if not 3 <= cities <= MOST_CITIES:
        raise InputError(f"a tour has 3 to {MOST_CITIES} cities, not {cities}")


def _parse(text: str) -> Array:
    words = re.sub(r"[()\[\],;]", " ", text).split()
    try:
        points = np.array(words, np.float64).reshape(-1, 2)
    except ValueError:
        raise InputError(f"{text[:40]!r} is not a list of cities; give x,y x,y ...") from None
    _check_size(len(points))
    if not (abs(points) <= FARTHEST).all():
        raise InputError(f"coordinates must be numbers within {FARTHEST:g} of 0")
    return points


def _tour(solution: str) -> list[int]:
    return [int(city) - 1 for city in solution.split()]


class _Cities(Instance):
    def __init__(self, points: Array, rounded: bool) -> None:
        x, y = points.T
        distances = np.sqrt((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2)
        self._distances = np.floor(distances + 0.5) if rounded else distances
        self._count = len(points)
        self.problem = Salesperson(self._distances)
        self.start = np.zeros(ENTERED + math.ceil(self._count / WORD_BITS), np.uint16)
        self.goal = self.start.copy()
        for city in reversed(range(self._count)):
            self.problem.play(self.goal, city)

    def heuristic(self, name: str) -> Heuristic:
        if name == "zero":
            return Zero()
        return SpanningTree(np.empty(self._count, np.int64), np.empty(self._count))

    def terrain(self) -> Terrain:
        # A steepest descent takes about n steps, each among n * n / 2 neighbours.
        effort = min(max(100_000, 10 * self._count**3), 10**9)
        return Terrain(TwoOpt(self._distances), np.zeros(self._count + 1, np.int64), effort)

    def moves_to(self, point: Array) -> list[int]:
        return list(point[1:].tolist())

    def describe(self, state: Array) -> str:
        seen = (str(city + 1) for city in range(self._count) if not city or entered(state, city))
        return f"at {state[CITY] + 1}, seen {' '.join(seen)}"

    def write(self, moves: list[int]) -> str:
        return " ".join(str(city + 1) for city in [0, *moves])

    def read(self, solution: str) -> list[int]:
        return _tour(solution)[1:]

    def replay(self, solution: str) -> float | None:
        tour = _tour(solution)
        if tour[0] != tour[-1] or sorted(tour[1:]) != list(range(self._count)):
            return None
        return math.fsum(self._distances[tour[:-1], tour[1:]])
