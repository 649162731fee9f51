"""Sliding tiles for the generic algorithms. A state is the board, and then the blank's cell."""

from typing import NamedTuple

from pipeline.search.arrays import Array
from pipeline.search.domains.tiles.puzzle import MOVES, NO_CELL
from pipeline.search.intrinsics import unsigned
from pipeline.search.problem import ILLEGAL, same

_DEGREE = len(MOVES)


class Tiles(NamedTuple):
    neighbours: Array
    goal: Array

    def degree(self, state: Array) -> int:
        return _DEGREE

    def cost(self, state: Array, move: int) -> float:
        return ILLEGAL if self.neighbours[state[-1], unsigned(move)] == NO_CELL else 1.0

    def play(self, state: Array, move: int) -> int:
        blank = state[-1]
        self.undo(state, self.neighbours[blank, unsigned(move)])
        return int(blank)

    def undo(self, state: Array, token: int) -> None:
        """Slide the blank to the cell `token`."""
        blank, cell = state[-1], unsigned(token)
        state[blank], state[cell], state[-1] = state[cell], 0, cell

    def is_goal(self, state: Array) -> bool:
        return state[-1] == self.goal[-1] and same(state, self.goal)

    def returns(self, state: Array, move: int, tokens: Array, depth: int) -> bool:
        """Detects only a return to the parent, since any longer cycle has at least 12 moves."""
        cell = self.neighbours[state[-1], unsigned(move)]
        return depth > 0 and cell == tokens[unsigned(depth - 1)]
