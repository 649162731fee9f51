"""A host's folder of tables. Each is loaded if it is sound, and else fetched or built, once."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pipeline import host
from pipeline.errors import UnfitHostError
from pipeline.search.arrays import Array
from pipeline.search.control import StopFlag
from pipeline.search.domains.tiles.patterns.index import index_of
from pipeline.search.domains.tiles.patterns.pattern import Pattern, patterns_of
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.settings import DEFAULT_LEASE
from pipeline.tables import capacity, file
from pipeline.tables.choice import TableSet
from pipeline.tables.locks import exclusive

if TYPE_CHECKING:
    from pipeline.search.domains.tiles.patterns.heuristic import PatternHeuristic

_SUFFIX = ".pdb"
_LARGE_BUILD_ENTRIES = 100_000_000


class Table(NamedTuple):
    bits: Array
    sha256: str


class Published(NamedTuple):
    """What the store knows of a table that some host has built."""

    sha256: str
    download: Callable[[], Iterable[bytes]]


@dataclass(frozen=True)
class TableFolder:
    path: Path
    threads: int = 1
    patience: float = DEFAULT_LEASE

    def file_of(self, pattern: Pattern) -> Path:
        return self.path / f"{pattern.name}{_SUFFIX}"

    def patterns(self) -> list[Pattern]:
        names = sorted(path.stem for path in self.path.glob(f"*{_SUFFIX}"))
        return [pattern for name in names if (pattern := Pattern.named(name))]

    def missing(self, patterns: Iterable[Pattern]) -> list[Pattern]:
        return [pattern for pattern in patterns if not self.file_of(pattern).exists()]

    def load(self, pattern: Pattern, sha256: str | None = None) -> Table:
        bits = np.empty(index_of(pattern).bits_shape, np.uint8)
        _, found = file.read(self.file_of(pattern), pattern, [bits])
        if sha256 not in (None, found):
            raise file.DamagedFileError("is not the file that the database lists")
        return Table(bits, found)

    def remove(self, pattern: Pattern) -> None:
        for path in (self.file_of(pattern), self._checkpoint(pattern), *self._partials(pattern)):
            path.unlink(missing_ok=True)

    def obtain(
        self,
        pattern: Pattern,
        stop: StopFlag,
        report: Callable[[float], None],
        published: Published | None = None,
    ) -> Table:
        sha256 = published.sha256 if published else None
        capacity.require_memory(capacity.needs_of(pattern).disk, f"table {pattern.name}")
        with suppress(file.DamagedFileError):
            return self.load(pattern, sha256)
        with self._turn_to_write(pattern, stop):
            with suppress(file.DamagedFileError):
                return self.load(pattern, sha256)  # the process before us may have made it
            if published:
                file.write_atomically(self.file_of(pattern), published.download())
                with suppress(file.DamagedFileError):
                    return self.load(pattern, sha256)
                self.file_of(pattern).unlink()
            table = self._build(pattern, stop, report)
        if sha256 not in (None, table.sha256):
            raise RuntimeError(f"table {pattern.name} came out unlike the one in the database")
        return table

    def heuristic(
        self,
        puzzle: Puzzle,
        tables: TableSet,
        report: Callable[[Pattern, float], None],
    ) -> "PatternHeuristic":
        """For a command that has no database."""
        from pipeline.search.domains.tiles.patterns.heuristic import PatternHeuristic

        def load(patterns: Sequence[Pattern]) -> dict[Pattern, Array]:
            return {p: self.obtain(p, StopFlag(), partial(report, p)).bits for p in patterns}

        own = load(patterns_of(puzzle, tables.partition))
        return PatternHeuristic(puzzle, own, load(tables.alternatives))

    @contextmanager
    def _turn_to_write(self, pattern: Pattern, stop: StopFlag) -> Iterator[None]:
        try:
            (locks := self.path / ".locks").mkdir(parents=True, exist_ok=True)
            with exclusive(locks / f"{pattern.name}.lock", self.patience, stop):
                for abandoned in self._partials(pattern):
                    abandoned.unlink(missing_ok=True)
                yield
        except (OSError, MemoryError) as error:
            reason = getattr(error, "strerror", "out of memory")
            raise UnfitHostError(
                f"cannot make table {pattern.name} in {self.path} on {host.name()}: {reason}"
            ) from None

    def _build(self, pattern: Pattern, stop: StopFlag, report: Callable[[float], None]) -> Table:
        from pipeline.tables.construction import Construction

        checkpoint = self._checkpoint(pattern)
        with self._admission(pattern, stop), ThreadPoolExecutor(self.threads) as pool:
            capacity.require_room_to_build([pattern], self.path)
            bits = Construction(pattern, checkpoint, pool, stop, report).verified_bits()
        try:
            return Table(bits, file.write(self.file_of(pattern), pattern, [bits]))
        finally:
            # Also on a full disk, where the checkpoint may be what is in the way.
            checkpoint.unlink(missing_ok=True)

    def _admission(self, pattern: Pattern, stop: StopFlag) -> AbstractContextManager[None]:
        """Large builds take turns on a host: each uses every core, so two would gain nothing."""
        if capacity.needs_of(pattern).entries < _LARGE_BUILD_ENTRIES:
            return nullcontext()
        lock = Path(tempfile.gettempdir(), f"hstar-build-{os.getuid()}.lock")
        return exclusive(lock, self.patience, stop)

    def _checkpoint(self, pattern: Pattern) -> Path:
        return self.path / f"{pattern.name}.checkpoint"

    def _partials(self, pattern: Pattern) -> list[Path]:
        finals = self.file_of(pattern), self._checkpoint(pattern)
        return [path for final in finals for path in self.path.glob(f"{final.name}.*.partial")]
