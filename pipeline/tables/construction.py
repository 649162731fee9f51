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
from pipeline.search.patterns.build import Builder
from pipeline.search.patterns.index import GROUP
from pipeline.search.patterns.pattern import Pattern
from pipeline.search.patterns.verify import Verifier
from pipeline.tables import file

T = TypeVar("T")

_ENTRIES_PER_CALL = 1 << 23
_SEARCH_SHARE = 0.7

SECONDS_BETWEEN_CHECKPOINTS = 2.0
_WORK_PER_CHECKPOINT = 5
"""Search at least this many times as long as a checkpoint takes to write."""
_FIRST_GUESS_BYTES_PER_SECOND = 1e9


def construct(
    pattern: Pattern,
    checkpoint: Path,
    threads: int,
    stop: StopFlag,
    report: Callable[[float], None],
) -> Array:
    """The table's verified bits. `report` hears what share of the work is done."""
    builder, depth, reached = _resume(pattern, checkpoint)
    index = builder.index
    step = GROUP * max(1, _ENTRIES_PER_CALL // (GROUP * index.orders))
    chunks = [range(n, min(n + step, index.blocks)) for n in range(0, index.blocks, step)]

    with ThreadPoolExecutor(threads) as pool:

        def on_every_chunk(work: Callable[[range], T]) -> Iterator[T]:
            def unless_stopped(chunk: range) -> T:
                stop.raise_if_set()
                return work(chunk)

            return pool.map(unless_stopped, chunks)

        writing_seconds = builder.distances.nbytes / _FIRST_GUESS_BYTES_PER_SECOND
        saved_at = time.monotonic()
        while level := sum(on_every_chunk(partial(builder.expand, depth))):
            depth, reached = depth + 1, reached + level
            report(_SEARCH_SHARE * reached / index.entries)
            started = time.monotonic()
            due = max(SECONDS_BETWEEN_CHECKPOINTS, _WORK_PER_CHECKPOINT * writing_seconds)
            if started - saved_at >= due:
                # A disk with room for the table but not for this must not stop the build.
                with suppress(OSError):
                    file.write(checkpoint, pattern, builder.distances, depth=depth, reached=reached)
                saved_at = time.monotonic()
                writing_seconds = saved_at - started

        bits = np.zeros(index.bits_shape, np.uint8)
        verifier = Verifier(pattern, builder.distances, bits)

        def pack_and_verify(chunk: range) -> None:
            builder.pack(bits, chunk)
            verifier.check(chunk)

        try:
            for done, _ in enumerate(on_every_chunk(pack_and_verify), 1):
                report(_SEARCH_SHARE + (1 - _SEARCH_SHARE) * done / len(chunks))
        except RuntimeError:
            checkpoint.unlink(missing_ok=True)  # the fault may be in it
            raise
    return bits


def _resume(pattern: Pattern, checkpoint: Path) -> tuple[Builder, int, int]:
    """A builder, its depth, and how many entries it has expanded."""
    if checkpoint.exists():
        builder = Builder(pattern)
        with suppress(file.DamagedFileError):
            header, _ = file.read(checkpoint, pattern, builder.distances)
            return builder, header["depth"], header["reached"]
        del builder
    return Builder(pattern), 0, 0
