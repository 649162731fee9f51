"""A puzzle's pattern databases, as far as they need no store."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import UnfitHostError
from pipeline.library import values
from pipeline.library.display import Display
from pipeline.library.keywords import Tiles, cores, public, read
from pipeline.library.stopping import stoppably
from pipeline.search.domain import Domain
from pipeline.search.tables import PDB, TableSpec, Workload
from pipeline.tables import capacity
from pipeline.tables.choice import Room, best_tables
from pipeline.tables.folder import TableFolder
from pipeline.tables.scoring import Score, rank

MOST_SCORED = 100_000


class Planned(NamedTuple):
    table: str
    tiles: str
    entries: int
    core_seconds: float
    build_memory: int
    disk: int
    seconds: float
    """To build it on the cores that were asked for."""
    built: bool


@dataclass(frozen=True)
class Tables:
    """`Puzzle.tables`."""

    domain: Domain
    folder: Path
    display: Display

    @public
    def plan(self, tiles: Tiles = (), *, workers: int | None = None) -> list[Planned]:
        """What these tables, or the default ones, would take to build. Nothing is built."""
        chosen = self.chosen(values.groups(tiles), workers := cores(workers))
        missing = TableFolder(self.folder).missing(chosen)
        try:
            capacity.require_room_to_build(missing, self.folder)
        except UnfitHostError as error:
            self.display.warn([str(error)])
        return [
            Planned(table.name, pieces, *needs, needs.seconds(workers), table not in missing)
            for table, pieces in chosen.items()
            for needs in [table.needs()._replace(build_memory=capacity.building_memory(table))]
        ]

    @public
    def score(
        self,
        candidates: Sequence[Tiles],
        *,
        sample: int = 50,
        seed: int = 0,
        nodes: int = 1_000_000,
        workers: int | None = None,
    ) -> list[Score]:
        """Rank partitions, such as "1-5/6-10/11-15", by the nodes that they need on a sample.

        Nodes are relative to the first candidate. Missing tables are built here.
        """
        sample = read("sample", sample, lambda n: values.count(n, most=MOST_SCORED))
        nodes = read("nodes", nodes, lambda n: values.count(n, least=100))
        domain, folder = self.domain, TableFolder(self.folder, cores(workers))
        databases, labeller = domain.pattern_databases(), domain.labellers[domain.exact[0], PDB]
        groups = map(values.groups, values.several(candidates))
        parsed = [databases.named(each, completed=True) for each in groups]
        states = domain.sample(seed, 0, min(sample, domain.size or sample))
        with self.display.bars() as bars:
            loaded = (
                (str(each.described), labeller(folder.loaded(domain, each, bars.show_build), False))
                for each in parsed
            )
            return stoppably(lambda: rank(loaded, states, nodes))

    def chosen(self, groups: Sequence[str], workers: int) -> dict[TableSpec, str]:
        """Each with its pieces."""
        own = self.domain.pattern_databases().named(groups, completed=False)
        tables = own if groups else best_tables(self.domain, Room(self.folder, workers), Workload())
        described = [*tables.groups, *["(alternative)"] * len(tables.alternatives)]
        return dict(zip(tables.every, described, strict=True))
