"""Running a Celery worker."""

import os
import subprocess
import time

from pipeline.errors import HstarError, InputError
from pipeline.library import values
from pipeline.library.keywords import cores
from pipeline.library.public import public, read
from pipeline.library.store.base import Base

KINDS = {"builds": ["build"], "solves": ["solve", "check"]}
NO_BROKER = "a worker needs a broker; set HSTAR_BROKER or --broker to a Redis URL"


class Workers(Base):
    @public
    def worker(
        self,
        *,
        concurrency: int | None = None,
        only: str | None = None,
        exit_when_idle: float | None = None,
    ) -> None:
        """Run `hstar worker` until Ctrl-C, or until `exit_when_idle` seconds pass with no work.

        `only` is "builds" or "solves".
        It gets a process of its own, since Celery takes over signals, logging and all children.
        """
        from pipeline.jobs.local import running_module

        settings, words = self._settings, ["worker", f"--concurrency={cores(concurrency)}"]
        if not settings.broker:
            raise InputError(NO_BROKER)
        words += [f"--only={values.choice(only, KINDS)}"] if only else []
        if exit_when_idle is not None:
            words.append(
                f"--exit-when-idle={read('exit_when_idle', exit_when_idle, values.amount)}"
            )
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
        if worker.returncode:
            raise HstarError("the worker stopped; its messages say why")
