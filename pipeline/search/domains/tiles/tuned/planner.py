"""Take a board that is not easy an iteration at a time, and plan each from forecasts."""

import math
import time

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.control import StopFlag
from pipeline.search.domains.tiles.puzzle import MOVES, cell_distances
from pipeline.search.domains.tiles.solutions import PENDING, Solutions
from pipeline.search.domains.tiles.tuned.deepening import NO_EXTENSION, Budget, Scope
from pipeline.search.domains.tiles.tuned.forecast import Forecast
from pipeline.search.domains.tiles.tuned.pieces import Plan, shared_depth
from pipeline.search.domains.tiles.tuned.runner import UNPLANNED, Runner
from pipeline.search.domains.tiles.tuned.strategies import Strategy, best_strategy

NODES_WORTH_CHOOSING = 3_000_000

_NODES_PER_SAMPLED = 3_000_000
"""A forecast samples one node in this many. More would cost more than a better choice saves."""
_SMALLEST_SAMPLE, _USUAL_SAMPLE, _LARGEST_SAMPLE = 64, 256, 4096
_NODES_A_SECOND = 20e6
_BELOW_THE_EXTENSION = 0.02
"""The fraction of an iteration's nodes that lie deeper than the extension."""


class Planner:
    """Searches one board. `own` is its row of the solutions, which no other thread reads."""

    def __init__(
        self, runner: Runner, board: Array, own: Solutions, budget: Budget, stop: StopFlag
    ) -> None:
        self._runner, self._board, self._own, self._budget = runner, board, own, budget
        runner.forecast(board, runner.usual, 0, 1)  # the compiler's time is not the board's
        self._stop, self._started = stop, time.thread_time() - own.seconds[0]
        self._strategy, self._chosen_with = runner.usual, 0
        self._puzzle = puzzle = runner.heuristic.puzzle
        blank_moves = cell_distances(puzzle.rows, puzzle.columns)[board.argmin(), puzzle.homes[0]]
        own.bound[0] += (own.bound[0] + blank_moves) % 2

    def run(self, hard_nodes: float) -> Plan | None:
        """Search to the end, or else up to an iteration of `hard_nodes`, and return its plan."""
        while self._own.status[0] == PENDING:
            self._stop.raise_if_set()
            plan, left = self._plan(), self._left()
            if plan and plan.nodes >= hard_nodes:
                return plan
            scope = UNPLANNED
            if plan and plan.nodes >= left.pause_nodes:
                scope, left = Scope(plan.extend_at), left._replace(pause_nodes=0)
            self._runner.search(self._board, self._own, left, self._strategy, scope)
        return None

    def _plan(self) -> Plan | None:
        left, bound = self._left(), int(self._own.bound[0])
        affordable = min(left.nodes, left.seconds * _NODES_A_SECOND)
        if affordable < NODES_WORTH_CHOOSING or bound > left.cost:
            return None
        ahead = self._forecast(self._strategy, _USUAL_SAMPLE)
        if self._runner.heuristic.has_alternatives and ahead.nodes >= NODES_WORTH_CHOOSING:
            sample = int(min(ahead.nodes, affordable) / _NODES_PER_SAMPLED)
            sample = min(max(sample, _SMALLEST_SAMPLE), _LARGEST_SAMPLE)
            # A choice is worth repeating once it can be made much better.
            if sample >= min(4 * self._chosen_with, _LARGEST_SAMPLE):
                self._choose(sample)
                ahead = self._forecast(self._strategy, max(sample, _USUAL_SAMPLE))
        deeper = np.cumsum(ahead.by_depth[::-1])
        depth = int(np.count_nonzero(deeper > _BELOW_THE_EXTENSION * ahead.nodes))
        extend_at = (depth + 0.5) / (bound + 1) if bound + 2 <= left.cost else NO_EXTENSION
        split_at = shared_depth(self._puzzle.rows, self._puzzle.columns)
        return Plan(self._strategy, bound, ahead.nodes, extend_at, split_at)

    def _choose(self, sample: int) -> None:
        def nodes(strategy: Strategy, sample: int) -> float:
            # Twice a forecast's greatest cost, to leave room for the one after the choice.
            dearest = 2 * len(MOVES) * (max(sample, _USUAL_SAMPLE) + 1) * self._own.bound[0]
            is_affordable = dearest < self._left().nodes
            return self._forecast(strategy, sample).nodes if is_affordable else math.inf

        blank = int(self._board.argmin())
        self._strategy = best_strategy(self._runner.heuristic, blank, nodes, sample)
        self._chosen_with = sample

    def _forecast(self, strategy: Strategy, sample: int) -> Forecast:
        self._stop.raise_if_set()
        found = self._runner.forecast(self._board, strategy, int(self._own.bound[0]), sample)
        self._own.expanded[0] += found.expanded
        self._own.generated[0] += found.generated
        return found

    def _left(self) -> Budget:
        """The budget that is left. This also brings the row's time up to date."""
        self._own.seconds[0] = seconds = time.thread_time() - self._started
        whole, nodes = self._budget, int(self._own.generated[0])
        return whole._replace(nodes=whole.nodes - nodes, seconds=whole.seconds - float(seconds))
