"""Which tables a command uses: the user's own, or the best that this host can afford."""

from collections.abc import Sequence

from pipeline import host
from pipeline.errors import InputError
from pipeline.search.domain import Domain
from pipeline.search.formulas import Formula, uses_tables
from pipeline.search.tables import MANY, TableSet
from pipeline.tables.capacity import PROCESS_BYTES, building_memory, solving_memory

_SHARE_OF_FREE_MEMORY = 0.8


def tables_for(
    domain: Domain,
    formulas: Sequence[Formula],
    groups: Sequence[str],
    processes: int,
    instances: int,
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
    return best_tables(domain, processes, instances)


def stored_tables(domain: Domain, described: str | None) -> TableSet:
    if not described:
        return TableSet()
    return domain.pattern_databases().named(described.split(), completed=False)


def best_tables(domain: Domain, processes: int, instances: int = MANY) -> TableSet:
    """The strongest that can be built, and then used by all of `processes`. Else the smallest."""
    budget = _SHARE_OF_FREE_MEMORY * host.free_memory()
    for tables in domain.pattern_databases().defaults(instances):
        building = max(map(building_memory, tables.every)) + (processes - 1) * PROCESS_BYTES
        if max(building, processes * solving_memory(tables.every)) <= budget:
            break
    return tables
