"""Find every optimal first move, with any exact solver.

A board at distance d has neighbours only at d - 1 and d + 1. So one search of a neighbour, for a
path of d - 1 moves, proves the move to it optimal or proves that it is not.
"""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles.notation import from_states, to_states
from pipeline.search.domains.tiles.puzzle import MOVES, NO_CELL, Puzzle, neighbours
from pipeline.search.outcome import Outcome, Solver

_GROUP_SECONDS = 0.1


@dataclass(frozen=True)
class OptimalMoves:
    """An `outcome.Solver`."""

    puzzle: Puzzle
    solver: Solver

    def batch(self, states: Sequence[str], bounds: Sequence[float], limits: Limits) -> "MoveBatch":
        return MoveBatch(self.puzzle, self.solver, states, bounds, limits)


@dataclass
class MoveBatch:
    puzzle: Puzzle
    solver: Solver
    states: Sequence[str]
    bounds: Sequence[float]
    limits: Limits
    _finished: list[Outcome] = field(default_factory=list)

    def run(self, stop: StopFlag) -> None:
        """In groups: large ones spread a call's overhead, and small ones lose little to a stop."""
        size = 1
        while (start := len(self._finished)) < len(self.states):
            started, group = time.monotonic(), slice(start, start + size)
            batch = self.solver.batch(self.states[group], self.bounds[group], self.limits)
            batch.run(stop)
            outcomes = self._with_moves(self.states[group], batch.finished(), stop)
            if stop.is_set():
                return
            self._finished += outcomes
            if stop.is_winding_down():
                return
            size = size * 2 if time.monotonic() - started < _GROUP_SECONDS else max(size // 2, 1)

    def finished(self) -> list[Outcome]:
        return self._finished.copy()

    def _with_moves(
        self, states: Sequence[str], outcomes: list[Outcome], stop: StopFlag
    ) -> list[Outcome]:
        boards = from_states(states, self.puzzle.cells)
        targets = neighbours(self.puzzle.rows, self.puzzle.columns)[boards.argmin(axis=1)].tolist()
        found = [{(outcome.solution or "")[:1]} for outcome in outcomes]
        untried = defaultdict(list)
        for row, outcome in enumerate(outcomes):
            for move, letter in enumerate(MOVES):
                if outcome.cost and targets[row][move] != NO_CELL and letter not in found[row]:
                    untried[outcome.cost - 1].append((row, move))

        for cost, pairs in untried.items():
            rows, moves = np.array(pairs).T
            children = boards[rows]
            self.puzzle.play(children, moves)
            answers = self._search(to_states(children), cost, stop)
            for (row, move), answer in zip(pairs, answers, strict=False):
                if answer.status == "optimal":
                    found[row].add(MOVES[move])
                elif (answer.lower_bound or 0) <= cost:
                    # Half a set would be a wrong label. The bound lets a higher limit carry on.
                    outcomes[row] = outcomes[row]._replace(
                        status="limit", cost=None, solution=None, limit=answer.limit
                    )
        return [
            each._replace(optimal_moves="".join(sorted(letters)))
            if each.status == "optimal"
            else each
            for each, letters in zip(outcomes, found, strict=True)
        ]

    def _search(self, states: list[str], cost: float, stop: StopFlag) -> list[Outcome]:
        """All of `states`, even while winding down, unless `stop` is set."""
        answers: list[Outcome] = []
        while (rest := states[len(answers) :]) and not stop.is_set():
            batch = self.solver.batch(rest, [cost] * len(rest), replace(self.limits, max_cost=cost))
            batch.run(stop)
            answers += batch.finished()
        return answers
