"""The local pool: processes that claim jobs straight from the ledger, with no broker."""

import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress

import psutil

from db.engine import Database
from db.ledger import Scope
from pipeline.errors import HstarError
from pipeline.jobs.context import worker_name
from pipeline.jobs.reaper import Reaper
from pipeline.settings import Settings

_GRACE_SECONDS = 1.0
_MOST_FALSE_STARTS = 10


class LocalPool:
    """Call `tend` often: it starts the processes, and replaces any that die or freeze."""

    def __init__(
        self, settings: Settings, database: Database, scope: Scope, processes: int, threads: int
    ) -> None:
        self.name = worker_name()
        self._reaper = Reaper(database, self.name, processes, settings.lease, is_local=True)
        self._size = processes
        self._orders = pickle.dumps((settings, scope, self.name, threads))
        self._children: list[subprocess.Popen[bytes]] = []
        self._false_starts = 0
        self._next_round = 0.0

    def tend(self) -> None:
        now = time.monotonic()
        for child in list(self._children):
            if child.poll() is not None:
                self._forget(child)
                self._false_starts += child.returncode > 0
        if self._false_starts >= _MOST_FALSE_STARTS:
            raise HstarError("worker processes keep exiting; their messages are above")
        while len(self._children) < self._size:
            self._start_child()
        if now >= self._next_round:
            self._reaper.make_round()
            self._next_round = now + self._reaper.interval

    def close(self) -> None:
        dismiss(child.pid for child in self._children if child.poll() is None)
        for child in list(self._children):
            self._forget(child)
        self._reaper.check_out()

    def _start_child(self) -> None:
        # Ctrl-C reaches the whole process group, but only this process should act on it.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            # -P keeps a user's own `db` or `pipeline` folder from shadowing ours.
            command = [sys.executable, "-P", "-m", "pipeline.jobs.local_child"]
            child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=2)
            self._children.append(child)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        # Through a pipe, since arguments are public and the orders may hold a password.
        assert child.stdin
        with suppress(BrokenPipeError):
            child.stdin.write(self._orders)
            child.stdin.flush()

    def _forget(self, child: subprocess.Popen[bytes]) -> None:
        self._children.remove(child)
        with suppress(BrokenPipeError):
            child.communicate()


def dismiss(pids: Iterable[int]) -> None:
    """Ask processes to save their work and exit, and kill those that take too long."""
    children = []
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            children.append(psutil.Process(pid))
            children[-1].terminate()
    for straggler in psutil.wait_procs(children, _GRACE_SECONDS)[1]:
        with suppress(psutil.NoSuchProcess):
            straggler.kill()
            straggler.wait()
