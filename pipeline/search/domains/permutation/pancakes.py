"""The gap heuristic (Helmert 2010) and the labeller for plain and burnt pancakes.

A gap lies between two neighbours that are not neighbours in the goal, the plate among them. A flip
changes one pair of neighbours, so the gaps never exceed the flips that are needed.
"""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pipeline.errors import StoppedError
from pipeline.search.algorithms.meter import NEVER
from pipeline.search.algorithms.status import PAUSED
from pipeline.search.arrays import Array
from pipeline.search.compiled_batch import CompiledBatch, Rows
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.permutation.pancake_search import (
    Scope,
    count_gaps,
    solve_rows,
    workspace_for,
)
from pipeline.search.outcome import SHARES, Batch, Handover, Iteration, Outcome, Solver
from pipeline.search.space import Space

GAP = "gap"
HARD_NODES = 100_000_000
"""An iteration that is not over after this many nodes, or a second or two, is worth splitting."""

_NODES_PER_PIECE = 100_000_000
_FEWEST_PIECES = 16
_SUBTREES = 4 * SHARES
"""Enough to make the shares even. Every piece has to walk down to them all."""


class Gaps(NamedTuple):
    burnt: bool

    def estimate(self, problem: Any, state: Array) -> float:
        return float(count_gaps(self.burnt, state))


class GapSolver(Solver):
    """With `hands_over`, a batch with no limit on its effort ends at its first hard iteration."""

    def __init__(self, space: Space, burnt: bool, hands_over: bool = False) -> None:
        self._space, self._hands_over = space, hands_over
        moves = np.zeros(len(space.goal) + 1, np.uint8)
        moves[list(map(int, space.moves))] = range(len(space.moves))
        # Each pancake can be brought to the top, turned over, and flipped into its place.
        self._longest_path = 3 * len(space.goal)
        self._work = workspace_for(burnt, moves, self._longest_path)

    def batch(self, states: Sequence[str], bounds: Sequence[float], limits: Limits) -> Batch:
        pause_nodes = HARD_NODES if self._hands_over and not limits.caps_effort else NEVER
        return self._batch(Scope(pause_nodes=pause_nodes), states, bounds, limits)

    def search_piece(
        self, state: str, iteration: Iteration, piece: range, stop: StopFlag
    ) -> Outcome:
        scope = Scope(json.loads(iteration.plan)["shared_depth"], piece.start, piece.stop)
        for outcome in self._iterate(state, iteration.bound, scope, None, stop):
            return outcome
        raise StoppedError

    def _batch(
        self, scope: Scope, states: Sequence[str], bounds: Sequence[float], limits: Limits
    ) -> Batch:
        fill = partial(self._fill, scope)
        return CompiledBatch(self._space, fill, states, bounds, limits, self._longest_path)

    def _iterate(
        self, state: str, bound: int, scope: Scope, max_nodes: int | None, stop: StopFlag
    ) -> list[Outcome]:
        batch = self._batch(scope, [state], [bound], Limits(max_nodes, max_cost=bound))
        batch.run(stop)
        return batch.finished()

    def _fill(self, scope: Scope, rows: Rows) -> Handover | None:
        solve_rows(self._work, scope, rows)
        row = int(rows.done[0])
        if row == len(rows.states) or (meter := rows.meters[row])["halt"] != PAUSED:
            return None
        [state], bound = self._space.write(rows.states[row : row + 1]), int(meter["bound"])
        shared_depth, pieces = self._divide(state, bound)
        plan = json.dumps({"shared_depth": shared_depth})
        effort = int(meter["expanded"]), int(meter["generated"])
        seconds = float(meter["polled"] - meter["started"])
        return Handover(Iteration(bound, plan, *effort, seconds), pieces)

    def _divide(self, state: str, bound: int) -> tuple[int, list[range]]:
        """The depth at which to share out an iteration, and its pieces, sized by one share."""
        for depth in range(1, bound + 1):
            self._iterate(state, bound, Scope(depth, 0, 0), None, StopFlag())
            if self._work.subtrees[0] >= _SUBTREES or 2 * depth >= bound:
                break
        [none], [one] = (
            self._iterate(state, bound, Scope(depth, 0, shares), _NODES_PER_PIECE, StopFlag())
            for shares in (0, 1)
        )
        nodes = (one.generated - none.generated) * SHARES
        count = min(max(nodes // _NODES_PER_PIECE, _FEWEST_PIECES), SHARES)
        return depth, [range(SHARES * n // count, SHARES * (n + 1) // count) for n in range(count)]
