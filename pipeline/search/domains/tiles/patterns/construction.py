"""What one table costs, and its build from start to end: search, verify and pack."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domains.tiles.patterns.build import Builder
from pipeline.search.domains.tiles.patterns.index import GROUP, index_of
from pipeline.search.domains.tiles.patterns.pattern import Pattern
from pipeline.search.domains.tiles.patterns.planes import Planes, pack, plane_shape, planes_for
from pipeline.search.domains.tiles.patterns.verify import Verifier
from pipeline.search.domains.tiles.puzzle import cell_distances
from pipeline.search.tables import BuildSite, Needs

_ENTRIES_PER_CALL = 1 << 23
_BLOCKS_A_CACHE_LINE = 8 * GROUP
_SEARCHED, _PROVED = 0.5, 0.9
"""The share of a build that is done after the search, and after the proof."""

# Fitted to the builds on the performance page.
_SECONDS_AN_ENTRY_AND_LEVEL = 0.245e-9
_SECONDS_A_BLOCK = 4e-6
_BYTES_A_BLOCK = 150


def needs_of(pattern: Pattern) -> Needs:
    index = index_of(pattern)
    # About the greatest distance: every tile as far from its home as it can be.
    apart = cell_distances(pattern.rows, pattern.columns)
    depth = int(apart[list(pattern.homes)].max(axis=1).sum())
    memory = _BYTES_A_BLOCK * index.blocks + planes_for(depth) * 8 * math.prod(plane_shape(index))
    seconds = _SECONDS_AN_ENTRY_AND_LEVEL * depth * index.entries + _SECONDS_A_BLOCK * index.blocks
    return Needs(index.entries, seconds, memory, math.prod(index.bits_shape))


class Construction:
    def __init__(self, pattern: Pattern, site: BuildSite) -> None:
        self._pattern, self._site, self._index = pattern, site, index_of(pattern)
        blocks, orders = self._index.blocks, self._index.orders
        step = _BLOCKS_A_CACHE_LINE * max(1, _ENTRIES_PER_CALL // _BLOCKS_A_CACHE_LINE // orders)
        self._chunks = [range(n, min(n + step, blocks)) for n in range(0, blocks, step)]

    def verified_bits(self) -> Array:
        verifier = Verifier(self._pattern)
        lowest = self._lowest_plane(verifier)  # the other planes are freed by now
        bits = np.zeros(self._index.bits_shape, np.uint8)

        def pack_and_check(chunk: range) -> None:
            pack(self._index, lowest, bits, chunk)
            verifier.check_bits(lowest, bits, chunk)

        self._sweep(pack_and_check, _PROVED, 1)
        return bits

    def _lowest_plane(self, verifier: Verifier) -> Array:
        planes, deepest = self._search()
        check = partial(verifier.check_distances, planes, planes_for(deepest))
        self._sweep(check, _SEARCHED, _PROVED)
        return planes[0]

    def _search(self) -> tuple[Planes, int]:
        site, (builder, depth, reached) = self._site, self._resume()
        while level := sum(site.on_threads(partial(builder.reach, depth + 1), self._chunks)):
            depth, reached = depth + 1, reached + level
            site.report(_SEARCHED * reached / self._index.entries)
            site.save_if_due(builder.planes[: planes_for(depth)], depth=depth, reached=reached)
        return builder.planes, depth

    def _resume(self) -> tuple[Builder, int, int]:
        """A builder, its depth, and how many entries it has reached."""
        if self._site.has_checkpoint:
            builder = Builder(self._pattern)
            if progress := self._site.restore(builder.planes):
                return builder, progress["depth"], progress["reached"]
            del builder
        return Builder(self._pattern), 0, 1

    def _sweep(self, work: Callable[[range], None], first_share: float, last_share: float) -> None:
        for done, _ in enumerate(self._site.on_threads(work, self._chunks), 1):
            self._site.report(first_share + (last_share - first_share) * done / len(self._chunks))
