"""Do the jobs of live functions in the process that holds them, on a thread of their own."""

import threading
import time
from concurrent.futures import wait
from contextlib import suppress

from db import progress, upkeep
from db.errors import UnavailableError
from pipeline.errors import ChangedInputsError, HstarError, InputError
from pipeline.interrupts import in_background
from pipeline.jobs import reserved
from pipeline.jobs.context import Context, worker_name
from pipeline.jobs.execute import Attempt
from pipeline.jobs.reaper import Reaper
from pipeline.jobs.submit import Submission

_IDLE_SECONDS = 0.05
_GRACE_SECONDS = 1.0


class LiveWorker:
    """Call `tend` often: it raises the first error of a job."""

    def __init__(self, submission: Submission, tokens: list[str], threads: int) -> None:
        settings, name = submission.settings, worker_name()
        self._database, self._own = submission.database, reserved.held_by(tokens)
        self._taken_over = reserved.held_by_others(submission.scope, tokens)
        self._reaper = Reaper(
            *(self._database, name, 1, settings.lease),
            is_local=True,
            kinds=("solve", "check"),
            children=tuple,
        )
        self._next_round = 0.0
        self._ending, context = threading.Event(), Context.of(settings, name, threads)
        self._working = in_background(lambda: self._work(context))

    def tend(self) -> None:
        if self._working.done():
            self._working.result()
        with self._database.read() as connection:
            is_over = not progress.backlog(connection, self._own).jobs
            if progress.backlog(connection, self._taken_over).jobs:
                raise HstarError("the work was replaced while it ran")
        if is_over:
            self._reaper.check_out()  # or it would seem to serve the jobs that are left
        elif time.monotonic() >= self._next_round:
            self._reaper.make_round()
            self._next_round = time.monotonic() + self._reaper.interval

    def close(self) -> None:
        """What is left can never be done, since the function may change from now on."""
        self._ending.set()
        wait([self._working], _GRACE_SECONDS)
        with suppress(UnavailableError), self._database.write() as connection:
            upkeep.cancel(connection, self._own)
        self._reaper.check_out()

    def _work(self, context: Context) -> None:
        try:
            while not self._ending.is_set():
                if not _OnlyAttempt.make(context, self._own, self._ending):
                    self._ending.wait(_IDLE_SECONDS)
        finally:
            context.database.close()


class _OnlyAttempt(Attempt):
    """No other worker could try again, and the caller is waiting to hear what went wrong."""

    def _give_back(self, error: Exception) -> None:
        if isinstance(error, ChangedInputsError):
            raise InputError(f"{error.what} changed while the function was in use") from None
        if not isinstance(error, UnavailableError):
            raise error
        super()._give_back(error)
