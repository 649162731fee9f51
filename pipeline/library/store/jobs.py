"""Watching and steering work."""

import os
import subprocess
import time
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from pipeline.errors import HstarError, InputError
from pipeline.library import values
from pipeline.library.keywords import cores, public
from pipeline.library.store.base import Base

if TYPE_CHECKING:
    from pipeline.jobs.overview import Overview

KINDS = {"builds": ["build"], "solves": ["solve", "check"]}
NO_BROKER = "a worker needs a broker; set HSTAR_BROKER or --broker to a Redis URL"


class Jobs(Base):
    @public
    def status(self, name: str | None = None) -> "Overview":
        """The jobs, workers, time left and failures of a dataset or a table, or of everything."""
        from pipeline.jobs.overview import overview

        with self._database() as database:
            return overview(database, name)

    @public
    def resume(
        self, name: str | None = None, *, workers: int | None = None, detach: bool = False
    ) -> None:
        """Continue work that was interrupted or cancelled: a dataset's, a table's, or all."""
        self._continue(name, ["cancelled"], cores(workers), detach)

    @public
    def retry(
        self, name: str | None = None, *, workers: int | None = None, detach: bool = False
    ) -> None:
        """Give failed jobs three more attempts."""
        self._continue(name, ["failed"], cores(workers), detach)

    @public
    def cancel(self, name: str | None = None) -> int:
        """Stop the jobs of a dataset or a table, or all jobs. Returns how many. Results stay."""
        from db import upkeep
        from pipeline.jobs.overview import scope_of
        from pipeline.jobs.submit import named

        with self._database() as database:
            chosen = named(database, name)
            with database.write() as connection:
                scope = scope_of(connection, *chosen, everything=name is None)
                return upkeep.cancel(connection, scope)

    @public
    def worker(self, *, concurrency: int | None = None, only: str | None = None) -> None:
        """Run `hstar worker` on this store until Ctrl-C. `only` is "builds" or "solves".

        It gets a process of its own, since Celery takes over signals, logging and all children.
        """
        from pipeline.jobs.local import running_module

        settings, words = self._settings, ["worker", f"--concurrency={cores(concurrency)}"]
        if not settings.broker:
            raise InputError(NO_BROKER)
        words += [f"--only={values.choice(only, KINDS)}"] if only else []
        given = vars(settings) | {"plugins": os.pathsep.join(map(str, settings.plugins))}
        variables = {f"HSTAR_{name.upper()}": str(value) for name, value in given.items()}
        command = running_module(f"{__name__.partition('.library.')[0]}.__main__")
        with subprocess.Popen([*command, *words], env=os.environ | variables) as worker:
            try:
                # Polars, for one, has the system restart a wait that Ctrl-C interrupts.
                while worker.poll() is None:
                    time.sleep(0.1)
            finally:
                worker.terminate()
                worker.wait()
        raise HstarError("the worker stopped; its messages say why")

    def _continue(
        self, name: str | None, states: Sequence[str], workers: int, detach: bool
    ) -> None:
        from db import progress, upkeep
        from pipeline.jobs import reserved
        from pipeline.jobs.resuming import resubmit

        self._require_workers(detach)
        with self._database() as database, database.read() as connection:
            beyond_help = reserved.stopped(connection)
        submission = resubmit(self._settings, name, states)
        with closing(submission.database) as database:
            with database.write() as connection:
                upkeep.cancel(connection, beyond_help)
                left = progress.backlog(connection, reserved.held_by_others(submission.scope))
                scope = reserved.left_out_of(connection, submission.scope)
            if left.jobs:
                self._display.note(
                    "note: the work of a Python function is left as it is; only the program that "
                    "holds the function can do that"
                )
            submission = submission._replace(scope=scope)
            self._see_through(submission, [name] if name else [], workers, detach)
        if submission.obstacles:
            raise HstarError("; ".join(submission.obstacles))
