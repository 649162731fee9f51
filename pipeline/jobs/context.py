"""What a process needs to execute jobs, and what all kinds of job have in common."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection

from db import manifest
from db.engine import Database
from db.ledger import Claimant, Job
from pipeline import __version__, host
from pipeline.errors import StaleProcessError
from pipeline.search.control import StopFlag
from pipeline.search.domain import Domain
from pipeline.search.tables import LoadedTables, TableSet, TableSpec
from pipeline.settings import Settings
from pipeline.tables.folder import Published, SoundTable, TableFolder

T = TypeVar("T")

_SHARE_FOR_SEARCHES = 0.7


def worker_name() -> str:
    """For the process that supervises a pool. Containers can share a host's name and a pid."""
    return f"{host.name()}:{os.getpid()}:{os.urandom(2).hex()}"


@dataclass(frozen=True)
class Context:
    database: Database
    folder: TableFolder
    claimant: Claimant
    lease: float
    plugins: tuple[Path, ...]
    memory_share: int
    """The most that one search may store, whatever its limit: every process may want as much."""
    outlives_commands: bool = False
    """Whether its process may be older than a job's command, and is replaced if it exits."""
    _first_import: list[float] = field(default_factory=list)
    _kept: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, settings: Settings, worker: str, threads: int) -> "Context":
        claimant = Claimant(worker, host.name(), host.pid_space(), os.getpid(), __version__)
        folder = TableFolder(settings.tables, threads, settings.lease)
        share = int(_SHARE_FOR_SEARCHES * host.total_memory() / threads)
        return cls(Database(settings.db), folder, claimant, settings.lease, settings.plugins, share)

    def keep(self, kind: str, key: Hashable, make: Callable[[], T]) -> T:
        """Maps, tables and models are slow to load, so the latest of each kind outlives its job."""
        if kind not in self._kept or self._kept[kind][0] != key:
            self._kept.pop(kind, None)  # first, so that the two are never in memory at once
            self._kept[kind] = key, make()
        kept: T = self._kept[kind][1]
        return kept

    def require_imports_since(self, moment: float, now: float) -> None:
        """Before a job uses libraries that a plug-in imports, now or earlier in this process."""
        self._first_import[:] = self._first_import or [now]
        if self.outlives_commands and self._first_import[0] < moment:
            raise StaleProcessError

    def forget(self) -> None:
        self._kept.clear()

    def tables(self, domain: Domain, tables: TableSet, stop: StopFlag) -> LoadedTables | None:
        arrays = {spec: self.table(spec, stop, lambda _: None).array for spec in tables.every}
        return domain.pattern_databases().loaded(tables, arrays) if arrays else None

    def table(self, spec: TableSpec, stop: StopFlag, report: Callable[[float], None]) -> SoundTable:
        """The table as the manifest describes it: from this host, from the store, or built."""
        with self.database.read() as connection:
            listed = manifest.find_table(connection, spec.name)
        if not (listed and listed.sha256):
            return self.folder.obtain(spec, stop, report)

        def download() -> Iterator[bytes]:
            for part in count():
                stop.raise_if_set()
                with self.database.read() as connection:
                    data = manifest.load_part(connection, listed.id, part)
                if data is None:
                    return
                yield data

        return self.folder.obtain(spec, stop, report, Published(listed.sha256, download))


class Work(ABC):
    """One attempt at a job. `run` has a thread of its own. The job's thread calls the rest."""

    progress: float | None = None

    def __init__(self, context: Context, job: Job) -> None:
        self._context, self._job = context, job

    @abstractmethod
    def run(self, stop: StopFlag) -> None: ...

    def wants_interim_save(self, *, has_failed: bool) -> bool:
        """Asked often while `run` is at work, and once more if it has failed.

        Only a solve job ever does: a build's checkpoints are files, and a check's jobs are short.
        """
        return False

    @abstractmethod
    def save(self, *, still_running: bool) -> Callable[[Connection], None]:
        """A transaction that stores what is finished and gives back what is not."""
