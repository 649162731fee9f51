"""A puzzle's pattern databases, as far as they need no store."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.library import values
from pipeline.library.display import Display
from pipeline.library.keywords import Tiles, cores, public, read
from pipeline.library.stopping import stoppably
from pipeline.search.domain import Domain
from pipeline.search.tables import PDB
from pipeline.tables.folder import TableFolder
from pipeline.tables.plans import Plan, plans_for
from pipeline.tables.scoring import Score, rank

MOST_SCORED = 100_000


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
