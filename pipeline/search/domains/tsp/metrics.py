"""TSPLIB's rules for the distances between points.

Each takes a row for each city and gives a matrix of whole numbers. The arithmetic follows the
format's definition step by step, since the published optima depend on how it rounds.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array

_PI = 3.141592
_EARTH_RADIUS = 6378.388


class Metric(NamedTuple):
    axes: int
    distances: Callable[[Array], Array]


def straight_lines(points: Array) -> Array:
    return np.asarray(np.sqrt(_squares(points)))


def _offsets(points: Array) -> Array:
    """A matrix for each axis."""
    return np.array([abs(axis[:, None] - axis) for axis in points.T])


def _squares(points: Array) -> Array:
    return np.asarray((_offsets(points) ** 2).sum(axis=0))


def _nearest(values: Array) -> Array:
    return np.asarray(np.floor(values + 0.5))


def _euclidean(points: Array) -> Array:
    return _nearest(straight_lines(points))


def _manhattan(points: Array) -> Array:
    return _nearest(_offsets(points).sum(axis=0))


def _maximum(points: Array) -> Array:
    return _nearest(_offsets(points).max(axis=0))


def _geographical(points: Array) -> Array:
    """Kilometres, from latitude and longitude. 16.47 is 16 degrees and 47 minutes."""
    degrees = np.trunc(points)
    radians = _PI * (degrees + 5 * (points - degrees) / 3) / 180
    north, east = np.cos(_offsets(radians))
    latitudes = radians[:, 0]
    cosine = 0.5 * ((1 + east) * north - (1 - east) * np.cos(latitudes[:, None] + latitudes))
    distances: Array = np.floor(_EARTH_RADIUS * np.arccos(cosine.clip(-1, 1)) + 1)
    np.fill_diagonal(distances, 0)
    return distances


METRICS = {
    "EUC_2D": Metric(2, _euclidean),
    "EUC_3D": Metric(3, _euclidean),
    "MAN_2D": Metric(2, _manhattan),
    "MAN_3D": Metric(3, _manhattan),
    "MAX_2D": Metric(2, _maximum),
    "MAX_3D": Metric(3, _maximum),
    "CEIL_2D": Metric(2, lambda points: np.ceil(straight_lines(points))),
    "ATT": Metric(2, lambda points: np.ceil(np.sqrt(_squares(points) / 10))),
    "GEO": Metric(2, _geographical),
}
