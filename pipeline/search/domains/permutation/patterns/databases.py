"""Which tables suit a definition and a job.

Building takes time in proportion to a table's entries, and a search in proportion to the states
for each entry. The default is the one for which their sum is least.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import Any

from pipeline.search.arrays import Array
from pipeline.search.control import Limits
from pipeline.search.domains.permutation.definition import Definition
from pipeline.search.domains.permutation.patterns.covering import covering
from pipeline.search.domains.permutation.patterns.index import entries_of
from pipeline.search.domains.permutation.patterns.lookups import Tables
from pipeline.search.domains.permutation.patterns.pattern import Pattern, seconds_per_entry
from pipeline.search.domains.permutation.patterns.pieces import parse_pieces
from pipeline.search.domains.permutation.patterns.points import Team, points_of
from pipeline.search.domains.permutation.space import PermutationSpace
from pipeline.search.domains.permutation.tuned.solver import PermutationSolver
from pipeline.search.outcome import Solver, solve_each
from pipeline.search.tables import (
    LoadedTables,
    PatternDatabases,
    TableSet,
    TableSpec,
    Unattended,
    Workload,
)

_SIZES = [1 << bits for bits in range(33, 16, -2)]
"""The most entries of a table. They are few, so that jobs share their tables."""
_SEARCH_SECONDS = 200e-9
"""An instance takes this times the space's states, over the largest table's entries."""
_LISTING_BONUS = 16
"""A table of the whole space ends all searching, so it may take this many times as long."""
_HOPELESS = 10**30
_WORTH_A_TRIAL, _TRIAL_SIZE, _TRIAL_NODES = 30_000_000, 1 << 21, 3_000_000
"""Before large tables are chosen, small ones are tried on some instances."""


class PermutationDatabases(PatternDatabases):
    def __init__(self, puzzle: str, definition: Definition, space: PermutationSpace) -> None:
        self._puzzle, self._definition, self._space = puzzle, definition, space
        self._points = points_of(definition)
        self._states_like = cache(self._as_hard_as)

    def defaults(self, work: Workload) -> Iterator[TableSet]:
        states = self._space.size or self._space.group_order
        best = self._best(states, work)
        if _largest(best) > _WORTH_A_TRIAL and (sample := work.sample()):
            states = min(states, self._states_like(tuple(sample)) or states)
            best = self._best(states, work)
        if (entries := entries_of(self._points.teams)) <= _SIZES[0]:
            listing = entries * seconds_per_entry(self._definition)
            if listing <= min(_LISTING_BONUS * _seconds(states, work, best), work.most_seconds):
                yield self._tables([self._points.teams])
        yield from self._ladder[self._ladder.index(best) :]

    def named(self, groups: Sequence[str], *, completed: bool) -> TableSet:
        chosen = [parse_pieces(self._definition, group) for group in groups]
        return self._tables(chosen or (covering(self._points, _SIZES[-1]) if completed else []))

    def reader(self, tables: TableSet, arrays: Mapping[TableSpec, Array]) -> LoadedTables:
        patterns: Any = tables.own
        own = {pattern: arrays[pattern] for pattern in patterns}
        return Tables(self._definition, own, reflected=tables.reflected)

    def _best(self, states: int, work: Workload) -> TableSet:
        """No build takes longer than the limits let all the searches take."""
        timely = [each for each in self._ladder if _build_seconds(each) <= work.most_seconds]
        return min(timely or self._ladder[-1:], key=partial(_seconds, states, work))

    @cached_property
    def _ladder(self) -> list[TableSet]:
        return [self._tables(covering(self._points, size)) for size in _SIZES]

    def _as_hard_as(self, sample: Sequence[str]) -> int | None:
        """The size of a space whose random states are as hard, if small tables solve them all."""
        chosen = self._tables(covering(self._points, _TRIAL_SIZE))
        tables: Any = self.reader(chosen, {t: t.build(Unattended()) for t in chosen.own})
        most = most_nodes(PermutationSolver(self._space, tables), sample, _TRIAL_NODES)
        return most and most * _TRIAL_SIZE

    def _tables(self, chosen: Sequence[tuple[Team, ...]]) -> TableSet:
        own = tuple(Pattern(self._puzzle, self._definition, each) for each in dict.fromkeys(chosen))
        return TableSet(tuple(pattern.pieces for pattern in own), own)


def most_nodes(solver: Solver, sample: Sequence[str], max_nodes: int) -> int | None:
    """How many the hardest state needs, or None as soon as one needs more than `max_nodes`."""
    most = 1
    for state in sample:
        [outcome] = solve_each(solver, [state], Limits(max_nodes))
        if outcome.limit:
            return None
        most = max(most, outcome.generated)
    return most


def _largest(tables: TableSet) -> int:
    return max(table.needs().entries for table in tables.own)


def _build_seconds(tables: TableSet) -> float:
    return sum(table.needs().core_seconds for table in tables.own)


def _seconds(states: int, work: Workload, tables: TableSet) -> float:
    states_each = min(states, _HOPELESS) / _largest(tables)
    return _build_seconds(tables) + work.instances * states_each * _SEARCH_SECONDS
