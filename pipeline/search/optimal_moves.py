"""Find every optimal first move, with any exact solver.

No successor of a state at distance d is nearer than d - 1. So one search of a successor, for a path
of d - 1 moves, proves the move to it optimal or proves that it is not.
"""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pipeline.search.control import Limits, StopFlag
from pipeline.search.outcome import Batch, Outcome, Solver
from pipeline.search.space import Space

_GROUP_SECONDS = 0.1


@dataclass(frozen=True)
class OptimalMoves(Solver):
    space: Space
    solver: Solver

    def batch(self, states: Sequence[str], bounds: Sequence[float], limits: Limits) -> "MoveBatch":
        return MoveBatch(self.space, self.solver, states, bounds, limits)


@dataclass
class MoveBatch(Batch):
    space: Space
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
        space = self.space
        found = [set(space.read_moves(each.solution or "")[:1]) for each in outcomes]
        origins, moves, children = space.successors(space.read(states[: len(outcomes)]))
        untried = defaultdict(list)
        for row, move, child in zip(
            origins.tolist(), moves.tolist(), space.write(children), strict=True
        ):
            if (cost := outcomes[row].cost) and move not in found[row]:
                untried[cost - 1].append((row, move, child))

        for cost, arcs in untried.items():
            answers = self._search([child for *_, child in arcs], cost, stop)
            for (row, move, _), answer in zip(arcs, answers, strict=False):
                if answer.status == "optimal":
                    found[row].add(move)
                elif answer.status == "limit" and (answer.lower_bound or 0) <= cost:
                    # Half a set would be a wrong label. The bound lets a higher limit carry on.
                    outcomes[row] = outcomes[row]._replace(
                        status="limit", cost=None, solution=None, limit=answer.limit
                    )
        for row, own in enumerate(found):
            if outcomes[row].status == "optimal":
                names = sorted(space.moves[move] for move in own)
                outcomes[row] = outcomes[row]._replace(optimal_moves=space.separator.join(names))
        return outcomes

    def _search(self, states: list[str], cost: float, stop: StopFlag) -> list[Outcome]:
        """All of `states`, even while winding down, unless `stop` is set."""
        answers: list[Outcome] = []
        while (rest := states[len(answers) :]) and not stop.is_set():
            batch = self.solver.batch(rest, [cost] * len(rest), replace(self.limits, max_cost=cost))
            batch.run(stop)
            answers += batch.finished()
        return answers
