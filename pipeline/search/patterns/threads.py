"""Solve one board on many threads, which share the pieces of each hard iteration."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from pipeline.errors import StoppedError
from pipeline.search.control import Limits, StopFlag
from pipeline.search.outcome import Outcome
from pipeline.search.patterns.lookup import PatternHeuristic
from pipeline.search.patterns.solver import PatternSolver, after_iteration, pieces


def solve_on_threads(
    heuristic: PatternHeuristic, state: str, bound: float, limits: Limits, threads: int
) -> Outcome:
    batch = PatternSolver(heuristic, hands_over=threads > 1).batch([state], [bound], limits)
    batch.run(found := StopFlag())
    [outcome], own = batch.finished(), threading.local()

    def search(bound: int, piece: range) -> Outcome | None:
        own.solver = getattr(own, "solver", None) or PatternSolver(heuristic)
        with suppress(StoppedError):
            result: Outcome = own.solver.search_piece(state, bound, piece, found)
            if result.status == "optimal":
                found.set()
            return result
        return None

    with ThreadPoolExecutor(threads) as pool:
        while outcome.status == "hard":
            results = pool.map(
                partial(search, int(outcome.lower_bound or 0)), pieces(outcome.generated)
            )
            outcome = after_iteration(outcome, list(filter(None, results)), limits)
    return outcome
