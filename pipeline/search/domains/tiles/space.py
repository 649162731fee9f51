"""A tile puzzle's boards as a space."""

from collections.abc import Iterator

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.compiled import kernel
from pipeline.search.control import StopFlag
from pipeline.search.domains.tiles.distances import rank_all, search_distances
from pipeline.search.domains.tiles.numbering import enumerate_boards, sample_boards
from pipeline.search.domains.tiles.problem import Tiles
from pipeline.search.domains.tiles.puzzle import MOVES, NO_CELL, Puzzle, neighbours
from pipeline.search.domains.tiles.ranks import Ranks, rank, ranks_of, unrank
from pipeline.search.problem import copy
from pipeline.search.space import Edges, Space

_ORDERS_PER_BLOCK = 20_160
"""All the orders of the last eight tiles, so that most moves stay within the block."""


class TileSpace(Space):
    separator = ""
    conventions = {"blank": "", "tile": "", "number": " "}  # noqa: RUF012
    alternates = True

    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle, self._neighbours = puzzle, neighbours(puzzle.rows, puzzle.columns)
        goal = np.array([*puzzle.goal, puzzle.goal.index(0)], np.uint8)
        super().__init__(Tiles(self._neighbours, goal), puzzle.goal, MOVES, range(len(MOVES))[::-1])
        self.values, self.block_size = puzzle.cells, _ORDERS_PER_BLOCK * puzzle.cells

    def name_moves(self, states: States, moves: Array, convention: str) -> Array:
        if convention == "number":
            cells = self._neighbours[states.argmin(axis=1), moves]
            return np.asarray(states[np.arange(len(states)), cells])
        return np.array(list(MOVES))[moves if convention == "blank" else self.opposites[moves]]

    def legal(self, states: States) -> Array:
        return np.asarray(self._neighbours[states.argmin(axis=1)] != NO_CELL)

    def play(self, states: States, moves: Array) -> States:
        children, each, blanks = states.copy(), np.arange(len(states)), states.argmin(axis=1)
        targets = self._neighbours[blanks, moves]
        children[each, blanks], children[each, targets] = states[each, targets], 0
        return children

    def images(self, states: States) -> Iterator[States]:
        """The boards under each rotation or reflection that leaves the blank's home in place.

        The tiles are renamed so that the goal is its own image, and so distances are kept.
        """
        for image in self._puzzle.symmetric_grids():
            sources = image.ravel()
            renamed = self.goal[np.argsort(self.goal[sources])]
            if len(image) == self._puzzle.rows and renamed[0] == 0:
                yield renamed[states[:, sources]]

    @property
    def size(self) -> int:
        return self._puzzle.states

    def solvable(self, states: States) -> Array:
        return self._puzzle.solvable(states)

    def numbered(self, start: int, stop: int) -> States:
        return enumerate_boards(self._puzzle, start, stop)

    def sample(self, seed: int, start: int, stop: int) -> States:
        return sample_boards(self._puzzle, seed, start, stop)

    def ranks(self, states: States) -> Array:
        return rank_all(states)

    def distances(self, stop: StopFlag) -> Array:
        return search_distances(self._puzzle, stop)

    def block(self, start: int, stop: int) -> tuple[States, Edges]:
        """The boards for a range of tile orders. A successor among them is not repeated."""
        size, cells = stop - start, self._puzzle.cells
        boards = np.empty((3 * size + 1, cells), np.uint8)  # only vertical moves leave the block
        first, targets = np.zeros(size + 1, np.int64), np.empty(len(MOVES) * size, np.int64)
        total = _lay_out(ranks_of(self._puzzle), start // cells, boards, first, targets)
        return boards[:total], Edges(first, targets[: first[-1]], np.ones(first[-1]))


@kernel
def _lay_out(ranks: Ranks, start: int, boards: States, first: Array, targets: Array) -> int:
    """Fill in the boards from the order `start`, and their edges. Returns how many boards."""
    size, cells = len(first) - 1, boards.shape[1]
    total, edge = size, 0
    for offset in range(size // cells):
        for blank in range(cells):
            row = offset * cells + blank
            unrank(ranks, blank, start + offset, boards[row])
            for cell in ranks.neighbours[blank]:
                if cell == NO_CELL:
                    continue
                targets[edge] = offset * cells + cell
                if abs(cell - blank) > 1:
                    child = boards[total]
                    copy(boards[row], child)
                    child[blank], child[cell] = child[cell], 0
                    targets[edge] = (rank(child) - cell * ranks.orders - start) * cells + cell
                    if not 0 <= targets[edge] < size:
                        targets[edge], total = total, total + 1
                edge += 1
            first[row + 1] = edge
    return total
