"""A host's folder of tables. Each is loaded if it is sound, and else fetched or built, once."""

import os
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from db.locks import Lock, made_once
from pipeline import host, slurm
from pipeline.errors import UnfitHostError
from pipeline.search.control import StopFlag
from pipeline.search.domain import Domain
from pipeline.search.domains.registry import table_named
from pipeline.search.tables import LoadedTables, TableSet, TableSpec
from pipeline.settings import DEFAULT_LEASE
from pipeline.tables import capacity, file, loading
from pipeline.tables.construction import Site, saved_share
from pipeline.tables.loading import SoundTable

T = TypeVar("T")

_SUFFIX = ".pdb"
_LARGE_BUILD_ENTRIES = 100_000_000


class Published(NamedTuple):
    """What the store knows of a table that some host has built."""

    sha256: str
    download: Callable[[], Iterable[bytes]]
    """Raises DamagedFileError if the bytes are not to be had."""


@dataclass(frozen=True)
class TableFolder:
    path: Path
    threads: int = 1
    patience: float = DEFAULT_LEASE

    def file_of(self, spec: TableSpec) -> Path:
        return self.file_named(spec.name)

    def file_named(self, name: str) -> Path:
        return self._file_and_checkpoint(name)[0]

    def contents(self) -> dict[str, TableSpec | None]:
        """Each table here, by name. None is for a file too damaged to tell which it was."""
        return {n: table_named(n, file.header_of(self.file_named(n))) for n in self.names()}

    def names(self) -> list[str]:
        return sorted(path.stem for path in self.path.glob(f"*{_SUFFIX}"))

    def missing(self, specs: Iterable[TableSpec]) -> list[TableSpec]:
        return [spec for spec in specs if not self.file_of(spec).exists()]

    def checkpointed(self, name: str) -> float | None:
        """The share done at which that table's build would continue, if it has a checkpoint."""
        return saved_share(self._file_and_checkpoint(name)[1])

    def check(self, spec: TableSpec, sha256: str | None, stop: StopFlag) -> str:
        """Read every byte of its file, and keep none. Returns the file's SHA-256."""
        return _as_listed(file.check(self.file_of(spec), spec, stop), sha256)

    def load(self, spec: TableSpec) -> SoundTable:
        """Raises DamagedFileError where `obtain` would fetch or build."""
        return self._load(spec, None, StopFlag())

    def remove(self, name: str) -> None:
        for path in (*self._file_and_checkpoint(name), *self._partials(name)):
            path.unlink(missing_ok=True)

    def obtain(
        self,
        spec: TableSpec,
        stop: StopFlag,
        report: Callable[[float], None],
        published: Published | None = None,
    ) -> SoundTable:
        """The table, to be searched: read-only, and shared with the host's other processes."""
        return self._provide(self._load, spec, stop, report, published)

    def obtain_file(
        self,
        spec: TableSpec,
        stop: StopFlag,
        report: Callable[[float], None],
        published: Published | None = None,
    ) -> str:
        """See that its file is here and sound, without loading it. Returns the file's SHA-256."""
        return self._provide(self.check, spec, stop, report, published)

    def loaded(
        self, domain: Domain, tables: TableSet, report: Callable[[TableSpec, float], None]
    ) -> LoadedTables | None:
        """Obtain all the tables and make them ready to read, for a command with no database."""
        arrays = {t: self.obtain(t, StopFlag(), partial(report, t)).array for t in tables.every}
        return domain.pattern_databases().loaded(tables, arrays) if arrays else None

    def _load(self, spec: TableSpec, sha256: str | None, stop: StopFlag) -> SoundTable:
        table = loading.load(self.file_of(spec), spec, self.patience, stop)
        _as_listed(table.sha256, sha256)
        return table

    def _provide(
        self,
        read: Callable[[TableSpec, str | None, StopFlag], T],
        spec: TableSpec,
        stop: StopFlag,
        report: Callable[[float], None],
        published: Published | None,
    ) -> T:
        """`read` the file that is here, or else the one that is fetched, or else built."""
        sha256 = published.sha256 if published else None

        def find() -> T | None:
            with suppress(file.DamagedFileError):
                return read(spec, sha256, stop)
            return None

        def make() -> T:
            for abandoned in self._partials(spec.name):
                abandoned.unlink(missing_ok=True)
            if published:
                capacity.require_disk(spec.needs().disk, self.path, f"storing {spec.name}")
                with suppress(file.DamagedFileError):
                    file.write_atomically(self.file_of(spec), published.download())
                    return read(spec, sha256, stop)
            # The builder's array is gone before the file is read, so the two never add up.
            built = self._build(spec, stop, report)
            if sha256 not in (None, built):
                raise RuntimeError(f"table {spec.name} came out unlike the one in the database")
            try:
                return read(spec, built, stop)
            except file.DamagedFileError as error:
                raise UnfitHostError(
                    f"{self.file_of(spec)} on {host.name()} was just written, but {error}"
                ) from None

        # The lock only saves work. Builds are deterministic and files are renamed into place, so
        # a holder that wakes up after it was seized does no harm.
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = Lock(self.path / f".{spec.name}.lock", self.patience)
            return made_once(lock, find, make, stop.raise_if_set)
        except (OSError, MemoryError) as error:
            reason = getattr(error, "strerror", "out of memory")
            raise UnfitHostError(
                f"cannot make table {spec.name} in {self.path} on {host.name()}: {reason}"
            ) from None

    def _build(self, spec: TableSpec, stop: StopFlag, report: Callable[[float], None]) -> str:
        _, checkpoint = self._file_and_checkpoint(spec.name)
        with self._admission(spec, stop), ThreadPoolExecutor(self.threads) as pool:
            capacity.require_room_to_build([spec], self.path)
            try:
                array = spec.build(Site(spec, checkpoint, pool, stop, report))
            except RuntimeError:
                checkpoint.unlink(missing_ok=True)  # the fault may be in it
                raise
        try:
            sha256 = file.write(self.file_of(spec), spec, [array])
        except OSError:
            checkpoint.unlink(missing_ok=True)  # on a full disk, it may be what is in the way
            raise
        checkpoint.unlink(missing_ok=True)
        return sha256

    def _admission(self, spec: TableSpec, stop: StopFlag) -> AbstractContextManager[object]:
        """Large builds take turns on a host: each uses every core, so two would gain nothing.

        Slurm's jobs have cores and memory of their own.
        """
        if spec.needs().entries < _LARGE_BUILD_ENTRIES:
            return nullcontext()
        name = f"hstar-build-{os.getuid()}-{host.name()}-{slurm.job() or 0}.lock"
        lock = Lock(Path(tempfile.gettempdir(), name), self.patience)
        while not lock.take():
            lock.wait(stop.raise_if_set)
        return lock

    def _file_and_checkpoint(self, name: str) -> tuple[Path, Path]:
        return self.path / f"{name}{_SUFFIX}", self.path / f"{name}.checkpoint"

    def _partials(self, name: str) -> list[Path]:
        finals = self._file_and_checkpoint(name)
        return [path for final in finals for path in self.path.glob(f"{final.name}.*.partial")]


def _as_listed(found: str, listed: str | None) -> str:
    if listed not in (None, found):
        raise file.DamagedFileError("is not the file that the database lists")
    return found
