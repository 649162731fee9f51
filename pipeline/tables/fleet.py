"""The room for tables on a broker's workers, as each of them measures and records it."""

import logging
import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path

import psutil

from db import capacities
from db.capacities import Capacity
from db.errors import EmptyStoreError
from db.migrate import open_database
from pipeline import host, rlimits
from pipeline.errors import HstarError
from pipeline.search.tables import TableSpec
from pipeline.settings import Settings
from pipeline.tables import capacity, shared
from pipeline.tables.folder import TableFolder

log = logging.getLogger("hstar")

_ANY_WORKER = Capacity("", "", "", 2, 4 * 10**9, sys.maxsize, True, 4 * 10**9, "")
"""What is taken for granted before the first worker has started."""
_POLL_SECONDS = 0.5


def measure(worker: str, kinds: Sequence[str], slots: int, folder: Path) -> Capacity:
    """The capacity of the worker that this process supervises."""
    own = psutil.Process()
    taken = sum(shared.sizes().values()) + host.memory_of([own, *own.children()]).private
    return Capacity(
        *(worker, host.name(), " ".join(kinds), slots),
        memory=min(host.free_shared_memory() + taken, host.memory_limit()),
        process_memory=rlimits.reservable_memory(),
        shares_tables=shared.IS_AVAILABLE,
        disk=capacity.free_disk(folder),
        tables=" ".join(TableFolder(folder).names()),
    )


class Fleet:
    """Tables must suit every worker that solves, and some worker that builds.

    One that could not hold them would take job after job from the queue only to refuse it.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def has(self, tables: Sequence[TableSpec]) -> bool:
        return not self._unbuilt(tables)

    def fits(self, tables: Sequence[TableSpec]) -> bool:
        if not self._solvers:
            if _can_solve(_ANY_WORKER, tables) and _can_build(_ANY_WORKER, tables):
                return True
            self._await_a_solver()
        unbuilt = self._unbuilt(tables)
        return all(_can_solve(each, tables) for each in self._solvers) and (
            not unbuilt or any(_can_build(b, unbuilt) for b in self._builders or self._solvers)
        )

    @cached_property
    def _solvers(self) -> list[Capacity]:
        return self._serving("solve")

    @cached_property
    def _builders(self) -> list[Capacity]:
        return self._serving("build")

    def _serving(self, kind: str) -> list[Capacity]:
        """Workers on one host share its memory, so each is given the slots of all."""
        found = []
        with (
            suppress(EmptyStoreError),
            closing(open_database(self._settings.db)) as database,
            database.read() as connection,
        ):
            found = capacities.serving(connection, kind)
        slots: Counter[str] = Counter()
        for each in found:
            slots[each.host] += each.slots
        return [each._replace(slots=slots[each.host]) for each in found]

    def _unbuilt(self, tables: Sequence[TableSpec]) -> list[TableSpec]:
        held = {name for each in (*self._solvers, *self._builders) for name in each.tables.split()}
        return [table for table in tables if table.name not in held]

    def _await_a_solver(self) -> None:
        """A dataset keeps its tables, so a guess would leave it slow or stuck for good."""
        log.warning("waiting for a worker, since its memory decides which tables to use")
        deadline = time.monotonic() + self._settings.lease
        while not self._serving("solve"):
            if time.monotonic() > deadline:
                raise HstarError(
                    "the best tables depend on the workers' memory, but no worker that solves has "
                    "run on this database; start one with `hstar worker`, or give --tiles"
                )
            time.sleep(_POLL_SECONDS)
        time.sleep(2 * _POLL_SECONDS)  # for those that were started with it
        self._solvers, self._builders = self._serving("solve"), self._serving("build")


def _can_solve(worker: Capacity, tables: Sequence[TableSpec]) -> bool:
    sizes = {table.name: table.needs().disk for table in tables}
    once = sum(size for size in sizes.values() if worker.shares_tables and size >= shared.HUGE_PAGE)
    mapped = capacity.PROCESS_BYTES + sum(sizes.values())
    return (
        once + worker.slots * (mapped - once) <= capacity.SHARE_FOR_TABLES * worker.memory
        and mapped <= worker.process_memory
        and sum(sizes[name] for name in sizes.keys() - worker.tables.split()) <= worker.disk
    )


def _can_build(worker: Capacity, tables: Sequence[TableSpec]) -> bool:
    largest = max(map(capacity.building_memory, tables), default=0)
    idle = (worker.slots - 1) * capacity.PROCESS_BYTES
    return (
        largest + idle <= capacity.SHARE_FOR_TABLES * worker.memory
        and largest <= worker.process_memory
        and sum(table.needs().disk for table in tables) <= worker.disk
    )
