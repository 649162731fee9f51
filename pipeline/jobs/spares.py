"""Processes for the local pool that cost no start-up, since a command forks them from itself.

A fork is safe only while a process has no thread, connection or lock, and has run none of a user's
code. So a command forks as soon as it has imported its libraries, and each spare waits for orders.
A pool that finds no spare, in a user's program or after a crash, starts a new Python.
"""

import atexit
import os
import signal
import sys
import threading

from pipeline import process, slurm
from pipeline.failures import exit_status_of
from pipeline.interrupts import STOP_SIGNALS
from pipeline.jobs import local_child
from pipeline.search.domains.registry import default_kind

_waiting: list["Fork"] = []


class Fork:
    """A process of the pool, with as much of a `Popen` as the pool uses."""

    def __init__(self) -> None:
        self.returncode: int | None = None
        reader, writer = os.pipe()
        self.stdin = os.fdopen(writer, "wb")
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            self.pid = os.fork()
            if not self.pid:
                os._exit(exit_status_of(lambda: self._serve(reader)))
        finally:
            os.close(reader)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def poll(self) -> int | None:
        return self._wait(os.WNOHANG)

    def communicate(self) -> None:
        try:
            self.stdin.close()
        finally:
            self._wait(0)

    def _wait(self, flags: int) -> int | None:
        if self.returncode is None:
            try:
                pid, status = os.waitpid(self.pid, flags)
            except ChildProcessError:
                pid, status = self.pid, 0  # psutil has waited for it
            self.returncode = os.waitstatus_to_exitcode(status) if pid else None
        return self.returncode

    def _serve(self, orders: int) -> int:
        """Run as a process of the pool, with the streams and signals that a new Python gets."""
        for each in (self, *_waiting):
            each.stdin.close()  # or no pipe would close when the command ends
        os.dup2(orders, 0)
        os.dup2(2, 1)
        sys.stdin = os.fdopen(0)
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, [signal.SIGINT])
        return local_child.main()


def fork(count: int) -> None:
    # Other systems' libraries do not survive a fork, and Slurm would count its memory twice.
    is_safe = process.is_command and sys.platform == "linux" and threading.active_count() == 1
    if is_safe and not slurm.memory_limit():
        default_kind()  # imports the usual domain, once for all of them
        process.freeze_libraries()  # or a collection would copy every page that they share
        while len(_waiting) < count:
            _waiting.append(Fork())


def take() -> Fork | None:
    return _waiting.pop() if _waiting else None


@atexit.register
def dismiss() -> None:
    """End the spares that no pool has taken."""
    while spare := take():
        if spare.poll() is None:
            os.kill(spare.pid, signal.SIGKILL)
        spare.communicate()
