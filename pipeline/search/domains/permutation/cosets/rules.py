"""What the two-ended search needs to know about a puzzle and a table, worked out once."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domains.permutation.cosets.layout import Layout
from pipeline.search.domains.permutation.cosets.paths import (
    LONGEST_PATH,
    likely_bound,
    odd_pieces_of,
    random_walks,
)
from pipeline.search.domains.permutation.cosets.views import LoadedCosets, sides_of
from pipeline.search.domains.permutation.tuned.pruning import FORBIDDEN, automaton_of
from pipeline.search.outcome import SHARES

_QUICK_ROUNDS = (0.4, 0.7)
"""Quick rounds prune unsoundly. Each keeps this part of the shortest paths' states at a depth."""
_FIRST_SHARES = (0, SHARES // 16, SHARES // 4, SHARES)
"""The first share of each round, so that shares take about as long. The last round is complete."""
_WALKS = 4000
_ANY_SUM = 255


class Rules(NamedTuple):
    goal: Array
    after: Array
    opposites: Array
    following: Array
    allowed: Array
    """For each history, a bit for each move that may follow."""
    blind: Array
    """For each view, a bit for each move that it is blind to."""
    inherited: Array
    """For each move, a bit for each view of the inverse that is blind to it."""
    owners: Array
    undone: Array
    """As `Points.inverses` gives them."""
    odd_pieces: Array
    """A set of which every move is an odd permutation. It tells the parity of the distance."""
    likely_bound: int
    """From here on an iteration probably has a solution, and begins with the quick rounds."""
    first_shares: Array
    most_codes: Array
    """By round and moves left, the greatest sum of a node's codes that is searched."""


def rules_of(tables: LoadedCosets) -> Rules:
    points, blind = tables.layout.points, _blind_moves(tables.layout)
    following, (owners, undone) = automaton_of(points), points.inverses()
    return Rules(
        points.goals[0].astype(np.uint8),
        points.after.astype(np.uint8),
        np.array(points.definition.opposites),
        following,
        _as_bits(following != FORBIDDEN),
        _as_bits(np.tile(blind, (2, 1))),
        _as_bits(blind.T),
        owners.astype(np.uint8),
        undone.astype(np.uint8),
        odd_pieces_of(points),
        likely_bound(points),
        np.array(_FIRST_SHARES),
        _most_codes(tables),
    )


def _blind_moves(layout: Layout) -> Array:
    """For each side and move, whether the goal still looks solved after the move."""

    def look(cells: Array) -> tuple[int, int]:
        return layout.major.number(cells), layout.minor.number(cells)

    solved = look(layout.goal)
    return np.array(
        [
            [look(side[move[layout.goal]]) == solved for move in layout.moves]
            for side in sides_of(layout)
        ]
    )


def _most_codes(tables: LoadedCosets) -> Array:
    """A state near the goal has lower codes than others, so a low sum promises a solution.

    The ends of random walks show how low. Far above the base, the codes tell nothing.
    """
    base = tables.views.base
    most = np.full((len(_QUICK_ROUNDS) + 1, LONGEST_PATH + 1), _ANY_SUM, np.uint8)
    walks = islice(random_walks(tables.layout.points, _WALKS), LONGEST_PATH + 1)
    for left, ends in islice(enumerate(walks), base + 2, base + 5):
        sums = (tables.readings(ends) - base).clip(0).sum(axis=1)
        most[:-1, left] = np.quantile(sums, _QUICK_ROUNDS, method="nearest")
    return most


def _as_bits(flags: Array) -> Array:
    return np.asarray(flags @ (1 << np.arange(flags.shape[1])))
