"""What one table costs, and its build from start to end: search, verify and pack."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from pipeline import host
from pipeline.errors import UnfitHostError
from pipeline.search.arrays import Array
from pipeline.search.domains.tiles.patterns.build import Builder
from pipeline.search.domains.tiles.patterns.index import GROUP, Index, index_of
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

_just_counted: dict[Pattern, Array] = {}
"""The `level_sizes` that this process's builds have met, until they are asked for."""


def needs_of(pattern: Pattern) -> Needs:
    index = index_of(pattern)
    # About the greatest distance: every tile as far from its home as it can be.
    apart = cell_distances(pattern.rows, pattern.columns)
    depth = int(apart[list(pattern.homes)].max(axis=1).sum())
    memory = _BYTES_A_BLOCK * index.blocks + planes_for(depth) * 8 * math.prod(plane_shape(index))
    seconds = _SECONDS_AN_ENTRY_AND_LEVEL * depth * index.entries + _SECONDS_A_BLOCK * index.blocks
    return Needs(index.entries, seconds, memory, math.prod(index.bits_shape))


def verified_bits(pattern: Pattern, site: BuildSite) -> Array:
    index, verifier = index_of(pattern), Verifier(pattern)
    chunks = _chunks(index)

    def sweep(work: Callable[[range], None], first_share: float, last_share: float) -> None:
        for done, _ in enumerate(site.on_threads(work, chunks), 1):
            site.report(first_share + (last_share - first_share) * done / len(chunks))

    planes, deepest = _search(pattern, site, chunks)
    sweep(partial(verifier.check_distances, planes, planes_for(deepest)), _SEARCHED, _PROVED)
    lowest = planes[0]
    del planes  # frees the others before the bits take their room
    bits = np.zeros(index.bits_shape, np.uint8)

    def pack_and_check(chunk: range) -> None:
        pack(index, lowest, bits, chunk)
        verifier.check_bits(lowest, bits, chunk)

    sweep(pack_and_check, _PROVED, 1)
    return bits


def level_sizes(pattern: Pattern, report: Callable[[float], None]) -> Array:
    """The entries at each distance. A finished table has lost those, so this may search again."""
    if pattern in _just_counted:
        return _just_counted.pop(pattern)
    if needs_of(pattern).build_memory > host.free_memory():
        raise UnfitHostError(
            f"counting the values of table {pattern.name} takes as much memory as building it, "
            f"which is more than {host.name()} has free"
        )
    builder, sizes = Builder(pattern), [1]
    while level := sum(builder.reach(len(sizes), chunk) for chunk in _chunks(builder.index)):
        sizes.append(level)
        report(sum(sizes) / builder.index.entries)
    return np.array(sizes)


def _chunks(index: Index) -> list[range]:
    step = _BLOCKS_A_CACHE_LINE * max(1, _ENTRIES_PER_CALL // _BLOCKS_A_CACHE_LINE // index.orders)
    return [range(n, min(n + step, index.blocks)) for n in range(0, index.blocks, step)]


def _search(pattern: Pattern, site: BuildSite, chunks: Sequence[range]) -> tuple[Planes, int]:
    builder, depth, reached = _resume(pattern, site)
    sizes = [1]
    while level := sum(site.on_threads(partial(builder.reach, depth + 1), chunks)):
        depth, reached = depth + 1, reached + level
        sizes.append(level)
        site.report(_SEARCHED * reached / builder.index.entries)
        site.save_if_due(builder.planes[: planes_for(depth)], depth=depth, reached=reached)
    if len(sizes) == depth + 1:  # or else it began at a checkpoint
        _just_counted[pattern] = np.array(sizes)
    return builder.planes, depth


def _resume(pattern: Pattern, site: BuildSite) -> tuple[Builder, int, int]:
    """A builder, its depth, and how many entries it has reached."""
    if site.has_checkpoint:
        builder = Builder(pattern)
        if progress := site.restore(builder.planes):
            return builder, progress["depth"], progress["reached"]
        del builder
    return Builder(pattern), 0, 1
