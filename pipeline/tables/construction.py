"""The threads and the checkpoint that any table's build is given."""

import json
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pipeline.search.arrays import Array
from pipeline.search.control import StopFlag
from pipeline.search.tables import TableSpec
from pipeline.tables import file

T = TypeVar("T")

log = logging.getLogger("hstar")

SECONDS_BETWEEN_CHECKPOINTS = 2.0
_WORK_PER_CHECKPOINT = 5
"""Search at least this many times as long as a checkpoint takes to write."""


@dataclass
class Site:
    """The `BuildSite` of a table that is kept: real threads, and a checkpoint on disk."""

    table: TableSpec
    checkpoint: Path
    pool: ThreadPoolExecutor
    stop: StopFlag
    listener: Callable[[float], None]
    _share: float = 0
    _bytes_per_second: float = 1e9
    _saved_at: float = field(default_factory=time.monotonic)

    def report(self, share_done: float) -> None:
        self._share = float(share_done)
        self.listener(share_done)

    def on_threads(self, work: Callable[[range], T], chunks: Sequence[range]) -> Iterator[T]:
        def unless_stopped(chunk: range) -> T:
            self.stop.raise_if_set()
            return work(chunk)

        return self.pool.map(unless_stopped, chunks)

    def save_if_due(self, arrays: Sequence[Array], **progress: int) -> None:
        started, size = time.monotonic(), sum(array.nbytes for array in arrays)
        due = max(SECONDS_BETWEEN_CHECKPOINTS, _WORK_PER_CHECKPOINT * size / self._bytes_per_second)
        if started - self._saved_at >= due:
            # A disk with room for the table but not for this must not stop the build.
            with suppress(OSError):
                file.write(self.checkpoint, self.table, arrays, share_done=self._share, **progress)
            self._saved_at = time.monotonic()
            self._bytes_per_second = size / (self._saved_at - started)

    def restore(self, arrays: Sequence[Array]) -> dict[str, Any] | None:
        with suppress(file.DamagedFileError):
            progress = file.read(self.checkpoint, self.table, arrays)[0]
            self.report(progress.get("share_done", 0))
            log.info("%s", resumption(self.table.name, self._share))
            return progress
        return None

    @property
    def has_checkpoint(self) -> bool:
        return self.checkpoint.exists()


def saved_share(checkpoint: Path) -> float | None:
    header = file.header_of(checkpoint)
    return float(json.loads(header).get("share_done", 0)) if header else None


def resumption(table: str, share: float) -> str:
    return f"table {table} continues from its checkpoint" + f", at {share:.0%}" * (share >= 0.01)
