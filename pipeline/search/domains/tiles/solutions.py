"""A batch of boards in the hands of a compiled tile solver, and the replay of its paths."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.compiled import inlined, kernel
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles.notation import from_states
from pipeline.search.domains.tiles.puzzle import MOVES, NO_CELL, Puzzle, neighbours
from pipeline.search.outcome import Batch, Iteration, Outcome, Solver

PENDING, OPTIMAL, UNSOLVABLE, LIMIT = range(4)
_STATUS_NAMES = ("pending", "optimal", "unsolvable", "limit")

LONGEST_PATH = 512
"""In moves, this is well above the hardest board of any shape with up to 25 cells."""


class Solutions(NamedTuple):
    """A row for each board. A solver fills the rows in order, and each row's status last."""

    status: Array
    bound: Array
    """No path is shorter than this: the cost, once the status is OPTIMAL."""
    moves: Array
    expanded: Array
    generated: Array
    seconds: Array

    def rows(self, start: int, stop: int) -> "Solutions":
        return Solutions(*(column[start:stop] for column in self))


Fill = Callable[[States, Solutions, Limits, StopFlag], Iteration | None]


class TileSolver(Solver):
    bound_step = 2

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle

    def batch(self, states: Sequence[str], bounds: Sequence[float], limits: Limits) -> "TileBatch":
        boards = from_states(states, self.puzzle.cells)
        return TileBatch(self.puzzle, self.fill, boards, bounds, limits)

    @abstractmethod
    def fill(
        self, boards: States, solutions: Solutions, limits: Limits, stop: StopFlag
    ) -> Iteration | None:
        """Solve the pending rows, starting from the bounds in them. May overwrite `boards`."""


class TileBatch(Batch):
    def __init__(
        self, puzzle: Puzzle, fill: Fill, boards: States, bounds: Sequence[float], limits: Limits
    ) -> None:
        self._puzzle, self._fill, self._boards, self._limits = puzzle, fill, boards, limits
        self._solutions = Solutions(
            status=np.where(puzzle.solvable(boards), PENDING, UNSOLVABLE),
            bound=np.array(bounds, np.int64),
            moves=np.zeros((len(boards), LONGEST_PATH), np.uint8),
            expanded=np.zeros(len(boards), np.int64),
            generated=np.zeros(len(boards), np.int64),
            seconds=np.zeros(len(boards)),
        )

    def run(self, stop: StopFlag) -> None:
        self.handover = self._fill(self._boards.copy(), self._solutions, self._limits, stop)

    def finished(self) -> list[Outcome]:
        count = [*self._solutions.status.tolist(), PENDING].index(PENDING)
        done = self._solutions.rows(0, count)
        confirm(self._puzzle, self._boards[:count], done)
        width = int(done.bound.max(initial=0))
        letters = done.moves[:, :width].tobytes().translate(MOVES.encode().ljust(256)).decode()
        columns = done.status, done.bound, done.expanded, done.generated, done.seconds
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return [
            Outcome(
                _STATUS_NAMES[status],
                bound if status == OPTIMAL else None,
                None if status == UNSOLVABLE else bound,
                letters[row * width : row * width + bound] if status == OPTIMAL else None,
                expanded,
                generated,
                seconds,
                limit=self._limit_hit(bound, generated) if status == LIMIT else None,
            )
            for row, (status, bound, expanded, generated, seconds) in enumerate(rows)
        ]

    def _limit_hit(self, bound: int, generated: int) -> str:
        max_cost, max_nodes = self._limits.max_cost, self._limits.max_nodes
        if max_cost is not None and bound > max_cost:
            return "cost"
        return "nodes" if max_nodes is not None and generated >= max_nodes else "seconds"


def cost_limit(limits: Limits) -> int:
    return LONGEST_PATH if limits.max_cost is None else int(min(limits.max_cost, LONGEST_PATH))


def confirm(puzzle: Puzzle, boards: States, solutions: Solutions) -> None:
    """Replay every path, so that a fault in a solver is a crash and never a label."""
    if not (solutions.status == OPTIMAL).any():
        return
    goal = np.array(puzzle.goal, np.uint8)
    row = _first_wrong_path(neighbours(puzzle.rows, puzzle.columns), goal, boards.copy(), solutions)
    if row >= 0:
        raise RuntimeError(f"the path for {boards[row].tolist()} does not reach the goal")


@kernel
def _first_wrong_path(adjacent: Array, goal: Array, boards: States, solutions: Solutions) -> int:
    for row, board in enumerate(boards):
        if solutions.status[row] != OPTIMAL:
            continue
        blank = blank_of(board)
        for move in solutions.moves[row, : solutions.bound[row]]:
            cell = adjacent[blank, move]
            if cell == NO_CELL:
                return row
            board[blank], board[cell], blank = board[cell], 0, cell
        for cell, tile in enumerate(board):
            if tile != goal[cell]:
                return row
    return -1


@inlined
def blank_of(board: Array) -> int:
    blank = 0
    while board[blank]:
        blank += 1
    return blank
