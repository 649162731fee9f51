"""Sliding tiles as a domain."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from pipeline.errors import InputError
from pipeline.files.new_instance import NewInstance
from pipeline.search.arrays import Array
from pipeline.search.domain import Domain, Instance, Labeller, Moves
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.tiles import notation
from pipeline.search.domains.tiles.distances import DistanceSolver
from pipeline.search.domains.tiles.heuristics import tile_heuristics
from pipeline.search.domains.tiles.patterns.databases import TileDatabases
from pipeline.search.domains.tiles.patterns.pattern import MOST_CELLS, Pattern
from pipeline.search.domains.tiles.puzzle import MOVES, NO_CELL, neighbours
from pipeline.search.domains.tiles.space import TileSpace
from pipeline.search.domains.tiles.tuned.solver import PatternSolver
from pipeline.search.plugins import Plugins
from pipeline.search.space_domain import SpaceDomain, SpaceInstance
from pipeline.search.tables import PDB, PatternDatabases, TableSpec

_BACKWARD_SEARCH = "backward-bfs", None
_SMALL_SPACE_CELLS = 10
"""Such a board has up to 1.8 million states, which one breadth-first search labels in a moment."""


class TileDomain(SpaceDomain):
    name = "tiles"
    options = frozenset({"puzzle", "goal"})
    puzzles = "[0-9]+x[0-9]+"
    noun = "board"
    solution_title = "the blank moves"
    moves = Moves(separator="")

    def __init__(self, shape: str, goal: str | None = None) -> None:
        self.tiles = tiles = notation.parse_puzzle(shape, goal)
        super().__init__(tiles.shape)
        self.space, self.estimators = TileSpace(tiles), tile_heuristics(tiles)
        adjacent = neighbours(tiles.rows, tiles.columns).tolist()
        self.targets = [dict(zip(MOVES, cells, strict=True)) for cells in adjacent]
        self._has_patterns = tiles.cells <= MOST_CELLS

    @classmethod
    def make(cls, options: ProblemOptions, seed: int, plugins: Plugins) -> Self:
        if not options.puzzle:
            raise InputError("give --puzzle RxC, or another kind of problem with --domain")
        return cls(options.puzzle, options.goal)

    @classmethod
    def typed(cls, options: ProblemOptions, text: str, plugins: Plugins) -> tuple[Domain, str]:
        shaped = replace(options, puzzle=options.puzzle or notation.infer_shape(text))
        return super().typed(shaped, text, plugins)

    @classmethod
    def read(
        cls, options: ProblemOptions, paths: Sequence[Path], plugins: Plugins
    ) -> tuple[Domain, Iterator[NewInstance]]:
        from pipeline.search.domains.tiles.files.boards import read_boards

        return read_boards(paths, options.puzzle, options.goal, options.reading)

    @classmethod
    def table_named(cls, name: str, header: Mapping[str, Any]) -> TableSpec | None:
        return Pattern.named(name)

    @property
    def heuristics(self) -> dict[str, bool]:
        return dict.fromkeys([PDB] * self._has_patterns, True) | super().heuristics

    @property
    def exact(self) -> tuple[str, str]:
        return "idastar", PDB if self._has_patterns else "linear-conflict"

    @property
    def exact_for_many(self) -> tuple[str, str | None]:
        return _BACKWARD_SEARCH if self.tiles.cells <= _SMALL_SPACE_CELLS else self.exact

    @property
    def labellers(self) -> Mapping[tuple[str, str | None], Labeller]:
        return {
            _BACKWARD_SEARCH: lambda tables, hands_over: DistanceSolver(self.tiles),
            ("idastar", PDB): PatternSolver,
        }

    def pattern_databases(self) -> PatternDatabases:
        if not self._has_patterns:
            raise InputError(
                f"pattern databases take at most {MOST_CELLS} cells, and {self.puzzle} has "
                f"{self.tiles.cells}; use another heuristic, such as linear-conflict"
            )
        return TileDatabases(self.tiles)

    def state_column(self) -> Any:
        from pipeline.search.domains.tiles.files.boards import BOARD

        return BOARD._replace(headings=["board", *BOARD.headings])

    def settings(self) -> dict[str, Any]:
        return {"shape": self.puzzle, "goal": self.goal}

    def parse_state(self, text: str) -> str:
        return notation.to_state(notation.parse_board(text, self.tiles.rows, self.tiles.columns))

    def draw(self, state: str, solution: str | None = None) -> str:
        return notation.draw(list(map(int, state.split())), self.tiles.columns)

    def cells(self, state: str) -> list[list[str]]:
        tiles = ["" if tile == "0" else tile for tile in state.split()]
        return list(np.reshape(tiles, (self.tiles.rows, -1)).tolist())

    def goal_that_fits(self, states: Sequence[str]) -> str | None:
        parsed = partial(notation.parse_puzzle, self.puzzle)
        boards = self.space.read(states)
        return next((n for n in notation.GOAL_NAMES if parsed(n).solvable(boards).all()), None)

    def instance(self, state: str) -> Instance:
        return _TileInstance(self, self.space.read([state])[0])


class _TileInstance(SpaceInstance):
    """In a search, a board is followed by its blank's cell."""

    def __init__(self, domain: TileDomain, board: Array) -> None:
        super().__init__(domain, board)
        self._tiles, self._targets, self._board = domain.tiles, domain.targets, board.tolist()
        self.start = np.array([*self._board, self._board.index(0)], np.uint8)
        self.goal = np.array([*self._tiles.goal, self._tiles.goal.index(0)], np.uint8)

    def replay(self, solution: str) -> float | None:
        board, blank = self._board.copy(), self._board.index(0)
        for letter in solution:
            cell = self._targets[blank][letter]
            if cell == NO_CELL:
                return None
            board[blank], board[cell], blank = board[cell], 0, cell
        return len(solution) if tuple(board) == self._tiles.goal else None
