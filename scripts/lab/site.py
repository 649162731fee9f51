"""A folder and its settings, in which hstar commands run as a user would run them."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import psutil
from sqlalchemy import text

from db.engine import Database
from db.errors import StoreError
from scripts.lab.forking import Forked
from scripts.lab.servers import wait_until

HSTAR = str(Path(sys.executable).with_name("hstar"))


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Running:
    """A command in a process group of its own."""

    def __init__(
        self, command: Sequence[str], folder: Path, environment: dict[str, str], *, forks: bool
    ) -> None:
        self._out, self._err = (tempfile.NamedTemporaryFile("a") for _ in range(2))  # noqa: SIM115
        self.process: Forked | subprocess.Popen[bytes]
        if forks:
            self.process = Forked(command[1:], folder, environment, self._out.name, self._err.name)
            return
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=self._out,
            stderr=self._err,
            start_new_session=True,
        )

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    @property
    def err(self) -> str:
        return Path(self._err.name).read_bytes().decode()

    def children(self) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(self.process.pid).children()
        return []

    def signal_group(self, number: signal.Signals) -> None:
        """As the terminal does."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def wait(self, seconds: float | None = 300) -> Result:
        status = self.process.wait(seconds)
        return Result(status, Path(self._out.name).read_bytes().decode(), self.err)


class Site:
    forks: ClassVar[bool] = False
    """Whether a command with no `prefix` is forked from a warm server, as the tests have it."""

    def __init__(self, folder: Path, **settings: object) -> None:
        """`settings` are HSTAR_ variables, such as db, broker, tables and lease."""
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.settings = {"db": folder / "hstar.db", "tables": folder / "tables"} | settings
        self.started: list[Running] = []
        self.database = Database(str(self.settings["db"]))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for running in self.started:
            if running.is_alive:
                running.signal_group(signal.SIGKILL)
                running.process.wait()
        self.database.close()

    @property
    def tables(self) -> Path:
        return Path(str(self.settings["tables"]))

    def environment(self, **settings: object) -> dict[str, str]:
        """This process's, with no HSTAR_ variables but the site's settings and these."""
        others = {k: v for k, v in os.environ.items() if not k.startswith("HSTAR_")}
        given = self.settings | settings
        return others | {f"HSTAR_{k.upper()}": str(v) for k, v in given.items() if v}

    def start(
        self, line: str, *more: object, prefix: Sequence[str] = (), **settings: object
    ) -> Running:
        command = [*prefix, HSTAR, *shlex.split(line), *map(str, more)]
        environment, forks = self.environment(**settings), self.forks and not prefix
        self.started.append(Running(command, self.folder, environment, forks=forks))
        return self.started[-1]

    def run(self, line: str, *more: object, status: int = 0, **settings: Any) -> Result:
        result = self.start(line, *more, **settings).wait()
        for sign_of_a_bug in ("Traceback", "HSTAR_TRACEBACK"):
            assert sign_of_a_bug not in result.err, f"{line}: {result.err[-1500:]}"
        assert result.status == status, f"{line}: {result}"
        return result

    def worker(self, options: str = "--concurrency 2", **settings: Any) -> Running:
        worker = self.start(f"worker {options}", **settings)
        wait_until(lambda: "is ready" in worker.err or not worker.is_alive)
        assert worker.is_alive, worker.err
        return worker

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        with self.database.read() as connection:
            return [tuple(row) for row in connection.execute(text(query))]

    def value(self, query: str) -> Any:
        """None while there is no row, no schema or no server."""
        with suppress(StoreError, IndexError):
            return None if self.database.is_missing_file else self.rows(query)[0][0]
        return None

    def change(self, statement: str) -> None:
        with self.database.write() as connection:
            connection.execute(text(statement))

    def wait_for(self, query: str, seconds: float = 120) -> Any:
        return wait_until(lambda: self.value(query), seconds)

    def wait_until_idle(self, seconds: float = 120) -> None:
        self.wait_for("SELECT count(*) = 0 FROM jobs WHERE state IN ('queued', 'running')", seconds)
