"""The solver for a coset table, and a forecast of its work."""

from pipeline.search.deepening import DeepeningSolver
from pipeline.search.domains.permutation.cosets.layout import Layout
from pipeline.search.domains.permutation.cosets.paths import (
    LONGEST_PATH,
    odd_pieces_of,
    path_counts,
)
from pipeline.search.domains.permutation.cosets.rules import rules_of
from pipeline.search.domains.permutation.cosets.search import workspace_for
from pipeline.search.domains.permutation.cosets.views import LoadedCosets
from pipeline.search.domains.permutation.group import group_of
from pipeline.search.space import Space

SECONDS_PER_NODE = 140e-9


def nodes_for(layout: Layout, paths: float) -> float:
    """The nodes of an iteration that rules out so many paths, as fitted to the cube's tables."""
    return float(0.0035 * paths / layout.entries**0.93)


def seconds_per_state(layout: Layout) -> float:
    """The mean time for a uniform state. Bounds that step by 2 overshoot further."""
    nodes = nodes_for(layout, group_of(layout.points.definition).order)
    return SECONDS_PER_NODE * nodes * (1.5 if len(odd_pieces_of(layout.points)) else 1)


class CosetSolver(DeepeningSolver):
    hard_nodes = 80_000_000

    def __init__(self, space: Space, tables: LoadedCosets, hands_over: bool = False) -> None:
        rules, layout = rules_of(tables), tables.layout
        super().__init__(space, workspace_for(tables.heuristic, rules), LONGEST_PATH, hands_over)
        self._tables = tables  # the workspace knows the table only by address
        self.bound_step = 2 if len(rules.odd_pieces) else 1
        counts = path_counts(layout.points)
        hard = (n for n, paths in enumerate(counts) if nodes_for(layout, paths) > self.hard_nodes)
        self.hard_bound = next(hard, self.hard_bound)
