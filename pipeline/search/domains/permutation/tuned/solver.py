"""The tuned solver: IDA* over pattern databases, on whole states or a piece of one."""

import json
import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pipeline.search.algorithms import status
from pipeline.search.algorithms.meter import NEVER, Meter, clock
from pipeline.search.arrays import Array
from pipeline.search.compiled import specialise
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.permutation.patterns.lookups import Tables
from pipeline.search.domains.permutation.space import PermutationSpace
from pipeline.search.domains.permutation.tuned.iteration import Scope, iterate, rules_of, stack_for
from pipeline.search.domains.permutation.tuned.pruning import automaton_of
from pipeline.search.outcome import SHARES, Batch, Handover, Iteration, Outcome, Solver
from pipeline.search.problem import Problem

HARD_NODES = 30_000_000
"""An iteration that has taken so many takes seconds, and is worth starting again in pieces."""

_NODES_PER_PIECE = 30_000_000
_FEWEST_PIECES = 16
_SUBTREES = 20_000
"""Enough to make the shares even. Every piece has to walk down to them all."""


class PermutationSolver(Solver):
    """With `hands_over`, a batch with no limit on its effort ends at its first hard iteration."""

    def __init__(self, space: PermutationSpace, tables: Tables, hands_over: bool = False) -> None:
        self.space, self.tables, self.hands_over = space, tables, hands_over
        self._rules = rules_of(tables)
        self._stack = stack_for(self._rules, 0)
        meter = Meter(0).for_kernels()
        like = self._rules, self._stack, tables.points.goals[0], Scope(0), meter
        self._iterate = specialise(iterate, *like)
        self._replays = specialise(_replays, space.problem, space.goal, self._stack.path)

    def batch(self, states: Sequence[str], bounds: Sequence[float], limits: Limits) -> Batch:
        return _Deepening(self, states, bounds, limits)

    def search_piece(
        self, state: str, iteration: Iteration, piece: range, stop: StopFlag
    ) -> Outcome:
        states, meter = self.space.read([state]), Meter(stop.address, started=clock()).for_kernels()
        scope = Scope(iteration.bound, json.loads(iteration.plan)["depth"], piece.start, piece.stop)
        solution = self.search(states[0], self.tables.points.of(states)[0], scope, meter)
        stop.raise_if_set()
        return _outcome(meter, iteration.bound, solution)

    def search(self, state: Array, points: Array, scope: Scope, meter: Meter) -> str | None:
        """The solution, once it has replayed: a fault in the search is a crash, never a label."""
        if scope.bound >= len(self._stack.path):
            self._stack = stack_for(self._rules, 2 * scope.bound)
        if self._iterate(self._rules, self._stack, points, scope, meter) != status.FOUND:
            return None
        path = self._stack.path[: scope.bound]
        if not self._replays(self.space.problem, state.copy(), path):
            raise RuntimeError(f"the path for {state.tolist()} does not reach the goal")
        return self.space.write_moves(path.tolist())

    @cached_property
    def shared_depth(self) -> int:
        return automaton_of(self.tables.points).depth_with(_SUBTREES, 40)


class _Deepening(Batch):
    def __init__(
        self,
        solver: PermutationSolver,
        states: Sequence[str],
        bounds: Sequence[float],
        limits: Limits,
    ) -> None:
        self._solver, self._bounds, self._limits = solver, bounds, limits
        self._states = solver.space.read(states)
        self._finished: list[Outcome] = []

    def run(self, stop: StopFlag) -> None:
        tables = self._solver.tables
        estimates = tables.estimates(self._states)
        points, fits = tables.points.locate(self._states)
        solvable = fits & self._solver.space.solvable(self._states)
        for row, bound in enumerate(np.ceil(np.maximum(estimates, self._bounds)).tolist()):
            outcome: Outcome | None = Outcome("unsolvable", None, None, None, 0, 0, 0.0)
            if solvable[row]:
                outcome = self._deepen(self._states[row], points[row], int(bound), stop)
            if outcome is None:
                return
            self._finished.append(outcome)
            if stop.is_set() or stop.is_winding_down():
                return

    def finished(self) -> list[Outcome]:
        return self._finished.copy()

    def _deepen(self, state: Array, points: Array, bound: int, stop: StopFlag) -> Outcome | None:
        """None if it was stopped, or is handed over."""
        limits = self._limits
        seconds = math.inf if limits.max_seconds is None else limits.max_seconds
        nodes = NEVER if limits.max_nodes is None else min(limits.max_nodes, NEVER)
        meter = Meter(stop.address, nodes, seconds, generated=1, started=clock()).for_kernels()
        may_hand_over = self._solver.hands_over and not limits.caps_effort
        while limits.max_cost is None or bound <= limits.max_cost:
            if may_hand_over:
                meter.max_generated = meter.generated + HARD_NODES
            if (solution := self._solver.search(state, points, Scope(bound), meter)) is not None:
                return _outcome(meter, bound, solution)
            if meter.halt == status.NODES and may_hand_over:
                self.handover = self._divided(state, points, bound, meter)
            if self.handover or meter.halt == status.STOPPED:
                return None
            if meter.halt != status.RUNNING:
                return _outcome(meter, bound)._replace(limit=status.LIMIT_NAMES[meter.halt])
            bound += 1
        return _outcome(meter, bound)._replace(limit="cost")

    def _divided(self, state: Array, points: Array, bound: int, meter: Meter) -> Handover:
        """One share is searched as a sample of the iteration's size."""
        depth, before = min(self._solver.shared_depth, bound), meter.generated
        meter.halt, meter.max_generated = status.RUNNING, before + _NODES_PER_PIECE
        self._solver.search(state, points, Scope(bound, depth, 0, 1), meter)
        forecast = int(meter.generated - before) * SHARES
        count = min(max(forecast // _NODES_PER_PIECE, _FEWEST_PIECES), SHARES)
        effort = _outcome(meter, bound)[4:7]
        pieces = [range(SHARES * n // count, SHARES * (n + 1) // count) for n in range(count)]
        return Handover(Iteration(bound, json.dumps({"depth": depth}), *effort), pieces)


def _outcome(meter: Meter, bound: int, solution: str | None = None) -> Outcome:
    effort = int(meter.expanded), int(meter.generated), clock() - float(meter.started)
    if solution is None:
        return Outcome("limit", None, bound, None, *effort)
    return Outcome("optimal", bound, bound, solution, *effort)


def _replays(problem: Problem, state: Array, moves: Array) -> bool:
    for move in moves:
        problem.play(state, move)
    return problem.is_goal(state)
