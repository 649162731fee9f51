"""Uniform-cost search from the goals, along a user's `predecessors`, one state at a time."""

import heapq
import math
from collections.abc import Hashable, Iterable
from itertools import count

from pipeline.errors import InputError
from pipeline.search.domains.plugin.rules import Rules, Successor
from pipeline.search.problem import ROUNDING


def is_less(a: float, b: float) -> bool:
    """Whether `a` is less by more than rounding could explain. Whole numbers are exact."""
    return a < b and ((a.is_integer() and b.is_integer()) or a < b * (1 - ROUNDING))


class BackwardSearch:
    def __init__(self, rules: Rules, goals: Iterable[Hashable]) -> None:
        self._rules, self._order = rules, count()
        self.settled: dict[Hashable, float] = {}
        """Each state's cost to a goal, if `predecessors` is right."""
        self._best = dict.fromkeys(goals, 0.0)
        self._onward: dict[Hashable, Hashable] = {}
        self._frontier = [(0.0, next(self._order), goal) for goal in self._best]

    def __len__(self) -> int:
        return len(self._best)

    @property
    def radius(self) -> float:
        """No state that is still unsettled costs less. Infinite once the search has ended."""
        return self._frontier[0][0] if self._frontier else math.inf

    def settle_next(self, *, cross_check: bool) -> int:
        """Returns how many states that generated."""
        frontier = self._frontier
        cost, _, state = heapq.heappop(frontier)
        self.settled[state] = cost
        if cross_check:
            self._cross_check(state)
        arcs = self._rules.predecessors(state)
        for source, step in arcs:
            if cost + step < self._best.get(source, math.inf):
                self._best[source], self._onward[source] = cost + step, state
                heapq.heappush(frontier, (cost + step, next(self._order), source))
        while frontier and frontier[0][2] in self.settled:
            heapq.heappop(frontier)
        return len(arcs)

    def path(self, state: Hashable) -> list[Successor]:
        """The path from a settled state to a goal, in moves that `successors` confirms."""
        moves = []
        while state in self._onward:
            moves.append(self._first_move(state, self._rules.successors(state)))
            state = moves[-1].state
        return moves

    def _first_move(self, state: Hashable, moves: list[Successor]) -> Successor:
        target, cost = self._onward[state], self.settled[state]
        for move in (each for each in moves if each.state == target):
            if not (is_less(self._cost_by(move), cost) or is_less(cost, self._cost_by(move))):
                return move
        raise disagreement(self._rules, state, target)

    def _cross_check(self, state: Hashable) -> None:
        """Its move must exist, and no other may lead more cheaply into the settled states."""
        moves = self._rules.successors(state)
        if state in self._onward:
            self._first_move(state, moves)
            if self.settled[state] and self._rules.is_goal(state):
                raise unlisted_goal(self._rules, state)
        for move in moves:
            if is_less(self._cost_by(move), self.settled[state]):
                raise disagreement(self._rules, state, move.state)

    def _cost_by(self, move: Successor) -> float:
        return move.cost + self.settled.get(move.state, math.inf)


def disagreement(rules: Rules, source: Hashable, target: Hashable) -> InputError:
    return InputError(
        f"{rules.name}: predecessors and successors disagree on the move from {source!r:.200} "
        f"to {target!r:.200}, or on its cost"
    )


def unlisted_goal(rules: Rules, state: Hashable) -> InputError:
    return InputError(f"{rules.name}: is_goal accepts {state!r:.200}, so goals must list it")
