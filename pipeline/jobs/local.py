"""The local pool: processes that claim jobs straight from the ledger, with no broker."""

import os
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
from pipeline.jobs import spares
from pipeline.jobs.context import worker_name
from pipeline.jobs.reaper import Reaper
from pipeline.settings import Settings
from pipeline.tables.folder import TableFolder
from pipeline.tables.sending import Sender

_Child = subprocess.Popen[bytes] | spares.Fork

_GRACE_SECONDS = 1.0
_MOST_FALSE_STARTS = 10


class LocalPool:
    """Call `tend` often: it starts the processes, and replaces any that die or freeze."""

    def __init__(
        self, settings: Settings, database: Database, scope: Scope, processes: int, threads: int
    ) -> None:
        self.name = worker_name()
        self._reaper = Reaper(
            database, self.name, processes, settings.lease, is_local=True, children=self._pids
        )
        self._sender = Sender(database, TableFolder(settings.tables), settings.lease)
        self._size = processes
        self._orders = pickle.dumps((settings, scope, self.name, threads))
        self._children: list[_Child] = []
        self._false_starts = 0
        self._next_round = 0.0

    def tend(self) -> None:
        now = time.monotonic()
        for child in list(self._children):
            if (status := child.poll()) is not None:
                self._forget(child)
                self._false_starts += status > 0
        if self._false_starts >= _MOST_FALSE_STARTS:
            raise HstarError("worker processes keep exiting; their messages are above")
        if now >= self._next_round:
            self._reaper.make_round()
            self._sender.make_round()
            self._next_round = now + self._reaper.interval
        # After the first round, which gives back the jobs that an earlier command left.
        while len(self._children) < self._size:
            self._start_child()
        spares.dismiss()

    def close(self) -> None:
        dismiss(self._pids())
        for child in list(self._children):
            self._forget(child)
        self._reaper.check_out()

    def _pids(self) -> list[int]:
        return [child.pid for child in self._children if child.poll() is None]

    def _start_child(self) -> None:
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}  # each process has one core
        # Ctrl-C reaches the whole process group, but only this process should act on it.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            command = running_module(f"{__package__}.local_child")
            child = spares.take() or subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=2, env=environment
            )
            self._children.append(child)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        # Through a pipe, since arguments are public and the orders may hold a password.
        assert child.stdin
        with suppress(BrokenPipeError):
            child.stdin.write(self._orders)
            child.stdin.flush()

    def _forget(self, child: _Child) -> None:
        self._children.remove(child)
        with suppress(BrokenPipeError):
            child.communicate()


def running_module(name: str) -> list[str]:
    """A command that finds modules where this process does, but never runs the user's script."""
    program = (
        f"import runpy, sys; sys.path[:] = {list(map(str, sys.path))!r}; "
        f"runpy.run_module({name!r}, run_name='__main__')"
    )
    return [sys.executable, "-P", "-c", program]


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
