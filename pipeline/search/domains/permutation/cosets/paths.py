"""The sequences of moves that a search may try: how many they are, and how far they lead."""

import itertools
from collections.abc import Iterator

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domains.permutation.definition import is_odd
from pipeline.search.domains.permutation.group import group_of
from pipeline.search.domains.permutation.patterns.points import Points
from pipeline.search.domains.permutation.tuned.pruning import FORBIDDEN, automaton_of

LONGEST_PATH = 48


def path_counts(points: Points) -> list[float]:
    """How many sequences a search may try, of each length up to the longest."""
    following = automaton_of(points)
    histories, moves = np.nonzero(following != FORBIDDEN)

    def step(counts: Array, _: int) -> Array:
        return np.bincount(following[histories, moves], counts[histories], len(counts))

    start = np.eye(1, len(following))[0]
    return [each.sum() for each in itertools.accumulate(range(LONGEST_PATH), step, initial=start)]


def odd_pieces_of(points: Points) -> Array:
    """A set of which every move is an odd permutation, if there is one."""
    definition = points.definition
    for number in range(len(definition.sets)):
        places = np.flatnonzero(definition.set_at == number)
        orders = np.array([move.sources for move in definition.moves])[:, places]
        if all(map(is_odd, orders)):
            return places
    return np.zeros(0, np.int64)


def likely_bound(points: Points) -> int:
    """The least length of which there are more paths than states that they could reach."""
    states = group_of(points.definition).order / (2 if len(odd_pieces_of(points)) else 1)
    return sum(count < states for count in path_counts(points))


def random_walks(points: Points, count: int) -> Iterator[Array]:
    """A row of points for each walk from the goal, after 0 moves, 1 and so on. Always the same."""
    following, random = automaton_of(points), np.random.default_rng(0)
    ends, histories = np.tile(points.goals[0], (count, 1)), np.zeros(count, np.int64)
    while True:
        yield ends
        is_allowed = following[histories] != FORBIDDEN
        moves = (random.random(is_allowed.shape) * is_allowed).argmax(axis=1)
        ends, histories = points.after[moves[:, None], ends], following[histories, moves].clip(0)
