"""Rank candidate partitions by the search that they need on the same whole iterations.

A last iteration ends by luck, and the mean estimate says little about the nodes. So each instance
is searched to one bound with every candidate.
"""

import statistics
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pipeline.search.control import Limits
from pipeline.search.outcome import Outcome, Solver, solve_each

_HOPELESS = 100
"""A candidate is stopped at this many times the nodes that set the bound."""


class Score(NamedTuple):
    tables: str
    nodes: float
    """The geometric mean over the instances, relative to the first candidate."""
    seconds: float
    """In total."""
    wins: int
    """Instances on which no candidate needed fewer nodes."""


def rank(
    candidates: Iterable[tuple[str, Solver]],
    states: Sequence[str],
    nodes: int,
) -> list[Score]:
    """Each instance's bound is the last that the first candidate exhausts within `nodes`."""
    bounds: list[float] = []
    names, results = [], []
    for name, solver in candidates:
        names.append(name)
        bounds = bounds or [
            (_search(solver, state, Limits(max_nodes=nodes)).lower_bound or 0) - solver.bound_step
            for state in states
        ]
        limits = (Limits(max_nodes=_HOPELESS * nodes, max_cost=bound) for bound in bounds)
        results.append([_search(solver, *each) for each in zip(states, limits, strict=True)])
    sizes = [[1 + outcome.generated for outcome in outcomes] for outcomes in results]
    fewest = [min(column) for column in zip(*sizes, strict=True)]
    scores = (
        Score(
            name,
            statistics.geometric_mean(own) / statistics.geometric_mean(sizes[0]),
            sum(outcome.seconds for outcome in outcomes),
            sum(size == least for size, least in zip(own, fewest, strict=True)),
        )
        for name, outcomes, own in zip(names, results, sizes, strict=True)
    )
    return sorted(scores, key=lambda score: score.nodes)


def _search(solver: Solver, state: str, limits: Limits) -> Outcome:
    return solve_each(solver, [state], limits)[0]
