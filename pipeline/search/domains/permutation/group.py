"""Which states of a permutation puzzle are solvable, and how many.

A state is solvable if the group has an element that makes it the goal. That holds for one-way moves
too, since some power of a move undoes it. The search for that element goes down the stabiliser
chain, and each level *settles* some places, which no later level touches. With distinct pieces,
at most one element of a transversal settles them rightly. With identical pieces or ignored twists
several may, and the search backtracks. That problem is as hard as graph isomorphism, so the search
has a budget, past which it leaves a state undecided.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.compiled import inlined, kernel, specialise
from pipeline.search.domains.permutation.chain import SOURCE_SHIFT, TWIST_MASK, transversals
from pipeline.search.domains.permutation.definition import Definition
from pipeline.search.domains.permutation.problem import twist_table
from pipeline.search.problem import copy

UNSOLVABLE, SOLVABLE, UNDECIDED = range(3)

_BUDGET = 100_000
"""The most steps that one search may take, which is some milliseconds."""


class _Levels(NamedTuple):
    elements: Array
    starts: Array
    """Each level's elements lie between its start and the next."""
    places: Array
    """Every place, in the order in which the levels settle them."""
    settled: Array
    """How many places are settled before each level, and after the last."""
    alike: Array
    """For each level, a lower bound on how many of its elements lead to a solution if one does."""
    twisted: Array
    first_rows: Array
    goal: Array


class Group:
    def __init__(self, definition: Definition) -> None:
        each = transversals(definition)
        self.radices: list[int] = list(map(len, each))
        """An element has a digit for each level, below that level's radix."""
        self.order = math.prod(self.radices)
        self._levels = _lay_out(definition, each)
        self._decide_each: Callable[..., None] | None = None
        self.size = self._count_states()
        """How many states are solvable, or None if that is undecided."""

    def decide(self, states: States) -> Array:
        """UNSOLVABLE, SOLVABLE or UNDECIDED, for each."""
        return self._decide(states, 0, _BUDGET)

    def states(self, digits: Array) -> States:
        """The goal after each element. Every solvable state has equally many elements."""
        states = np.tile(self._levels.goal, (len(digits), 1))
        _spell(
            self._levels, np.ascontiguousarray(digits, np.int64), states, self._levels.goal.copy()
        )
        return states

    def _decide(self, states: States, level: int, budget: int) -> Array:
        depth, answers = len(self.radices) + 1, np.empty(len(states), np.uint8)
        path = _Path(
            np.empty((depth, states.shape[1]), np.uint8),
            np.empty(len(self._levels.elements), np.int64),
            np.empty(depth, np.int64),
        )
        arguments = self._levels, np.array(states, order="C"), level, budget, path, answers
        self._decide_each = self._decide_each or specialise(_decide_each, *arguments)
        self._decide_each(*arguments)
        return answers

    def _count_states(self) -> int | None:
        """The order, over that of the subgroup that leaves the goal as it is.

        The subgroup is counted from the last level up, and what is known of it prunes the search.
        """
        depth = len(self.radices)
        for level, radix in reversed(list(enumerate(self.radices))):
            digits = np.zeros((radix, depth), np.int64)
            digits[:, level] = range(radix)
            answers = self._decide(self.states(digits), level + 1, _BUDGET // radix + 4 * depth)
            self._levels.alike[level] = (answers == SOLVABLE).sum()
            if UNDECIDED in answers:
                return None
        return self.order // math.prod(map(int, self._levels.alike))


@functools.lru_cache(4)
def group_of(definition: Definition) -> Group:
    return Group(definition)


def _lay_out(definition: Definition, each: list[Array]) -> _Levels:
    goal = np.array(definition.goal, np.uint8)
    last_levels = np.full(len(goal), -1)
    for level, transversal in enumerate(each):
        last_levels[(transversal != transversal[0]).any(axis=0)] = level
    places = np.argsort(last_levels, kind="stable").astype(np.uint32)
    return _Levels(
        np.concatenate([np.empty((0, len(goal)), np.uint32), *each]),
        np.cumsum([0, *map(len, each)]),
        places,
        np.searchsorted(last_levels[places], range(len(each) + 1)),
        np.ones(len(each), np.int64),
        *twist_table(definition),
        goal,
    )


class _Path(NamedTuple):
    """For each level of a search: its state, and the elements that are still to be tried."""

    states: States
    untried: Array
    counts: Array


@kernel
def _spell(levels: _Levels, digits: Array, states: States, before: Array) -> None:
    for row in range(len(states)):
        for level in range(digits.shape[1]):
            if digits[row, level]:
                copy(states[row], before)
                _apply(
                    levels, level, levels.starts[level] + digits[row, level], before, states[row]
                )


def _decide_each(
    levels: _Levels, states: States, first: int, budget: int, path: _Path, answers: Array
) -> None:
    """Decide whether the elements of level `first`, and of those below it, can solve each."""
    for row in range(len(states)):
        answers[row] = SOLVABLE
        for place in levels.places[: levels.settled[first]]:
            if states[row, place] != levels.goal[place]:
                answers[row] = UNSOLVABLE
        if answers[row] == SOLVABLE:
            copy(states[row], path.states[first])
            answers[row] = _backtrack(levels, first, budget, path)


@inlined
def _backtrack(levels: _Levels, first: int, budget: int, path: _Path) -> int:
    level = first
    for _ in range(budget):
        if level == len(levels.alike):
            return SOLVABLE
        path.counts[level] = _list_fitting(levels, level, path)
        # Those that lead to a solution come `alike` at a time, so the last few need no trial.
        while path.counts[level] < levels.alike[level]:
            if level == first:
                return UNSOLVABLE
            level -= 1
        path.counts[level] -= 1
        element = path.untried[levels.starts[level] + path.counts[level]]
        _apply(levels, level, element, path.states[level], path.states[level + 1])
        level += 1
    return UNDECIDED


@inlined
def _list_fitting(levels: _Levels, level: int, path: _Path) -> int:
    """The level's elements that settle its places as the goal has them. Returns how many."""
    count, state = 0, path.states[level]
    for element in range(levels.starts[level + 1] - 1, levels.starts[level] - 1, -1):
        for place in levels.places[levels.settled[level] : levels.settled[level + 1]]:
            if _after(levels, element, state, place) != levels.goal[place]:
                break
        else:
            path.untried[levels.starts[level] + count] = element
            count += 1
    return count


@inlined
def _apply(levels: _Levels, level: int, element: int, state: Array, result: Array) -> None:
    """Fills only the places that were not settled before."""
    for place in levels.places[levels.settled[level] :]:
        result[place] = _after(levels, element, state, place)


@inlined
def _after(levels: _Levels, element: int, state: Array, place: int) -> int:
    piece = levels.elements[element, place]
    row = levels.first_rows[place] + (piece & TWIST_MASK)
    return int(levels.twisted[row, state[piece >> SOURCE_SHIFT]])
