"""What a process needs to execute jobs, and what all kinds of job have in common."""

import os
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection

from db import locks, manifest, presence
from db.engine import Database
from db.ledger import Claimant, Job
from pipeline import __version__, host, process, slurm
from pipeline.errors import StaleProcessError, UnfitHostError
from pipeline.search.control import StopFlag
from pipeline.search.domain import Domain
from pipeline.search.tables import LoadedTables, TableSet, TableSpec
from pipeline.settings import Settings
from pipeline.tables import capacity
from pipeline.tables.fetching import Fetch
from pipeline.tables.folder import Published, TableFolder

T = TypeVar("T")

_SHARE_FOR_SEARCHES = 0.7
_LEAST_FOR_A_SEARCH = 1_000_000


def worker_name() -> str:
    """A name for the process that supervises a pool. Containers can share a host and a pid."""
    job = f"{presence.SLURM_TAG}{slurm.job()}-" if slurm.job() else ""
    return f"{host.name()}:{os.getpid()}:{job}{os.urandom(2).hex()}"


@dataclass(frozen=True)
class Context:
    database: Database
    folder: TableFolder
    claimant: Claimant
    lease: float
    plugins: tuple[Path, ...]
    outlives_commands: bool = False
    """Whether its process may be older than a job's command, and is replaced if it exits."""
    _first_import: list[float] = field(default_factory=list)
    _kept: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)
    _loaded: list[TableSpec] = field(default_factory=list)
    """The tables that were asked for last."""

    @classmethod
    def of(cls, settings: Settings, worker: str, threads: int) -> "Context":
        claimant = Claimant(worker, host.name(), locks.pid_space(), os.getpid(), __version__)
        folder = TableFolder(settings.tables, threads, settings.lease)
        return cls(Database(settings.db), folder, claimant, settings.lease, settings.plugins)

    @property
    def memory_share(self) -> int:
        """The most that one search may store, whatever its limit: every process may want that."""
        processes = self.folder.threads
        left = host.total_memory() - capacity.table_memory(self._loaded, processes)
        return max(_LEAST_FOR_A_SEARCH, int(_SHARE_FOR_SEARCHES * left / processes))

    def keep(self, kind: str, key: Hashable, make: Callable[[], T]) -> T:
        """Maps, tables and models are slow to load, so the latest of each kind outlives its job."""
        if kind in self._kept and self._kept[kind][0] != key:
            del self._kept[kind]  # first, so that the two are never in memory at once
            process.collect_garbage()
        if kind not in self._kept:
            self._kept[kind] = key, make()
        kept: T = self._kept[kind][1]
        return kept

    def require_imports_since(self, moment: float, now: float) -> None:
        """Raise if this process imported a plug-in's libraries before a command, at `moment`."""
        self._first_import[:] = self._first_import or [now]
        if self.outlives_commands and self._first_import[0] < moment:
            raise StaleProcessError

    def forget(self) -> None:
        self._kept.clear()
        self._loaded.clear()
        process.collect_garbage()

    def tables(self, domain: Domain, tables: TableSet, stop: StopFlag) -> LoadedTables | None:
        """Load them as the manifest describes them: from this host, from the store, or built."""
        self._loaded[:] = tables.every
        arrays, specs = {}, list(set(tables.every))
        # A host's processes then load different tables for each other, and none waits.
        random.Random().shuffle(specs)
        for spec in specs:
            with self.published(spec, stop) as published:
                arrays[spec] = self.folder.obtain(spec, stop, lambda _: None, published).array
        return domain.pattern_databases().loaded(tables, arrays) if arrays else None

    @contextmanager
    def published(self, spec: TableSpec, stop: StopFlag) -> Iterator[Published | None]:
        """The table's checksum and a way to fetch it, if it has been built anywhere.

        A table that no host sends, and that this one cannot build, goes back to the builders.
        """
        with self.database.read() as connection:
            listed = manifest.find_table(connection, spec.name)
        if not (listed and listed.sha256):
            yield None
            return
        seconds = spec.needs().seconds(self.folder.threads)
        fetch = Fetch(self.database, listed, seconds, self.lease, stop)
        try:
            yield Published(listed.sha256, fetch.parts)
        except UnfitHostError:
            if fetch.was_in_vain:
                with self.database.write() as connection:
                    manifest.request_again(connection, listed.id)
            raise


class Work(ABC):
    """One attempt at a job. `run` has a thread of its own. The job's thread calls the rest."""

    progress: float | None = None
    may_be_overtaken = False
    """Whether another job can make it needless. It then looks at the ledger more often."""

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
