"""The rules of the four-peg Towers of Hanoi, and a state's rank.

A state has the peg, 1 to 4, of each disc, smallest first. Its *rank* has two bits for each disc,
with the smallest lowest. They hold the *code* of the peg, which is 4 - peg, so the goal is 0.
"""

from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.compiled import inlined
from pipeline.search.intrinsics import signed
from pipeline.search.problem import ILLEGAL

GOAL_PEG = 4
MOST_DISCS = 30
"""A rank must fit in a word."""
MOVES = tuple(permutations(range(1, GOAL_PEG + 1), 2))
"""Each is the peg that a disc leaves and the peg that it goes to."""
PAIRS = tuple(combinations(range(GOAL_PEG), 2))
"""Pairs of peg codes. At most one move between two pegs is legal, and the next would undo it."""
EVERY_DISC = 0x5555_5555_5555_5555
"""The lower bit of each disc in a rank."""


class Towers(NamedTuple):
    ends: Array
    """MOVES, as an array."""

    def degree(self, state: Array) -> int:
        return len(self.ends)

    def cost(self, state: Array, move: int) -> float:
        disc = _smallest_on(state, self.ends[move, 0], self.ends[move, 1])
        return 1.0 if disc < len(state) and state[disc] == self.ends[move, 0] else ILLEGAL

    def play(self, state: Array, move: int) -> int:
        state[_smallest_on(state, self.ends[move, 0], self.ends[move, 1])] = self.ends[move, 1]
        return move

    def undo(self, state: Array, token: int) -> None:
        state[_smallest_on(state, self.ends[token, 0], self.ends[token, 1])] = self.ends[token, 0]

    def is_goal(self, state: Array) -> bool:
        return rank_of(state) == 0

    def returns(self, state: Array, move: int, tokens: Array, depth: int) -> bool:
        if not depth:
            return False
        last = self.ends[tokens[depth - 1]]
        return bool(self.ends[move, 0] == last[1] and self.ends[move, 1] == last[0])


class Misplaced(NamedTuple):
    """Every disc up to the largest that is astray must move, and twice if it is on the goal peg."""

    goal_peg: int = GOAL_PEG

    def estimate(self, problem: Any, state: Array) -> float:
        moves = so_far = 0
        for peg in state:
            so_far += 2 if peg == self.goal_peg else 1
            moves = moves if peg == self.goal_peg else so_far
        return float(moves)


@inlined
def _smallest_on(state: Array, peg: int, other: int) -> int:
    """The smallest disc on either peg, or the number of discs if both are empty."""
    disc = 0
    while disc < len(state) and state[disc] != peg and state[disc] != other:
        disc += 1
    return disc


@inlined
def rank_of(state: Array) -> int:
    rank = 0
    for disc in range(len(state)):
        rank |= GOAL_PEG - signed(state[disc]) << 2 * disc
    return rank


@inlined
def change_between(rank: int, discs: int, code: int, other: int) -> int:
    """The bits of a rank that the move between two pegs inverts, or 0 if both are empty."""
    on_either = (_discs_on(rank, code) | _discs_on(rank, other)) & (1 << 2 * discs) - 1
    return (on_either & -on_either) * (code ^ other)


@inlined
def _discs_on(rank: int, code: int) -> int:
    unlike = rank ^ code * EVERY_DISC
    return ~(unlike | unlike >> 1) & EVERY_DISC


def states_of(ranks: Array, discs: int) -> States:
    states = np.empty((len(ranks), discs), np.uint8)
    for disc in range(discs):
        states[:, disc] = GOAL_PEG - (ranks >> 2 * disc & 3)
    return states
