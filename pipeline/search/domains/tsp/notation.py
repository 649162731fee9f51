"""The text of an instance, which has a group of numbers for each city.

0,0 3,0 0,4                    points, joined by straight lines
GEO: 52.13,21 48.51,2.21 ...   points, under one of TSPLIB's metrics
EXPLICIT: 0,1,7 8,0,2 7,9,0    the distances from each city to every city
"""

import math
import re
from typing import NamedTuple

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array
from pipeline.search.domains.tsp.metrics import METRICS
from pipeline.text import listed, number

EXPLICIT = "EXPLICIT"
MOST_CITIES = 2000
MOST_EXPLICIT_CITIES, MOST_CHARACTERS = 700, 1_000_000
"""A matrix is held whole in its instance's text, which must fit an index and a line of CSV."""
GREATEST = 1e12

_EXACT_SUMS = 2**53
_MOST_DECIMALS = 12


class Cities(NamedTuple):
    metric: str | None
    """A key of METRICS, EXPLICIT, or None for the domain's straight lines."""
    rows: Array

    def text(self) -> str:
        groups = " ".join(",".join(map(number, row)) for row in self.rows.tolist())
        if len(groups) > MOST_CHARACTERS:
            raise InputError(
                f"the matrix takes {len(groups):,} characters, and the limit is {MOST_CHARACTERS:,}"
            )
        return f"{self.metric}: {groups}" if self.metric else groups


def parse(text: str) -> Cities:
    name, colon, rest = text.rpartition(":")
    metric = name.strip().upper() if colon else None
    if metric is not None and metric not in (*METRICS, EXPLICIT):
        raise InputError(f"unknown metric {name[:40]!r}; use {listed([*METRICS, EXPLICIT])}")
    words = re.sub(r"[()\[\],;]", " ", rest).split()
    width = math.isqrt(len(words)) if metric == EXPLICIT else METRICS[metric or "EUC_2D"].axes
    try:
        rows = np.array(words, np.float64).reshape(width if metric == EXPLICIT else -1, width)
    except ValueError:
        group = "x,y,z"[: 2 * width - 1]
        wanted = "a square matrix, row by row" if metric == EXPLICIT else f"{group} {group} ..."
        raise InputError(f"{text[:40]!r} is not a list of cities; give {wanted}") from None
    return checked(metric, rows)


def checked(metric: str | None, rows: Array) -> Cities:
    """Raises InputError unless the rows are an instance."""
    check_size(len(rows), metric)
    if metric == EXPLICIT:
        # No tour stays at a city, and files fill the diagonal with anything.
        rows = np.where(np.eye(len(rows)), 0.0, rows + 0.0)
        if not (in_range := (rows >= 0) & (rows <= GREATEST)).all():
            source, target = np.argwhere(~in_range)[0]
            raise InputError(
                f"the distance from city {source + 1} to {target + 1} is "
                f"{number(rows[source, target])}, but must be from 0 to {GREATEST:g}"
            )
        decimal_places(rows)
    elif not (abs(rows) <= GREATEST).all():
        raise InputError(f"coordinates must be numbers within {GREATEST:g} of 0")
    elif len(rows) * (np.ptp(rows, axis=0).sum() + 1) > _EXACT_SUMS:
        raise InputError("the cities lie too far apart for a tour's length to be exact")
    return Cities(metric, rows)


def check_size(cities: int, metric: str | None = None) -> None:
    most = MOST_EXPLICIT_CITIES if metric == EXPLICIT else MOST_CITIES
    if not 3 <= cities <= most:
        kind = "tour with a matrix of distances" if metric == EXPLICIT else "tour"
        raise InputError(f"a {kind} has 3 to {most} cities, not {cities}")


def decimal_places(distances: Array) -> int:
    """Raises InputError if rounding errors in a tour's sum could reach its last decimal place."""
    error = 4 * len(distances) ** 2 * distances.max() / _EXACT_SUMS
    for places in range(_MOST_DECIMALS + 1):
        if places and error > 10.0**-places:
            break
        if (distances.round(places) == distances).all():
            return places
    raise InputError("the distances have too many decimal places to be summed exactly; round them")
