"""One table: some pieces of a puzzle, and for each layout of them the fewest moves to a goal."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domains.permutation.definition import Definition
from pipeline.search.domains.permutation.patterns.index import entries_of
from pipeline.search.domains.permutation.patterns.pieces import write_pieces
from pipeline.search.domains.permutation.patterns.points import Team, points_of
from pipeline.search.domains.permutation.patterns.sweep import FAR, Sweeps
from pipeline.search.histograms import count_bytes
from pipeline.search.tables import BuildSite, Needs


def seconds_per_entry(definition: Definition) -> float:
    """The time to build and verify an entry, on one core."""
    return 50e-9 + 5e-9 * len(definition.moves)


def table_name(header: Mapping[str, Any], size: str) -> str:
    digest = hashlib.sha256(json.dumps(header).encode()).hexdigest()
    puzzle = re.sub("[^a-z0-9]+", "-", header["puzzle"].partition("@")[0].lower())[:40].strip("-")
    return f"{puzzle or 'puzzle'}-{size}-{digest[:12]}"


@dataclass(frozen=True)
class Pattern:
    """A `TableSpec` with a byte for each entry."""

    puzzle: str
    definition: Definition
    teams: tuple[Team, ...]

    @cached_property
    def name(self) -> str:
        return table_name(self.header(), f"{sum(len(team.pieces) for team in self.teams)}p")

    @property
    def pieces(self) -> str:
        return write_pieces(self.definition, self.teams)

    @cached_property
    def entries(self) -> int:
        return int(entries_of(self.teams))

    def header(self) -> dict[str, Any]:
        definition = self.definition.as_json()
        return {"puzzle": self.puzzle, "pieces": self.pieces, "definition": definition}

    def needs(self) -> Needs:
        seconds = self.entries * seconds_per_entry(self.definition)
        return Needs(self.entries, seconds, self.entries, self.entries)

    def empty(self) -> Array:
        return np.empty(self.entries, np.uint8)

    def build(self, site: BuildSite) -> Array:
        if not self.teams:
            return np.zeros(1, np.uint8)
        sweeps, table = Sweeps(points_of(self.definition), self.teams), self.empty()
        if not (saved := site.restore([table])):
            sweeps.start(table)
        depth, reached = (saved["depth"], saved["reached"]) if saved else (0, 0)
        for size in sweeps.levels(table, depth, site.on_threads):
            depth, reached = depth + 1, reached + size
            site.report(reached / self.entries / 2)
            site.save_if_due([table], depth=depth, reached=reached)
        wrong = site.on_threads(partial(sweeps.count_wrong, table), sweeps.chunks)
        for chunk, count in zip(sweeps.chunks, wrong, strict=True):
            if count:
                raise RuntimeError(f"table {self.name} failed its verification")
            site.report(0.5 + chunk.stop / self.entries / 2)
        return table

    def count_values(self, array: Array, report: Callable[[float], None]) -> Array:
        counts = count_bytes(array, report)
        return counts if counts[FAR - 1] else counts[:FAR]  # beyond a gap, no moves lead
