"""An instance and its tour, as text."""

import itertools

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domains.tsp.notation import EXPLICIT, Cities
from pipeline.text import number

_HEIGHT, _WIDTH = 21, 61


def draw(cities: Cities, tour: list[int]) -> str:
    if cities.metric == EXPLICIT:
        return _legs(cities.rows, tour)
    # Latitude comes first, but north is up. A third axis is seen from above.
    return _map(cities.rows[:, ::-1] if cities.metric == "GEO" else cities.rows[:, :2], tour)


def _legs(distances: Array, tour: list[int]) -> str:
    legs = [(a + 1, b + 1, number(distances[a, b])) for a, b in itertools.pairwise(tour)]
    if not legs:
        return f"{len(distances)} cities"
    return "\n".join("{:>4} {:>4} {:>10}".format(*row) for row in [("from", "to", "cost"), *legs])


def _map(points: Array, tour: list[int]) -> str:
    spots = (points - points.min(axis=0)) / (np.ptp(points, axis=0).max() or 1)
    spots = spots * (_WIDTH - 1, _HEIGHT - 1)
    picture = np.full((_HEIGHT, _WIDTH + 3), " ")
    for source, target in itertools.pairwise(tour):
        columns, rows = np.linspace(spots[source], spots[target], _WIDTH).round().astype(int).T
        picture[rows, columns] = "·"
    for city, (column, row) in enumerate(spots.round().astype(int), 1):
        label = list(str(city) if len(points) < 100 else "o")
        picture[row, column : column + len(label)] = label
    return "\n".join("".join(row).rstrip() for row in picture[::-1]).strip("\n")
