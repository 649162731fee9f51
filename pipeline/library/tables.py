"""A puzzle's pattern databases, as far as they need no store."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pipeline.library import values
from pipeline.library.display import Display
from pipeline.library.keywords import Tiles, cores
from pipeline.library.public import public, read
from pipeline.library.stopping import run_stoppably
from pipeline.search.control import StopFlag
from pipeline.search.domain import Domain
from pipeline.search.histograms import Histogram
from pipeline.search.tables import PDB, TableSpec, Workload
from pipeline.tables import histograms
from pipeline.tables.choice import Room, best_tables
from pipeline.tables.folder import TableFolder
from pipeline.tables.plans import Plan, plans_for
from pipeline.tables.scoring import Score, rank


class Counted(NamedTuple):
    table: str
    tiles: str
    mean: float
    counts: list[int]
    """How many entries have each value, from 0 to the greatest."""
    unreachable: int
    """The entries that no solvable state has."""


@dataclass(frozen=True)
class Tables:
    """`Puzzle.tables`."""

    domain: Domain
    folder: Path
    display: Display

    @public
    def plan(self, tiles: Tiles = (), *, workers: int | None = None) -> list[Plan]:
        """What these tables, or the default ones, would take to build. Nothing is built."""
        groups, warn = values.groups(tiles), lambda text: self.display.warn([text])
        return plans_for(self.domain, groups, self.folder, cores(workers), warn)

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
        sample = read("sample", sample, lambda n: values.count(n, most=values.MOST_SCORED))
        nodes = read("nodes", nodes, lambda n: values.count(n, least=values.FEWEST_SCORING_NODES))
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
            return run_stoppably(lambda: rank(loaded, states, nodes))

    @public
    def histograms(self, tiles: Tiles = (), *, workers: int | None = None) -> list[Counted]:
        """The exact counts of each table's values. Missing tables are built here."""
        folder, groups = TableFolder(self.folder, cores(workers)), values.groups(tiles)
        if groups:
            tables = self.domain.pattern_databases().named(groups, completed=False)
        else:
            tables = best_tables(self.domain, Room(folder.path, folder.threads), Workload())

        def count(table: TableSpec, pieces: str) -> Counted:
            def report(share: float) -> None:
                bars.show({f"counting {table.name}": (share, 1)})

            folder.obtain_file(table, stop := StopFlag(), partial(bars.show_build, table))
            counts = histograms.count(folder, table, stop, report)
            found = Histogram(counts, table.needs().entries - sum(counts))
            return Counted(table.name, pieces, found.mean, *found)

        with self.display.bars() as bars:
            return run_stoppably(lambda: list(map(count, tables.own, tables.groups)))
