"""The gap heuristic (Helmert 2010) and the labeller for plain and burnt pancakes.

A gap lies between two neighbours that are not neighbours in the goal, the plate among them. A flip
changes one pair of neighbours, so the gaps never exceed the flips that are needed.
"""

from typing import Any, NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.deepening import DeepeningSolver
from pipeline.search.domains.permutation.pancake_search import (
    count_gaps,
    workspace_for,
)
from pipeline.search.space import Space

GAP = "gap"


class Gaps(NamedTuple):
    burnt: bool

    def estimate(self, problem: Any, state: Array) -> float:
        return float(count_gaps(self.burnt, state))


class GapSolver(DeepeningSolver):
    hard_nodes = 100_000_000

    def __init__(self, space: Space, burnt: bool, hands_over: bool = False) -> None:
        moves = np.zeros(len(space.goal) + 1, np.uint8)
        moves[list(map(int, space.moves))] = range(len(space.moves))
        # Each pancake can be brought to the top, turned over, and flipped into its place.
        longest_path = 3 * len(space.goal)
        super().__init__(space, workspace_for(burnt, moves, longest_path), longest_path, hands_over)
