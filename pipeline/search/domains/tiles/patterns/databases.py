"""A tile puzzle's pattern databases, as the pipeline asks for them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pipeline.search.arrays import Array
from pipeline.search.domains.tiles.patterns import partitions
from pipeline.search.domains.tiles.patterns.heuristic import PatternHeuristic
from pipeline.search.domains.tiles.patterns.pattern import pattern_of
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.tables import PatternDatabases, TableSet, TableSpec, Workload


class TileDatabases(PatternDatabases):
    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle

    def defaults(self, work: Workload) -> Iterator[TableSet]:
        for partition in partitions.default_partitions(self._puzzle):
            for alternatives in partitions.default_alternatives(self._puzzle, partition):
                yield self._tables(partition)._replace(alternatives=tuple(alternatives))

    def named(self, groups: Sequence[str], *, completed: bool) -> TableSet:
        parsed = partitions.parse_groups(self._puzzle, groups)
        return self._tables(partitions.complete(self._puzzle, parsed) if completed else parsed)

    def reader(self, tables: TableSet, arrays: Mapping[TableSpec, Array]) -> PatternHeuristic:
        def bits(patterns: Any) -> Any:
            return {pattern: arrays[pattern] for pattern in patterns}

        own, alternatives = bits(tables.own), bits(tables.alternatives)
        return PatternHeuristic(self._puzzle, own, alternatives, tables.reflected)

    def spelled(self, groups: Sequence[str]) -> list[str]:
        partitions.refuse_sizes(self._puzzle, groups)
        parsed = partitions.parse_groups(self._puzzle, groups)
        return list(map(partitions.with_ranges, sorted(parsed)))

    def _tables(self, partition: partitions.Partition) -> TableSet:
        groups = tuple(",".join(map(str, group)) for group in partition)
        return TableSet(groups, tuple(pattern_of(self._puzzle, group) for group in partition))
