"""Take jobs back from workers that died or fell silent. Every worker does: none leads."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import psutil

from db import locks, upkeep
from db.engine import Database
from db.errors import UnavailableError
from db.ledger import KINDS
from db.presence import LONGEST_SILENCE_SECONDS, pid_of
from pipeline import __version__, host


def _every_child() -> list[int]:
    return [child.pid for child in psutil.Process().children()]


class Reaper:
    def __init__(
        self,
        database: Database,
        worker: str,
        slots: int,
        lease: float,
        *,
        is_local: bool,
        kinds: Sequence[str] = KINDS,
        children: Callable[[], Iterable[int]] = _every_child,
    ) -> None:
        """`children` gives the worker's processes. A user's own program may have others."""
        self._children = children
        self._database, self._worker, self._lease = database, worker, lease
        self._details = {
            "version": __version__,
            "slots": slots,
            "is_local": is_local,
            "kinds": " ".join(kinds),
        }
        self._last_round = self._watching_since = -math.inf
        self._is_new = True
        self._frozen_since: dict[int, float] = {}
        self.interval = min(LONGEST_SILENCE_SECONDS, lease / 5)

    def make_round(self) -> None:
        self._kill_frozen_children()
        # During an outage, or while this host slept, no lease could be renewed. So leases expire
        # only after the database has been seen working for a whole lease without a break.
        last_round, self._last_round = self._last_round, -math.inf  # unless this round succeeds
        if self._database.is_server:
            with self._database.read() as connection:
                upkeep.evict_stalled_sessions(connection, self._lease)
        with self._database.write(patience=self._lease / 2) as connection:
            now = time.monotonic()
            if now - last_round > self._lease * 0.8:
                self._watching_since = now
            upkeep.check_in(connection, self._worker, self._lease, **self._details)
            if self._is_new:
                upkeep.inherit(connection, locks.boot(), self._lease)
            for job_id, epoch, pid, worker in upkeep.running_in(connection, locks.pid_space()):
                if not locks.is_alive(pid):
                    error = f"process {pid} on {host.name()} died: killed, crashed or out of memory"
                    is_gone = not locks.is_alive(pid_of(worker) or pid)
                    upkeep.take_back_orphan(connection, job_id, epoch, error, with_worker=is_gone)
            if now - self._watching_since > self._lease:
                upkeep.expire_leases(connection, self._lease)
        self._last_round, self._is_new = now, False

    def _kill_frozen_children(self) -> None:
        """Such a child wastes a slot, and may hold SQLite's only write lock."""
        now, earlier, self._frozen_since = time.monotonic(), self._frozen_since, {}
        for pid in self._children():
            with suppress(psutil.NoSuchProcess):
                if (child := psutil.Process(pid)).status() == psutil.STATUS_STOPPED:
                    self._frozen_since[child.pid] = since = earlier.get(child.pid, now)
                    if now - since > self._lease:
                        child.kill()

    def check_out(self) -> None:
        with suppress(UnavailableError), self._database.write() as connection:
            upkeep.check_out(connection, self._worker)
