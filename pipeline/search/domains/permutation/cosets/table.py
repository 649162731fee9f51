"""One table: a colouring of a puzzle's two sets, and the distance of each look that it can have.

The states that look alike are a coset of the group of moves, and hence the name.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from pipeline import host
from pipeline.errors import InputError
from pipeline.search.arrays import Array
from pipeline.search.domains.permutation.cosets.build import Builder
from pipeline.search.domains.permutation.cosets.layout import BLOCK_BITS, Layout, layout_of
from pipeline.search.domains.permutation.cosets.paths import random_walks
from pipeline.search.domains.permutation.cosets.solver import seconds_per_state
from pipeline.search.domains.permutation.cosets.views import LoadedCosets
from pipeline.search.domains.permutation.definition import Definition
from pipeline.search.domains.permutation.patterns.pattern import table_name
from pipeline.search.tables import BuildSite, Needs
from pipeline.text import shortened

COLOURINGS = re.compile(r"([A-Za-z]+)\+([A-Za-z]+)")

_MOST_MOVES, _MOST_POINTS = 62, 256
_LONGEST_HALF = _MOST_ROWS = 1 << 22
_MOST_COLUMNS = 1 << 30
_SECONDS_PER_LINK, _SECONDS_TO_START = 1.2e-9, 1.5
_SPOT_CHECKS = 2000


@dataclass(frozen=True)
class CosetTable:
    """A `TableSpec`."""

    puzzle: str
    definition: Definition
    colourings: tuple[str, ...]

    @classmethod
    def parse(cls, puzzle: str, definition: Definition, text: str) -> "CosetTable":
        sizes = [each.size for each in definition.sets]
        if not (
            len(sizes) == 2
            and definition.are_pieces_distinct
            and len(definition.goals) == 1
            and min(definition.opposites) >= 0
            and len(definition.moves) <= _MOST_MOVES
            and definition.twists_at.sum() <= _MOST_POINTS
        ):
            raise InputError(
                f"a colouring needs two sets of distinct pieces, with at most {_MOST_POINTS} "
                f"twists in all, and at most {_MOST_MOVES} moves, each with an opposite"
            )
        if not COLOURINGS.fullmatch(text) or list(map(len, text.split("+"))) != sizes:
            raise InputError(
                f"{shortened(text, 60)!r} needs a letter for each piece: {sizes[0]}, then + "
                f"and {sizes[1]} more"
            )
        table = cls(puzzle, definition, tuple(text.split("+")))
        major, minor = table.layout.major, table.layout.minor
        is_varied = max(major.longest_half, minor.longest_half) > _LONGEST_HALF
        if is_varied or major.size > _MOST_ROWS or minor.size > _MOST_COLUMNS:
            raise InputError(f"{shortened(text, 60)} is too large; use fewer letters or capitals")
        return table

    @property
    def layout(self) -> Layout:
        return layout_of(self.definition, self.colourings)

    @property
    def size(self) -> str:
        """To two figures, such as 2.6GB."""
        rounded = float(f"{self.layout.bytes:.2g}")
        power = min(max((len(f"{rounded:.0f}") - 1) // 3, 1), 4)
        return f"{rounded / 1000**power:g}{' kMGT'[power]}B"

    @cached_property
    def name(self) -> str:
        return table_name(self.header(), self.size.lower())

    def header(self) -> dict[str, Any]:
        colourings, definition = "+".join(self.colourings), self.definition.as_json()
        return {"puzzle": self.puzzle, "colourings": colourings, "definition": definition}

    def needs(self) -> Needs:
        layout, links = self.layout, self.layout.entries * len(self.definition.moves)
        keys_and_scratch = (24 + 12 * host.cores()) * layout.width
        return Needs(
            layout.entries,
            _SECONDS_TO_START + links * _SECONDS_PER_LINK,
            layout.bytes + keys_and_scratch,
            layout.bytes,
            search_seconds=seconds_per_state(layout),
        )

    def empty(self) -> Array:
        return np.empty(self.layout.bytes, np.uint8)

    def build(self, site: BuildSite) -> Array:
        table = self.empty()
        Builder(self.layout, table, site).run()
        if not _reads_true(LoadedCosets(self.layout, table)):
            raise RuntimeError(f"table {self.name} failed its verification")
        return table

    def count_values(self, array: Array, report: Callable[[float], None]) -> Array:
        """Values are counted as a search reads them: within the base, as the block's floor."""
        words, floors, [base] = self.layout.parts(array)
        counts, padding = np.zeros(256, np.int64), self.layout.width - self.layout.minor.size
        for row, (low, high) in enumerate(words.view(np.uint64).swapaxes(1, 2)):
            for code, bits in enumerate([low & ~high, ~low & high, low & high], 1):
                counts[base + code] += int(np.bitwise_count(bits).sum())
            in_blocks = np.bitwise_count(~(low | high)).reshape(-1, 1 << BLOCK_BITS - 6).sum(axis=1)
            counts += np.bincount(floors[row], in_blocks, len(counts)).astype(np.int64)
            counts[base + 3] -= padding
            report(row / len(words))
        return counts[: base + 4]


def _reads_true(tables: LoadedCosets) -> bool:
    """The builder proves the table by its own links. This tries real states, as a search does."""
    points, base = tables.layout.points, tables.views.base
    for steps, ends in enumerate(islice(random_walks(points, _SPOT_CHECKS), base + 6)):
        if tables.readings(ends).max() > steps:
            return False
    own_views = slice(len(tables.views.major_weights) // 2, None)
    here = tables.readings(ends)[:, own_views].clip(base)
    least = np.min([tables.readings(after[ends])[:, own_views] for after in points.after], axis=0)
    return bool((here == (least.clip(base) + 1).clip(max=base + 3))[here > base].all())
