"""A pattern database: the distance of every placing of some discs, in a byte at its rank.

Only the order of the discs matters, so a table depends on nothing but how many it has. It also
begins with every smaller table, since larger discs that are on the goal peg hinder no move.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined, kernel
from pipeline.search.domains.hanoi.breadth_first import BreadthFirst, memory_for
from pipeline.search.histograms import count_bytes
from pipeline.search.intrinsics import unsigned
from pipeline.search.tables import BuildSite, Needs, chunks_of

MOST_TABLE_DISCS = 16

_SECONDS_AN_ENTRY = 9e-9
_SEARCHED = 0.7
"""The share of a build that comes before the proof."""
_ENTRIES_PER_CHUNK = 1 << 22
_BLOCK_DISCS = 4


@dataclass(frozen=True)
class DiscTable:
    discs: int

    @classmethod
    def named(cls, name: str) -> "DiscTable | None":
        found = re.fullmatch("hanoi-([1-9][0-9]?)-discs", name)
        return cls(int(found[1])) if found and int(found[1]) <= MOST_TABLE_DISCS else None

    @property
    def name(self) -> str:
        return f"hanoi-{self.discs}-discs"

    @property
    def entries(self) -> int:
        return 1 << 2 * self.discs

    def header(self) -> dict[str, Any]:
        return {"pegs": 4, "discs": self.discs}

    def needs(self) -> Needs:
        memory = memory_for(self.discs, keeps_distances=True)
        return Needs(self.entries, _SECONDS_AN_ENTRY * self.entries, memory, self.entries)

    def empty(self) -> Array:
        return np.empty(self.entries, np.uint8)

    def build(self, site: BuildSite) -> Array:
        distances, chunks = self._search(site), chunks_of(self.entries, _ENTRIES_PER_CHUNK)
        for done, _ in enumerate(site.on_threads(partial(self.verify, distances), chunks), 1):
            site.report(_SEARCHED + (1 - _SEARCHED) * done / len(chunks))
        return distances

    def count_values(self, array: Array, report: Callable[[float], None]) -> Array:
        return count_bytes(array, report)

    def verify(self, distances: Array, chunk: range) -> None:
        """Only the true distances are 0 at the goal, and elsewhere 1 more than the least successor.

        This takes neither its moves nor its method from the search.
        """
        small = min(self.discs, _BLOCK_DISCS)
        steps = np.zeros((4**small + 1, 6), np.int64)
        rank = _first_wrong(distances, self.discs, small, steps, chunk.start, chunk.stop)
        if rank >= 0:
            raise RuntimeError(f"table {self.name} is wrong at entry {rank}")

    def _search(self, site: BuildSite) -> Array:
        search, depth, reached = self._resume(site)
        while level := sum(site.on_threads(partial(search.expand, depth), search.chunks)):
            depth, reached = depth + 1, reached + level
            site.report(_SEARCHED * reached / self.entries)
            site.save_if_due(search.arrays, depth=depth, reached=reached)
        return search.distances

    def _resume(self, site: BuildSite) -> tuple[BreadthFirst, int, int]:
        """A search, its next depth, and how many entries it has reached."""
        if site.has_checkpoint:
            search = BreadthFirst(self.discs, keeps_distances=True)
            if progress := site.restore(search.arrays):
                return search, progress["depth"], progress["reached"]
            del search
        return BreadthFirst(self.discs, keeps_distances=True), 0, 0


@kernel
def _first_wrong(
    distances: Array, discs: int, small: int, steps: Array, start: int, stop: int
) -> int:
    """The first rank whose entry is wrong, or -1.

    A block of entries shares its large discs, which move only if no small one is in play.
    """
    size = len(steps) - 1
    for offset in range(size):
        _find_steps(offset, 0, small, steps[offset])
    for block in range(start, stop, size):
        _find_steps(block, small, discs, steps[size])
        for offset in range(size):
            rank, least = block + offset, 255
            for pair in range(6):
                own, large = steps[unsigned(offset), pair], steps[size, pair]
                # Between two empty pegs the step is 0, and no entry is 1 more than itself.
                least = min(least, distances[unsigned(rank + (own if own else large))])
            if distances[unsigned(rank)] != (least + 1 if rank else 0):
                return rank
    return -1


@inlined
def _find_steps(rank: int, first: int, end: int, steps: Array) -> None:
    """For each pair of pegs, what is added to a rank when the top one of these discs moves over."""
    pair = 0
    for one in range(4):
        for other in range(one):
            steps[pair] = 0
            for disc in range(first, end):
                code = rank >> 2 * disc & 3
                if code in (one, other):
                    steps[pair] = one + other - 2 * code << 2 * disc
                    break
            pair += 1
