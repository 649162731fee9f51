"""Solve one instance at once, with no database."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from pipeline.jobs import experiments
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles.world import TileWorld
from pipeline.search.engines import Step
from pipeline.search.methods import Method
from pipeline.search.outcome import Outcome
from pipeline.search.patterns import partitions
from pipeline.search.patterns.heuristic import PatternHeuristic
from pipeline.search.patterns.partitions import Partition
from pipeline.search.patterns.pattern import Pattern
from pipeline.search.patterns.threads import solve_on_threads
from pipeline.search.plugins import Plugins
from pipeline.search.solver import Searcher
from pipeline.search.world import World
from pipeline.tables import capacity
from pipeline.tables.folder import TableFolder

_NODES_BEFORE_BUILDING = 100_000_000
_NODES_BEFORE_LOADING = 10_000_000


class _Stage(NamedTuple):
    partition: Partition
    patience: int | None = None
    """In nodes."""
    alternatives: Sequence[Pattern] = ()


@dataclass(frozen=True)
class Single:
    world: World
    method: Method
    tiles: Sequence[str]
    plugins: Plugins
    folder: TableFolder
    report: Callable[[Pattern, float], None]

    def solve(self, state: str, limits: Limits, most_steps: int = 0) -> tuple[Outcome, list[Step]]:
        """The outcome, and a trace of up to `most_steps`."""
        partition = experiments.partition_for(self.world, [self.method.heuristic], self.tiles, 1)
        if not self.world.instance(state).solvable:
            return Outcome("unsolvable", None, None, None, 0, 0, 0.0), []
        if self.method == experiments.TUNED and not most_steps:
            return self._tuned(state, partition, limits), []
        patterns = self._patterns(partition) if partition else None
        searcher, stop = Searcher(self.world, self.method, patterns, self.plugins), StopFlag()
        return searcher.solve(state, limits, stop), searcher.trace(state, limits, stop, most_steps)

    def _tuned(self, state: str, partition: Partition, limits: Limits) -> Outcome:
        outcome = Outcome("limit", None, 0, None, 0, 0, 0.0)
        for stage in self._stages(partition):
            nodes = limits.max_nodes and limits.max_nodes - outcome.generated
            allowed = replace(
                limits,
                max_nodes=min(filter(None, (nodes, stage.patience)), default=None),
                max_seconds=limits.max_seconds and limits.max_seconds - outcome.seconds,
            )
            tables = self._patterns(stage.partition, stage.alternatives)
            bound, threads = outcome.lower_bound or 0, self.folder.threads
            outcome = solve_on_threads(tables, state, bound, allowed, threads).after(outcome)
            if outcome.limit != "nodes" or outcome.generated >= (limits.max_nodes or math.inf):
                break
        return outcome

    def _stages(self, partition: Partition) -> Iterator[_Stage]:
        """Most boards fall to few small tables in less time than the others take to get."""
        assert isinstance(self.world, TileWorld)
        if self.tiles:
            yield _Stage(partition)
            return
        if self.folder.missing(capacity.patterns_of(self.world.tiles, partition)):
            yield _Stage(partitions.complete(self.world.tiles, ()), _NODES_BEFORE_BUILDING)
        if alternatives := experiments.alternatives_for(self.world, partition, 1):
            must_build = self.folder.missing(alternatives)
            yield _Stage(partition, _NODES_BEFORE_BUILDING if must_build else _NODES_BEFORE_LOADING)
        yield _Stage(partition, None, alternatives)

    def _patterns(
        self, partition: Partition, alternatives: Sequence[Pattern] = ()
    ) -> PatternHeuristic:
        assert isinstance(self.world, TileWorld)
        return self.folder.heuristic(self.world.tiles, partition, self.report, alternatives)
