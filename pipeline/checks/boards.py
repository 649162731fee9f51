"""Patches of a tile puzzle, many boards at a time."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from pipeline.checks.patch import Edges, Label, Patch, Place
from pipeline.search.arrays import Array, Boards
from pipeline.search.compiled import kernel
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles.distances import DistanceSolver
from pipeline.search.domains.tiles.heuristics import HEURISTICS
from pipeline.search.domains.tiles.notation import from_states, to_state, to_states
from pipeline.search.domains.tiles.puzzle import MOVES, NO_CELL, Puzzle, neighbours
from pipeline.search.domains.tiles.ranks import Ranks, rank, ranks_of, unrank
from pipeline.search.problem import copy

Origin = Callable[[int], tuple[int | None, str | None]]
"""From a board's index to its instance's number and its path."""

ORDERS_PER_BLOCK = 20_160
"""All the orders of the last eight tiles, so that most moves stay within the block."""


class BoardPatch(Patch):
    def __init__(self, puzzle: Puzzle, boards: Boards, edges: Edges, origin: Origin) -> None:
        super().__init__(edges, len(boards))
        self.puzzle, self.boards, self._origin = puzzle, boards, origin

    @classmethod
    def around(
        cls, puzzle: Puzzle, boards: Boards, distances: Array | int, origin: Origin
    ) -> "BoardPatch":
        origins, children = puzzle.successors(boards)
        first = np.searchsorted(origins, np.arange(len(boards) + 1))
        edges = Edges(first, len(boards) + np.arange(len(children)), np.ones(len(children)))
        patch = cls(puzzle, np.concatenate([boards, children]), edges, origin)
        patch.settle(slice(patch.size), distances)
        patch.is_goal[: patch.size] = (boards == puzzle.goal).all(axis=1)
        return patch

    def estimates(self, heuristic: str) -> Array:
        return HEURISTICS[heuristic](self.puzzle, self.boards)

    def texts(self, indices: Sequence[int]) -> list[str]:
        return to_states(self.boards[indices])

    def place(self, index: int) -> Place:
        state = to_state(self.boards[index])
        return Place(state, *self._origin(index)) if index < self.size else Place(state)


def labelled(puzzle: Puzzle, labels: Sequence[Label]) -> BoardPatch:
    """The boards must be solvable."""
    _, states, proven, reached, _ = zip(*labels, strict=True)
    patch = BoardPatch.around(
        puzzle,
        from_states(states, puzzle.cells),
        np.array(reached),
        lambda index: (labels[index].number, labels[index].solution),
    )
    patch.proven[: patch.size] = proven
    return patch


def along_paths(puzzle: Puzzle, labels: Sequence[Label]) -> Iterator[BoardPatch]:
    """The boards after one move of each optimal path, then those after two, and so on."""
    labels = sorted(labels, key=lambda label: -label.reached)
    paths = [label.solution or "" for label in labels]
    lengths = np.array([len(path) for path in paths])
    boards = from_states([label.state for label in labels], puzzle.cells)
    for step in range(1, lengths[0] + 1):
        boards = boards[: np.count_nonzero(lengths >= step)]
        rows, blanks = np.arange(len(boards)), boards.argmin(axis=1)
        moves = [MOVES.index(path[step - 1]) for path in paths[: len(boards)]]
        cells = neighbours(puzzle.rows, puzzle.columns)[blanks, moves]
        boards[rows, blanks], boards[rows, cells] = boards[rows, cells], 0

        def origin(index: int, step: int = step) -> tuple[int, str]:
            return labels[index].number, paths[index][step:]

        yield BoardPatch.around(puzzle, boards, lengths[rows] - step, origin)


def near_goal(puzzle: Puzzle, wanted: int) -> Iterator[BoardPatch]:
    """Whole levels of a search back from the goal, until they hold `wanted` boards."""
    adjacent = neighbours(puzzle.rows, puzzle.columns).tolist()
    level, previous, depth = {bytes(puzzle.goal): ""}, dict[bytes, str](), 0
    while level and wanted > 0:
        boards = np.frombuffer(b"".join(level), np.uint8).reshape(len(level), -1)
        origins = [(None, path) for path in level.values()]
        yield BoardPatch.around(puzzle, boards, depth, origins.__getitem__)
        wanted, following = wanted - len(level), {}
        for board, path in level.items():
            blank = board.index(0)
            for back, cell in zip(reversed(MOVES), adjacent[blank], strict=True):
                if cell != NO_CELL:
                    child = bytearray(board)
                    child[blank], child[cell] = child[cell], 0
                    if bytes(child) not in previous:
                        following[bytes(child)] = back + path
        level, previous, depth = following, level, depth + 1


def block(solver: DistanceSolver, orders: range) -> BoardPatch:
    """Every board whose tiles are in one of `orders`. A successor among them is not repeated."""
    puzzle, size = solver.puzzle, len(orders) * solver.puzzle.cells
    # Only the two vertical moves can leave the block.
    boards = np.empty((3 * size + 1, puzzle.cells), np.uint8)
    first, targets = np.zeros(size + 1, np.int64), np.empty(len(MOVES) * size, np.int64)
    found = np.empty(len(boards), np.int64)
    total = _lay_out(ranks_of(puzzle), orders.start, boards, found, first, targets)

    def origin(index: int) -> tuple[None, str | None]:
        batch = solver.batch([to_state(boards[index])], [0], Limits())
        batch.run(StopFlag())
        return None, batch.finished()[0].solution

    edges = Edges(first, targets[: first[-1]], np.ones(first[-1]))
    patch, distances = (
        BoardPatch(puzzle, boards[:total], edges, origin),
        solver.distances[found[:total]],
    )
    patch.settle(slice(None), distances)
    patch.is_goal = distances == 0
    return patch


@kernel
def _lay_out(
    ranks: Ranks, start: int, boards: Boards, found: Array, first: Array, targets: Array
) -> int:
    """Fill in the boards, their ranks and their edges. Returns how many boards there are."""
    size, cells = len(first) - 1, boards.shape[1]
    total, edge = size, 0
    for offset in range(size // cells):
        for blank in range(cells):
            row = offset * cells + blank
            unrank(ranks, blank, start + offset, boards[row])
            found[row] = blank * ranks.orders + start + offset
            for cell in ranks.neighbours[blank]:
                if cell == NO_CELL:
                    continue
                targets[edge] = offset * cells + cell
                if abs(cell - blank) > 1:
                    child = boards[total]
                    copy(boards[row], child)
                    child[blank], child[cell] = child[cell], 0
                    found[total] = rank(child)
                    targets[edge] = (found[total] - cell * ranks.orders - start) * cells + cell
                    if not 0 <= targets[edge] < size:
                        targets[edge], total = total, total + 1
                edge += 1
            first[row + 1] = edge
    return total
