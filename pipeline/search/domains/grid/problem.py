"""Moves and heuristics on a grid. A state is one cell's number, counted row by row."""

import math
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.problem import ILLEGAL, on_path

DIRECTIONS = {
    "N": (-1, 0),
    "W": (0, -1),
    "E": (0, 1),
    "S": (1, 0),
    "NW": (-1, -1),
    "NE": (-1, 1),
    "SW": (1, -1),
    "SE": (1, 1),
}
DIAGONAL = math.ceil(math.sqrt(2) * 2**32) / 2**32
"""Rounded up so that sums are exact: the same moves then cost the same in any order."""


class Grid(NamedTuple):
    exits: Array
    """For each cell, a bit for each move that can be made from it."""
    offsets: Array
    columns: int
    goal: int

    def degree(self, state: Array) -> int:
        return len(self.offsets)

    def cost(self, state: Array, move: int) -> float:
        if not self.exits[state[0]] >> move & 1:
            return ILLEGAL
        return 1.0 if move < 4 else DIAGONAL

    def play(self, state: Array, move: int) -> int:
        cell = int(state[0])
        state[0] += self.offsets[move]
        return cell

    def undo(self, state: Array, token: int) -> None:
        state[0] = token

    def is_goal(self, state: Array) -> bool:
        return bool(state[0] == self.goal)

    def returns(self, state: Array, move: int, tokens: Array, depth: int) -> bool:
        return on_path(state[0] + self.offsets[move], tokens, depth)


class Norm(NamedTuple):
    """A weighted sum of the longer side, the shorter side and the diagonal of the way to go."""

    longer: float = 0.0
    shorter: float = 0.0
    straight: float = 0.0

    def estimate(self, problem: Grid, state: Array) -> float:
        down = abs(int(state[0]) // problem.columns - problem.goal // problem.columns)
        across = abs(int(state[0]) % problem.columns - problem.goal % problem.columns)
        sides = self.longer * max(down, across) + self.shorter * min(down, across)
        return sides + self.straight * math.sqrt(down * down + across * across)


NORMS = {
    "zero": Norm(),
    "chebyshev": Norm(longer=1.0),
    "euclidean": Norm(straight=1.0),
    "manhattan": Norm(longer=1.0, shorter=1.0),
    "octile": Norm(longer=1.0, shorter=DIAGONAL - 1),
}


def grid_of(terrain: Array, connectivity: int) -> Grid:
    """A grid with cell 0 as its goal. A move stays on one kind of terrain, and 0 is a wall.

    A diagonal move also needs both of the cells that it passes between.
    """
    rows, columns = terrain.shape
    padded = np.pad(terrain, 1)

    def alike(down: int, across: int) -> Array:
        beside = padded[1 + down : 1 + down + rows, 1 + across : 1 + across + columns]
        return np.asarray(beside == terrain)

    steps = list(DIRECTIONS.values())[:connectivity]
    exits = np.zeros(terrain.shape, np.uint8)
    for move, (down, across) in enumerate(steps):
        legal = (terrain > 0) & alike(down, across) & alike(down, 0) & alike(0, across)
        exits |= legal.astype(np.uint8) << move
    offsets = np.array([down * columns + across for down, across in steps])
    return Grid(exits.ravel(), offsets, columns, 0)
