"""Solve one board on many threads, which share the pieces of each hard iteration."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from pipeline.errors import StoppedError
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles.patterns.heuristic import PatternHeuristic
from pipeline.search.domains.tiles.tuned.pieces import Plan, conclusion
from pipeline.search.domains.tiles.tuned.solver import PatternSolver
from pipeline.search.outcome import Outcome, solve_each


def solve_on_threads(
    heuristic: PatternHeuristic, state: str, bound: float, limits: Limits, threads: int
) -> Outcome:
    solver = PatternSolver(heuristic, hands_over=threads > 1)
    outcome = Outcome("pending", None, bound, None, 0, 0, 0.0)
    while outcome.status == "pending":
        outcome = solve_each(solver, [state], limits, [outcome.lower_bound or 0])[0].after(outcome)
        if outcome.status == "hard":
            outcome = _iterate(heuristic, state, solver.plan, threads).after(outcome)
    return outcome


def _iterate(heuristic: PatternHeuristic, state: str, plan: Plan, threads: int) -> Outcome:
    found, own = StopFlag(), threading.local()
    results: list[Outcome] = []

    def search(piece: range) -> None:
        own.solver = getattr(own, "solver", None) or PatternSolver(heuristic)
        with suppress(StoppedError):
            found.raise_if_set()
            results.append(result := own.solver.search_piece(state, plan, piece, found))
            if result.cost == plan.bound:
                found.set()

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(search, plan.pieces()))
    solutions = [each.solution for each in results if each.solution is not None]
    return conclusion(plan.bound, solutions, is_whole=not found.is_set()).after(*results)
