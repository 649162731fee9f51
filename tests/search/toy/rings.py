"""A toy domain: tokens on a ring, which can be turned either way, and whose first two can swap."""

from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.problem import same
from pipeline.search.space import Space
from pipeline.search.space_domain import SpaceDomain

LEFT, RIGHT, SWAP = range(3)


class Rings(NamedTuple):
    goal: Array

    def degree(self, state):
        return 3

    def cost(self, state, move):
        return 1.0

    def play(self, state, move):
        self.undo(state, move if move == SWAP else LEFT + RIGHT - move)
        return move

    def undo(self, state, token):
        last = len(state) - 1
        for step in range(1 if token == SWAP else last):
            place = last - 1 - step if token == LEFT else step
            state[place], state[place + 1] = state[place + 1], state[place]

    def is_goal(self, state):
        return same(state, self.goal)

    def returns(self, state, move, tokens, depth):
        return False


class RingDomain(SpaceDomain):
    name = "rings"
    puzzles = "rings-[3-8]"

    def __init__(self, puzzle):
        super().__init__(puzzle)
        goal = np.arange(int(puzzle[-1]), dtype=np.uint8)
        self.space = Space(Rings(goal), goal, ["left", "right", "swap"], opposites=[1, 0, 2])
