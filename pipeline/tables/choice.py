"""Which tables a command uses: the user's own, or the best that this host can afford."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline import host
from pipeline.errors import InputError
from pipeline.search.domain import Domain
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.notation import require_patterns
from pipeline.search.domains.tiles.patterns import partitions
from pipeline.search.domains.tiles.patterns.pattern import Pattern, patterns_of
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.methods import parts_of
from pipeline.tables.capacity import PROCESS_BYTES, needs_of, solving_memory

_SHARE_OF_FREE_MEMORY = 0.8


class TableSet(NamedTuple):
    partition: partitions.Partition = ()
    alternatives: Sequence[Pattern] = ()
    """Only the tuned solver has a use for them."""

    def patterns(self, puzzle: Puzzle) -> list[Pattern]:
        return [*patterns_of(puzzle, self.partition), *self.alternatives]


def tables_for(
    domain: Domain, heuristics: Sequence[str | None], tiles: Sequence[str], processes: int
) -> TableSet:
    """What `pdb` means among `heuristics`, given the user's `tiles`."""
    if not (isinstance(domain, TileDomain) and any("pdb" in parts_of(h) for h in heuristics)):
        if tiles:
            if isinstance(domain, TileDomain):
                require_patterns(domain.tiles)
            raise InputError("--tiles goes with the heuristic pdb, on tiles")
        return TableSet()
    if tiles:
        return TableSet(
            partitions.complete(domain.tiles, partitions.parse_groups(domain.tiles, tiles))
        )
    return best_tables(domain.tiles, processes)


def best_tables(puzzle: Puzzle, processes: int) -> TableSet:
    """The strongest that can be built, and then used by all of `processes`. Else the smallest."""
    budget = _SHARE_OF_FREE_MEMORY * host.free_memory()
    for partition in partitions.default_partitions(puzzle):
        for alternatives in partitions.default_alternatives(puzzle, partition):
            patterns = (tables := TableSet(partition, alternatives)).patterns(puzzle)
            building = max(needs_of(pattern).build_memory for pattern in patterns)
            building += (processes - 1) * PROCESS_BYTES
            if max(building, processes * solving_memory(patterns)) <= budget:
                return tables
    return tables
