"""Solve one instance at once, with no database."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from pipeline.jobs import experiments
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domain import Domain
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.patterns import partitions
from pipeline.search.domains.tiles.patterns.heuristic import PatternHeuristic
from pipeline.search.domains.tiles.patterns.pattern import Pattern
from pipeline.search.engines import Step
from pipeline.search.methods import Method
from pipeline.search.outcome import Outcome
from pipeline.search.pieces import solve_on_threads
from pipeline.search.plugins import Plugins
from pipeline.search.solver import Searcher
from pipeline.tables.choice import TableSet, tables_for
from pipeline.tables.folder import TableFolder

_NODES_BEFORE_BUILDING = 100_000_000
_NODES_BEFORE_LOADING = 10_000_000


@dataclass(frozen=True)
class Single:
    domain: Domain
    method: Method
    tiles: Sequence[str]
    plugins: Plugins
    folder: TableFolder
    report: Callable[[Pattern, float], None]

    def solve(self, state: str, limits: Limits, most_steps: int = 0) -> tuple[Outcome, list[Step]]:
        """The outcome, and a trace of up to `most_steps`."""
        tables = tables_for(self.domain, [self.method.heuristic], self.tiles, 1)
        if not self.domain.instance(state).solvable:
            return Outcome("unsolvable", None, None, None, 0, 0, 0.0), []
        if self.method == experiments.TUNED and not most_steps:
            return self._tuned(state, tables, limits), []
        patterns = self._load(TableSet(tables.partition)) if tables.partition else None
        searcher, stop = Searcher(self.domain, self.method, patterns, self.plugins), StopFlag()
        return searcher.solve(state, limits, stop), searcher.trace(state, limits, stop, most_steps)

    def _tuned(self, state: str, tables: TableSet, limits: Limits) -> Outcome:
        outcome = Outcome("limit", None, 0, None, 0, 0, 0.0)
        for stage, patience in self._stages(tables):
            nodes = limits.max_nodes and limits.max_nodes - outcome.generated
            allowed = replace(
                limits,
                max_nodes=min(filter(None, (nodes, patience)), default=None),
                max_seconds=limits.max_seconds and limits.max_seconds - outcome.seconds,
            )
            bound, threads = outcome.lower_bound or 0, self.folder.threads
            outcome = solve_on_threads(self._load(stage), state, bound, allowed, threads).after(
                outcome
            )
            if outcome.limit != "nodes" or outcome.generated >= (limits.max_nodes or math.inf):
                break
        return outcome

    def _stages(self, tables: TableSet) -> Iterator[tuple[TableSet, int | None]]:
        """Each with the nodes that it gets. Most boards fall before large tables could be had."""
        assert isinstance(self.domain, TileDomain)
        puzzle, plain = self.domain.tiles, TableSet(tables.partition)
        if not self.tiles and self.folder.missing(plain.patterns(puzzle)):
            yield TableSet(partitions.complete(puzzle, ())), _NODES_BEFORE_BUILDING
        if tables.alternatives:
            must_build = self.folder.missing(tables.alternatives)
            yield plain, _NODES_BEFORE_BUILDING if must_build else _NODES_BEFORE_LOADING
        yield tables, None

    def _load(self, tables: TableSet) -> PatternHeuristic:
        assert isinstance(self.domain, TileDomain)
        return self.folder.heuristic(self.domain.tiles, tables, self.report)
