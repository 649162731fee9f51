"""Run a command in a real process of its own, forked from a server that has imported hstar.

Starting Python, Numba and SQLAlchemy costs more than most of the tests' commands do.
"""

import multiprocessing
import os
import subprocess
from collections.abc import Sequence
from multiprocessing.connection import Connection
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["scripts.lab.preloaded"])

REPLACED: dict[str, object] = {}
"""By dotted name, what each command that is forked from now on has in place of hstar's own."""


class Forked:
    """Stands in for a `Popen` with a session of its own, whose output goes to two files."""

    def __init__(
        self, words: Sequence[str], folder: Path, environment: dict[str, str], out: str, err: str
    ) -> None:
        reader, writer = _CONTEXT.Pipe(duplex=False)
        self._process = _CONTEXT.Process(
            target=_become, args=(writer, words, folder, environment, REPLACED, out, err)
        )
        with reader:
            with writer:
                self._process.start()
            self.pid: int = reader.recv()

    def poll(self) -> int | None:
        return self._process.exitcode

    def wait(self, seconds: float | None = None) -> int:
        self._process.join(seconds)
        if (status := self.poll()) is None:
            raise subprocess.TimeoutExpired("hstar", seconds or 0)
        return status

    def terminate(self) -> None:
        self._process.terminate()

    def kill(self) -> None:
        self._process.kill()


def _become(
    ready: "Connection[int, int]",
    words: Sequence[str],
    folder: Path,
    environment: dict[str, str],
    replaced: dict[str, object],
    *outputs: str,
) -> None:
    from scripts.lab.preloaded import run_command

    os.setsid()
    with ready:
        ready.send(os.getpid())  # from now on, a signal to its group reaches it
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), number)
    run_command(words, replaced)
