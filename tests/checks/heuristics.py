"""Plug-ins for the 8-puzzle: mistakes that people make, and functions that go wrong."""

import itertools

import numpy as np

CELLS = np.arange(9)


def steps(boards):
    homes = (boards.astype(int) - 1) % 9
    return abs(homes // 3 - CELLS // 3) + abs(homes % 3 - CELLS % 3)


def manhattan(boards):
    return (steps(boards) * (boards > 0)).sum(axis=1)


def misplaced_with_blank(boards):
    return (steps(boards) > 0).sum(axis=1)


def manhattan_with_blank(boards):
    return steps(boards).sum(axis=1)


def two_per_pair(boards):
    homes, total = boards.astype(int) - 1, manhattan(boards)
    for a, b in itertools.combinations(CELLS, 2):
        swapped = (homes[:, a] > homes[:, b]) & (homes[:, b] >= 0)
        for line in (lambda cell: cell // 3, lambda cell: cell % 3):
            if line(a) == line(b):
                total += 2 * (
                    swapped & (line(homes[:, a]) == line(a)) & (line(homes[:, b]) == line(a))
                )
    return total


def _is_next_to_goal(boards):
    return (boards == [1, 2, 3, 4, 5, 6, 7, 0, 8]).all(axis=1)


def raises(boards):
    if _is_next_to_goal(boards).any():
        raise KeyError("no such weight")
    return manhattan(boards)


def not_a_number(boards):
    return np.where(_is_next_to_goal(boards), np.nan, 0)


def wrong_shape(boards):
    return np.zeros((len(boards), 2))
