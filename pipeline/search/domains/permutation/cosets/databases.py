"""A permutation puzzle's tables of both kinds, and the ladder of coset tables for Rubik's cube."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property

from pipeline.errors import InputError
from pipeline.search.arrays import Array
from pipeline.search.domains.permutation.cosets.solver import SECONDS_PER_NODE, CosetSolver
from pipeline.search.domains.permutation.cosets.table import CosetTable
from pipeline.search.domains.permutation.cosets.views import LoadedCosets
from pipeline.search.domains.permutation.definition import Definition
from pipeline.search.domains.permutation.patterns.databases import PermutationDatabases, most_nodes
from pipeline.search.domains.permutation.space import PermutationSpace
from pipeline.search.tables import LoadedTables, TableSet, TableSpec, Unattended, Workload
from pipeline.text import shortened

CUBE_LADDER = {
    "21MB": "AAAABBBB+aaaaaaaaBBBB",
    "320MB": "AAAABBBB+AAAAAAAAbbbb",
    "2.6GB": "AAAABBBB+AAAAAAAABBBB",
    "7.7GB": "AAAABBBB+AAAAAAAAbcde",
    "15GB": "AAAABBBB+AAAAAAAABCBC",
    "61GB": "AAAABBBB+AAAAAAAABCDE",
    "180GB": "AAAABBBB+AAAABBBBCCCC",
}
"""Each is blind to turns of U and D, and is kept by the 16 symmetries of that axis."""
KORF = "korf"
_KORFS_TABLES = ("corners:0-7", "edges:0-5", "edges:6-11")

_WORTH_A_TRIAL_SECONDS, _TRIAL_NODES = 10, 30_000_000


class CosetDatabases(PermutationDatabases):
    def __init__(self, puzzle: str, definition: Definition, space: PermutationSpace) -> None:
        super().__init__(puzzle, definition, space)
        self._is_cube = puzzle.partition("+")[0] == "cube3"
        self._ease_of = cache(self._tried)

    def defaults(self, work: Workload) -> Iterator[TableSet]:
        if not self._is_cube:
            yield from super().defaults(work)
            return
        best = self._best_rung(work, 1.0)
        if best.needs().core_seconds > _WORTH_A_TRIAL_SECONDS and (sample := work.sample()):
            best = self._best_rung(work, self._ease_of(tuple(sample)))
        yield from map(self._alone, self._rungs[self._rungs.index(best) :: -1])

    def named(self, groups: Sequence[str], *, completed: bool) -> TableSet:
        if self._is_cube:
            groups = [part for group in groups for part in _meant_by(group)]
            groups = groups or [*CUBE_LADDER.values()][:completed]
        if not any("+" in group for group in groups):
            return super().named(groups, completed=completed)
        if len(set(groups)) > 1:
            raise InputError("a table that is named by its size or its colouring is used alone")
        return self._alone(CosetTable.parse(self._puzzle, self._definition, groups[0]))

    def reader(self, tables: TableSet, arrays: Mapping[TableSpec, Array]) -> LoadedTables:
        if isinstance(table := tables.own[0], CosetTable):
            return LoadedCosets(table.layout, arrays[table], reflected=tables.reflected)
        return super().reader(tables, arrays)

    @cached_property
    def _rungs(self) -> list[CosetTable]:
        return [CosetTable.parse(self._puzzle, self._definition, c) for c in CUBE_LADDER.values()]

    def _best_rung(self, work: Workload, ease: float) -> CosetTable:
        """For instances that take `ease` times as long as uniform ones."""

        def seconds(table: CosetTable) -> float:
            needs = table.needs()
            searching = work.instances * ease * (needs.search_seconds or 0)
            return needs.core_seconds + searching

        timely = [each for each in self._rungs if each.needs().core_seconds <= work.most_seconds]
        return min(timely or self._rungs[:1], key=seconds)

    def _tried(self, sample: Sequence[str]) -> float:
        """The ease of the hardest, if the smallest table soon solves them all. Else 1."""
        table = self._rungs[0]
        solver = CosetSolver(self._space, LoadedCosets(table.layout, table.build(Unattended())))
        most = most_nodes(solver, sample, _TRIAL_NODES)
        return most * SECONDS_PER_NODE / (table.needs().search_seconds or 1) if most else 1.0

    def _alone(self, table: CosetTable) -> TableSet:
        colourings = "+".join(table.colourings)
        is_rung = self._is_cube and colourings in CUBE_LADDER.values()
        return TableSet((table.size if is_rung else colourings,), (table,))


def _meant_by(group: str) -> Sequence[str]:
    """What stands behind a name for the cube's tables."""
    word = group.replace(" ", "").upper()
    if word == KORF.upper():
        return _KORFS_TABLES
    if word not in CUBE_LADDER and not any(sign in word for sign in ":+") and word != "NONE":
        names = ", ".join([*CUBE_LADDER, KORF])
        raise InputError(
            f"the cube has no table {shortened(group, 40)!r}; use {names}, "
            f"pieces such as edges:0-5, or colourings such as {CUBE_LADDER['21MB']}"
        )
    return [CUBE_LADDER.get(word, group)]
