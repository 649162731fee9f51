"""Run a build on many threads, with progress and checkpoints, and verify what it made."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.control import StopFlag
from pipeline.search.domains.tiles.patterns.build import Builder
from pipeline.search.domains.tiles.patterns.index import GROUP, index_of
from pipeline.search.domains.tiles.patterns.pattern import Pattern
from pipeline.search.domains.tiles.patterns.planes import Planes, pack, planes_for
from pipeline.search.domains.tiles.patterns.verify import Verifier
from pipeline.tables import file

T = TypeVar("T")

_ENTRIES_PER_CALL = 1 << 23
_BLOCKS_A_CACHE_LINE = 8 * GROUP
_SEARCHED, _PROVED = 0.5, 0.9
"""The share of the work that is done by then."""

SECONDS_BETWEEN_CHECKPOINTS = 2.0
_WORK_PER_CHECKPOINT = 5
"""Search at least this many times as long as a checkpoint takes to write."""
_FIRST_GUESS_BYTES_PER_SECOND = 1e9


class Construction:
    """`report` hears what share of the work is done."""

    def __init__(
        self,
        pattern: Pattern,
        checkpoint: Path,
        pool: ThreadPoolExecutor,
        stop: StopFlag,
        report: Callable[[float], None],
    ) -> None:
        self._pattern, self._checkpoint, self._pool = pattern, checkpoint, pool
        self._stop, self._report = stop, report
        self._index = index = index_of(pattern)
        step = _BLOCKS_A_CACHE_LINE * max(
            1, _ENTRIES_PER_CALL // _BLOCKS_A_CACHE_LINE // index.orders
        )
        self._chunks = [range(n, min(n + step, index.blocks)) for n in range(0, index.blocks, step)]

    def verified_bits(self) -> Array:
        verifier = Verifier(self._pattern)
        lowest = self._lowest_plane(verifier)  # the others have made room by now
        bits = np.zeros(self._index.bits_shape, np.uint8)

        def pack_and_check(chunk: range) -> None:
            pack(self._index, lowest, bits, chunk)
            verifier.check_bits(lowest, bits, chunk)

        self._sweep(pack_and_check, _PROVED, 1)
        return bits

    def _lowest_plane(self, verifier: Verifier) -> Array:
        planes, deepest = self._search()
        try:
            check = partial(verifier.check_distances, planes, planes_for(deepest))
            self._sweep(check, _SEARCHED, _PROVED)
        except RuntimeError:
            self._checkpoint.unlink(missing_ok=True)  # the fault may be in it
            raise
        return planes[0]

    def _search(self) -> tuple[Planes, int]:
        builder, depth, reached = self._resume()
        seconds_a_plane = builder.planes[0].nbytes / _FIRST_GUESS_BYTES_PER_SECOND
        saved_at = time.monotonic()
        while level := sum(self._on_every_chunk(partial(builder.reach, depth + 1))):
            depth, reached = depth + 1, reached + level
            self._report(_SEARCHED * reached / self._index.entries)
            started, used = time.monotonic(), builder.planes[: planes_for(depth)]
            due = _WORK_PER_CHECKPOINT * seconds_a_plane * len(used)
            if started - saved_at >= max(SECONDS_BETWEEN_CHECKPOINTS, due):
                # A disk with room for the table but not for this must not stop the build.
                with suppress(OSError):
                    file.write(self._checkpoint, self._pattern, used, depth=depth, reached=reached)
                saved_at = time.monotonic()
                seconds_a_plane = (saved_at - started) / len(used)
        return builder.planes, depth

    def _resume(self) -> tuple[Builder, int, int]:
        """A builder, its depth, and how many entries it has reached."""
        if self._checkpoint.exists():
            builder = Builder(self._pattern)
            with suppress(file.DamagedFileError):
                header, _ = file.read(self._checkpoint, self._pattern, builder.planes)
                return builder, header["depth"], header["reached"]
            del builder
        return Builder(self._pattern), 0, 1

    def _sweep(self, work: Callable[[range], None], first_share: float, last_share: float) -> None:
        for done, _ in enumerate(self._on_every_chunk(work), 1):
            self._report(first_share + (last_share - first_share) * done / len(self._chunks))

    def _on_every_chunk(self, work: Callable[[range], T]) -> Iterator[T]:
        def unless_stopped(chunk: range) -> T:
            self._stop.raise_if_set()
            return work(chunk)

        return self._pool.map(unless_stopped, self._chunks)
