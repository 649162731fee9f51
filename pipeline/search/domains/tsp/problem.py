"""Build a tour from city 0 one city at a time.

A state is the current city, the number of moves made, and a bit for each city entered.
"""

from typing import NamedTuple

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.problem import ILLEGAL

CITY, MADE, ENTERED = range(3)
WORD_BITS = 16


@inlined
def entered(state: Array, city: int) -> bool:
    return bool(state[ENTERED + city // WORD_BITS] >> city % WORD_BITS & 1)


@inlined
def _flip(state: Array, city: int) -> None:
    state[ENTERED + city // WORD_BITS] ^= 1 << city % WORD_BITS


class Salesperson(NamedTuple):
    """A move is the next city. City 0 is entered last."""

    distances: Array
    """From the city of the row to that of the column. The way back may differ."""

    def degree(self, state: Array) -> int:
        return len(self.distances)

    def cost(self, state: Array, move: int) -> float:
        if entered(state, move) or (move == 0 and state[MADE] < len(self.distances) - 1):
            return ILLEGAL
        return float(self.distances[state[CITY], move])

    def play(self, state: Array, move: int) -> int:
        city = int(state[CITY])
        _flip(state, move)
        state[CITY], state[MADE] = move, state[MADE] + 1
        return city

    def undo(self, state: Array, token: int) -> None:
        _flip(state, int(state[CITY]))
        state[CITY], state[MADE] = token, state[MADE] - 1

    def is_goal(self, state: Array) -> bool:
        return bool(state[MADE] == len(self.distances))

    def returns(self, state: Array, move: int, tokens: Array, depth: int) -> bool:
        return False
