"""Which tables `pdb build` makes, and what each would cost and give."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import UnfitHostError
from pipeline.search.domain import Domain
from pipeline.search.tables import TableSet, TableSpec, Workload
from pipeline.tables.capacity import building_memory, require_room_to_build
from pipeline.tables.choice import Hosts, Room, best_tables
from pipeline.tables.folder import TableFolder

_ENDLESS = Workload(instances=10**15)


class Plan(NamedTuple):
    table: str
    tiles: str
    entries: int
    core_seconds: float
    build_memory: int
    disk: int
    seconds: float
    """The time to build it on the cores that were asked for."""
    built: bool
    chosen: bool
    """False for the tables of other sizes, which are shown only for comparison."""
    solved_per_hour: int | None
    """A forecast for uniform instances on those cores, if there is one."""


def tables_to_build(domain: Domain, groups: Sequence[str], room: Hosts) -> dict[TableSpec, str]:
    """The tables of `groups`, or else the default ones, each with its pieces as text."""
    own = domain.pattern_databases().named(groups, completed=False)
    return _described(own if groups else best_tables(domain, room, Workload()))


def plans_for(
    domain: Domain, groups: Sequence[str], folder: Path, cores: int, warn: Callable[[str], None]
) -> list[Plan]:
    """A plan for each of `tables_to_build`, beside the other sizes if their speed is known."""
    shown = chosen = tables_to_build(domain, groups, Room(folder, cores))
    if not groups and all(table.needs().search_seconds for table in chosen):
        ladder = reversed(list(domain.pattern_databases().defaults(_ENDLESS)))
        shown = {table: tiles for rung in ladder for table, tiles in _described(rung).items()}
    missing = TableFolder(folder).missing(shown)
    try:
        require_room_to_build([table for table in missing if table in chosen], folder)
    except UnfitHostError as error:
        warn(str(error))

    def planned(table: TableSpec) -> Plan:
        needs = table.needs()
        costs = needs.core_seconds, building_memory(table), needs.disk, needs.seconds(cores)
        each = needs.search_seconds
        rate = round(float(f"{3600 * cores / each:.2g}")) if each else None
        flags = table not in missing, table in chosen
        return Plan(table.name, shown[table], needs.entries, *costs, *flags, rate)

    return list(map(planned, shown))


def _described(tables: TableSet) -> dict[TableSpec, str]:
    described = [*tables.groups, *["(alternative)"] * len(tables.alternatives)]
    return dict(zip(tables.every, described, strict=True))
