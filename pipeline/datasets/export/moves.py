"""Solutions and sets of first moves, cut short or named by another convention."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from pipeline.search.arrays import States
from pipeline.search.space import Space

Texts = Sequence[str | None]


def remainders(space: Space, solution: str | None) -> Texts:
    """What is left of it at each state on its path."""
    if not (solution and space.separator):
        return [solution and solution[step:] for step in range(len(solution or "") + 1)]
    names = solution.split(space.separator)
    return [space.separator.join(names[step:]) for step in range(len(names) + 1)]


def rename_solutions(space: Space, states: States, solutions: Texts, convention: str) -> Texts:
    origins, _, along, moves = space.follow(states, solutions)
    names = map(str, space.name_moves(along[moves >= 0], moves[moves >= 0], convention).tolist())
    join, lengths = space.conventions[convention].join, np.bincount(origins) - 1
    return [each and join(islice(names, n)) for each, n in zip(solutions, lengths, strict=True)]


def rename_choices(space: Space, states: States, choices: Texts, convention: str) -> Texts:
    """Each of `choices` is a set of first moves."""
    sets = [space.read_moves(each or "") for each in choices]
    moves = np.array([move for own in sets for move in own], np.int64)
    names = iter(space.name_moves(states.repeat([*map(len, sets)], 0), moves, convention).tolist())
    join = space.conventions[convention].join
    return [
        each and join(map(str, sorted(islice(names, len(own)))))
        for each, own in zip(choices, sets, strict=True)
    ]
