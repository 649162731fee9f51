"""Solve one instance at once, with no database."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pipeline.jobs import experiments
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles.world import TileWorld
from pipeline.search.engines import Step
from pipeline.search.methods import Method
from pipeline.search.outcome import Outcome
from pipeline.search.patterns import partitions
from pipeline.search.patterns.lookup import PatternHeuristic
from pipeline.search.patterns.partitions import Partition
from pipeline.search.patterns.pattern import Pattern
from pipeline.search.patterns.threads import solve_on_threads
from pipeline.search.plugins import Plugins
from pipeline.search.solver import Searcher
from pipeline.search.world import World
from pipeline.tables import capacity
from pipeline.tables.folder import TableFolder

_NODES_BEFORE_BUILDING = 100_000_000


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
        assert isinstance(self.world, TileWorld)
        puzzle = self.world.tiles
        if self.tiles or not self.folder.missing(capacity.patterns_of(puzzle, partition)):
            return self._attempt(state, partition, 0, limits)

        # Most boards fall to small tables in less time than the large ones take to build.
        nodes = min(limits.max_nodes or _NODES_BEFORE_BUILDING, _NODES_BEFORE_BUILDING)
        small = partitions.complete(puzzle, ())
        first = self._attempt(state, small, 0, replace(limits, max_nodes=nodes))
        if first.limit != "nodes" or nodes == limits.max_nodes:
            return first
        left = replace(
            limits,
            max_nodes=limits.max_nodes and limits.max_nodes - first.generated,
            max_seconds=limits.max_seconds and limits.max_seconds - first.seconds,
        )
        second = self._attempt(state, partition, first.lower_bound or 0, left)
        return second.after(first.expanded, first.generated, first.seconds)

    def _attempt(self, state: str, partition: Partition, bound: float, limits: Limits) -> Outcome:
        return solve_on_threads(
            self._patterns(partition), state, bound, limits, self.folder.threads
        )

    def _patterns(self, partition: Partition) -> PatternHeuristic:
        assert isinstance(self.world, TileWorld)
        return self.folder.heuristic(self.world.tiles, partition, self.report)
