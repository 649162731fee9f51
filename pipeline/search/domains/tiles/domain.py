"""Sliding tiles as a domain."""

from typing import Any

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domain import Domain, Instance
from pipeline.search.domains.tiles import notation
from pipeline.search.domains.tiles.heuristics import HEURISTICS, tile_heuristics
from pipeline.search.domains.tiles.patterns import pattern
from pipeline.search.domains.tiles.problem import Tiles
from pipeline.search.domains.tiles.puzzle import MOVES, NO_CELL, neighbours
from pipeline.search.domains.tiles.space import sample_boards
from pipeline.search.problem import Heuristic


class TileDomain(Domain):
    name = "tiles"
    reversible = True

    def __init__(self, shape: str, goal: str | None = None) -> None:
        self.tiles = tiles = notation.parse_puzzle(shape, goal)
        adjacent = neighbours(tiles.rows, tiles.columns)
        self.problem = Tiles(adjacent, np.array([*tiles.goal, tiles.goal.index(0)], np.uint8))
        self.targets = [dict(zip(MOVES, cells, strict=True)) for cells in adjacent.tolist()]
        self._has_patterns = tiles.cells <= pattern.MOST_CELLS

    @property
    def puzzle(self) -> str:
        return self.tiles.shape

    @property
    def goal(self) -> str:
        return notation.to_state(self.tiles.goal)

    @property
    def unit_costs(self) -> bool:
        return True

    @property
    def heuristics(self) -> dict[str, bool]:
        return dict.fromkeys(["pdb"] * self._has_patterns + list(HEURISTICS), True)

    @property
    def exact(self) -> tuple[str, str]:
        return "idastar", "pdb" if self._has_patterns else "linear-conflict"

    def settings(self) -> dict[str, Any]:
        return {"shape": self.puzzle, "goal": self.goal}

    def parse_state(self, text: str) -> str:
        return notation.to_state(notation.parse_board(text, self.tiles.rows, self.tiles.columns))

    def sample(self, seed: int, start: int, stop: int) -> list[str]:
        return notation.to_states(sample_boards(self.tiles, seed, start, stop))

    def draw(self, state: str, solution: str | None = None) -> str:
        return notation.draw(list(map(int, state.split())), self.tiles.columns)

    def instance(self, state: str) -> Instance:
        return _Board(self, list(map(int, state.split())))


class _Board(Instance):
    def __init__(self, domain: TileDomain, board: list[int]) -> None:
        self._domain, self._board = domain, board
        self.problem, self.goal = domain.problem, domain.problem.goal
        self.start = np.array([*board, board.index(0)], np.uint8)
        self.solvable = bool(domain.tiles.solvable(self.start[None, :-1])[0])

    def heuristic(self, name: str) -> Heuristic:
        return tile_heuristics(self._domain.tiles)[name]

    def describe(self, state: Array) -> str:
        return notation.to_state(state[:-1].tolist())

    def write(self, moves: list[int]) -> str:
        return "".join(MOVES[move] for move in moves)

    def read(self, solution: str) -> list[int]:
        return [MOVES.index(letter) for letter in solution]

    def replay(self, solution: str) -> float | None:
        board, blank = self._board.copy(), self._board.index(0)
        for letter in solution:
            cell = self._domain.targets[blank][letter]
            if cell == NO_CELL:
                return None
            board[blank], board[cell], blank = board[cell], 0, cell
        return len(solution) if tuple(board) == self._domain.tiles.goal else None
