"""Which tables a command uses: the user's own, or the best that this host can afford."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pipeline import host
from pipeline.errors import InputError
from pipeline.search.domain import Domain
from pipeline.search.formulas import Formula, uses_tables
from pipeline.search.tables import TableSet, TableSpec, Workload
from pipeline.tables import capacity
from pipeline.tables.folder import TableFolder

_SHARE_OF_FREE_MEMORY = 0.8
_BUILT_BONUS = 10_000


class Room(NamedTuple):
    folder: Path
    processes: int

    def holds(self, tables: Sequence[TableSpec], budget: float) -> bool:
        """Whether those that are missing can be built, one at a time, and then all be searched."""
        builds = map(capacity.building_memory, TableFolder(self.folder).missing(tables))
        building = max(builds, default=0) + (self.processes - 1) * capacity.PROCESS_BYTES
        solving = capacity.memory_to_load(tables) + self.processes * capacity.solving_memory(tables)
        return max(building, solving) <= budget and capacity.can_map(tables)


def tables_for(
    domain: Domain,
    formulas: Sequence[Formula],
    groups: Sequence[str],
    room: Room,
    work: Workload,
    otherwise: str | None = None,
) -> TableSet:
    """What `pdb` means among `formulas`: the user's `groups`, or else the tables so described."""
    if not uses_tables(domain, formulas):
        if groups:
            domain.pattern_databases()  # raises if that is the deeper cause
            raise InputError("--tiles goes with the heuristic pdb")
        return TableSet()
    if groups := groups or (otherwise or "").split():
        return domain.pattern_databases().named(groups, completed=True)
    return best_tables(domain, room, work)


def stored_tables(domain: Domain, described: str | None) -> TableSet:
    if not described:
        return TableSet()
    return domain.pattern_databases().named(described.split(), completed=False)


def best_tables(domain: Domain, room: Room, work: Workload) -> TableSet:
    """The strongest that the work repays and the host can hold. Else the smallest.

    Tables that are built already are repaid by far less work.
    """
    databases, budget = domain.pattern_databases(), _SHARE_OF_FREE_MEMORY * host.free_memory()
    work = work._replace(sample=cache(work.sample))
    repaid = list(databases.defaults(work))
    for tables in databases.defaults(work._replace(instances=work.instances * _BUILT_BONUS)):
        fits = room.holds(tables.every, budget)
        if fits and (tables in repaid or not TableFolder(room.folder).missing(tables.every)):
            break
    return tables
