"""Which tables a command uses: the user's own, or the best that this host can afford."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pipeline import host
from pipeline.errors import InputError
from pipeline.search.domain import Domain
from pipeline.search.formulas import Formula, partitions_of
from pipeline.search.partitions import Partition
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
    """All that `formulas` read. `pdb` is the user's `groups`, or else the tables so described."""
    if all(partition.groups for partition in partitions_of(domain, formulas)):
        if groups:
            domain.pattern_databases()  # raises if that is the deeper cause
            raise InputError("--tiles goes with the heuristic pdb, where that names no tables")
        plain = TableSet()
    elif groups := groups or (otherwise or "").split():
        plain = domain.pattern_databases().named(groups, completed=True)
    else:
        plain = best_tables(domain, room, work)
    return _with_named(domain, plain, formulas)


def stored_tables(
    domain: Domain, described: str | None, formulas: Sequence[Formula] = ()
) -> TableSet:
    return _with_named(domain, _exactly(domain, (described or "").split()), formulas)


def _with_named(domain: Domain, plain: TableSet, formulas: Sequence[Formula]) -> TableSet:
    def tables_of(partition: Partition) -> TableSet:
        tables = _exactly(domain, partition.groups or plain.groups)
        return tables._replace(reflected=partition.reflected)

    others = (each for each in partitions_of(domain, formulas) if each != Partition())
    return plain._replace(named=tuple((str(each), tables_of(each)) for each in others))


def _exactly(domain: Domain, groups: Sequence[str]) -> TableSet:
    return domain.pattern_databases().named(groups, completed=False) if groups else TableSet()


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
