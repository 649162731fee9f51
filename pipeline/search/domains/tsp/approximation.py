"""A short tour, found quickly and with no proof, by iterated local search."""

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined, kernel
from pipeline.search.domains.tsp.landscapes import OrOpt, TwoOpt
from pipeline.search.draws import below
from pipeline.search.problem import ROUNDING, Landscape

_KICKS_PER_CITY = 2
_MOST_PAIRS = 3_000_000
"""A budget of pairs of cities for all kicks. The descent after each looks at every pair."""


def short_tour(distances: Array) -> Array:
    """The cities from city 0 back to it. The same distances always give the same tour."""
    count = len(distances)
    reversible = bool((distances == distances.T).all())
    moves = TwoOpt(distances), OrOpt(distances), reversible, ROUNDING * distances.max()

    def length(tour: Array) -> float:
        return float(distances[tour[:-1], tour[1:]].sum())

    best = _nearest_neighbour(distances)
    _descend(best, *moves)
    kicks = min(_KICKS_PER_CITY * count, _MOST_PAIRS // count**2)
    for cuts in np.sort(1 + below(count, 0, 0, 4 * kicks).reshape(-1, 4).astype(int)):
        # A double bridge, which no single move of a descent can undo.
        head, first, second, third, tail = np.split(best, cuts)
        tour = np.concatenate([head, third, second, first, tail])
        _descend(tour, *moves)
        best = min(tour, best, key=length)
    return best


def _nearest_neighbour(distances: Array) -> Array:
    tour, unvisited = [0], np.arange(1, len(distances))
    while len(unvisited):
        tour.append(unvisited[distances[tour[-1], unvisited].argmin()])
        unvisited = unvisited[unvisited != tour[-1]]
    return np.array([*tour, 0])


@kernel
def _descend(tour: Array, two_opt: TwoOpt, or_opt: OrOpt, reversible: bool, noise: float) -> None:
    while (reversible and _sweep(two_opt, tour, noise)) or _sweep(or_opt, tour, noise):
        pass


@inlined
def _sweep(landscape: Landscape, tour: Array, noise: float) -> bool:
    """Make each move that shortens the tour when its turn comes. Returns whether any did."""
    shortened = False
    for move in range(landscape.degree(tour)):
        if landscape.change(tour, move) < -noise:
            landscape.shift(tour, move)
            shortened = True
    return shortened
