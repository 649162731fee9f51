"""Which tables a command uses: the user's own, or the best that its hosts can afford."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol

from pipeline import host
from pipeline.errors import InputError
from pipeline.search.domain import Domain
from pipeline.search.formulas import Formula, partitions_of
from pipeline.search.partitions import Partition
from pipeline.search.tables import TableSet, TableSpec, Workload
from pipeline.settings import Settings
from pipeline.tables import capacity
from pipeline.tables.folder import TableFolder

_BUILT_BONUS = 10_000
"""Tables that are built already are used for this many times fewer instances."""


class Hosts(Protocol):
    """Wherever a command's searches will run: a `Room`, or a broker's `Fleet`."""

    def has(self, tables: Sequence[TableSpec]) -> bool: ...

    def fits(self, tables: Sequence[TableSpec]) -> bool: ...


class Room(NamedTuple):
    """The room for tables on this host, with so many processes to search them."""

    folder: Path
    processes: int

    def has(self, tables: Sequence[TableSpec]) -> bool:
        return not TableFolder(self.folder).missing(tables)

    def fits(self, tables: Sequence[TableSpec]) -> bool:
        return self.holds(tables, capacity.SHARE_FOR_TABLES * host.free_memory())

    def holds(self, tables: Sequence[TableSpec], budget: float) -> bool:
        """Whether those that are missing can be built, one at a time, and then all be searched."""
        builds = map(capacity.building_memory, TableFolder(self.folder).missing(tables))
        building = max(builds, default=0) + (self.processes - 1) * capacity.PROCESS_BYTES
        solving = capacity.memory_to_load(tables) + self.processes * capacity.solving_memory(tables)
        return max(building, solving) <= budget and capacity.can_map(tables)


def room_for(settings: Settings, processes: int) -> Hosts:
    from pipeline.tables.fleet import Fleet  # slow to import, for a command with no database

    return Fleet(settings) if settings.broker else Room(settings.tables, processes)


def tables_for(
    domain: Domain,
    formulas: Sequence[Formula],
    groups: Sequence[str],
    room: Hosts,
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


def best_tables(domain: Domain, room: Hosts, work: Workload) -> TableSet:
    """The strongest tables that the work repays and the room can hold, or else the smallest."""
    databases = domain.pattern_databases()
    work = work._replace(sample=cache(work.sample))
    repaid = list(databases.defaults(work))
    for tables in databases.defaults(work._replace(instances=work.instances * _BUILT_BONUS)):
        if (tables in repaid or room.has(tables.every)) and room.fits(tables.every):
            break
    return tables
