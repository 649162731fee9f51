"""Execute one job. The local pool and Celery both come through here."""

import logging
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress

from sqlalchemy import Connection

from db import ledger
from db.errors import UnavailableError
from db.ledger import Job, LeaseLostError, Scope
from pipeline import __version__
from pipeline.checks.job import Checking
from pipeline.errors import (
    ChangedInputsError,
    HstarError,
    StaleProcessError,
    StoppedError,
    UnfitHostError,
)
from pipeline.interrupts import deferred_termination, in_background
from pipeline.jobs import reserved
from pipeline.jobs.building import Building
from pipeline.jobs.context import Context, Work
from pipeline.jobs.piece import Piece
from pipeline.jobs.solving import Solving
from pipeline.search.control import StopFlag

log = logging.getLogger("hstar")

WORK: dict[str, type[Work]] = {"build": Building, "solve": Solving, "check": Checking}

_POLL_SECONDS = 0.05
_PROGRESS_SECONDS = 0.5
_WIND_UP_SECONDS = 0.3


def execute(context: Context, scope: Scope) -> Job | None:
    """Claim one of the scope's jobs and see it through. Returns it, or None if none was ready."""
    with deferred_termination() as terminating:
        return Attempt.make(context, reserved.open_to_all(scope), terminating)


class Attempt:
    def __init__(self, context: Context, job: Job, terminating: threading.Event) -> None:
        self._context, self._job, self._terminating = context, job, terminating

    @classmethod
    def make(cls, context: Context, scope: Scope, terminating: threading.Event) -> Job | None:
        try:
            with context.database.write() as connection:
                job = ledger.claim(connection, scope, context.claimant, context.lease)
        except UnavailableError:
            return None
        if job:
            try:
                cls(context, job, terminating).run()
            except LeaseLostError:
                log.info("job %d is no longer ours", job.id)
        return job

    def run(self) -> None:
        job = self._job
        try:
            if job.protocol not in ledger.PROTOCOLS:
                raise UnfitHostError(
                    f"the job was planned for protocol {job.protocol}, but hstar {__version__} on "
                    f"{self._context.claimant.host} speaks {ledger.PROTOCOL}; install one version "
                    "everywhere"
                )
            work = Piece if job.parent_id else WORK[job.kind]
            self._supervise(work(self._context, job))
        except LeaseLostError:
            raise
        except StaleProcessError:
            self._commit(lambda connection: ledger.release(connection, job))
            raise
        except Exception as error:
            self._give_back(error)

    def _give_back(self, error: Exception) -> None:
        """Refuse the job if another host or a later time may do better, and otherwise fail it."""
        job = self._job
        if isinstance(error, ChangedInputsError):
            self._context.forget()
        if isinstance(error, UnfitHostError | UnavailableError):
            log.warning("job %d refused: %s", job.id, reason := str(error))
            self._commit(lambda connection: ledger.refuse(connection, job, reason))
        else:
            log.error("job %d failed: %s", job.id, described := _describe(error))
            self._commit(lambda connection: ledger.fail(connection, job, described))

    def _supervise(self, work: Work) -> None:
        stop = StopFlag()
        running = in_background(lambda: work.run(stop))
        try:
            self._keep_alive(work, running)
        finally:
            stop.set()
            # The next job must not share a solver with this one's thread.
            while wait([running], _WIND_UP_SECONDS).not_done and not self._terminating.is_set():
                pass
        if running.done() and not isinstance(error := running.exception(), StoppedError | None):
            is_refusal = isinstance(error, UnfitHostError | UnavailableError)
            if not is_refusal and work.wants_interim_save(has_failed=True):
                self._commit(work.save(still_running=True))
            raise error
        self._commit(work.save(still_running=False))

    def _keep_alive(self, work: Work, running: Future[None]) -> None:
        lease = self._context.lease
        renewed_at, reported = time.monotonic(), None
        while wait([running], _POLL_SECONDS).not_done and not self._terminating.is_set():
            if work.wants_interim_save(has_failed=False):
                self._commit(work.save(still_running=True))
            silence = time.monotonic() - renewed_at
            is_eager = work.may_be_overtaken or work.progress != reported
            if silence > lease / 5 or (is_eager and silence > _PROGRESS_SECONDS):
                renewed_at, reported = time.monotonic(), work.progress
                # The search goes on through an outage: the reaper forgives one.
                with suppress(UnavailableError), self._context.database.write() as connection:
                    ledger.renew(connection, self._job, lease, reported)

    def _commit(self, transaction: Callable[[Connection], None]) -> None:
        """Keep trying while the database is away. The fence makes a repeat harmless."""
        while True:
            try:
                with self._context.database.write() as connection:
                    transaction(connection)
                return
            except UnavailableError as error:
                log.warning("job %d waits to be saved: %s", self._job.id, error)
                with suppress(UnavailableError), self._context.database.write() as connection:
                    # On a full disk this small write may succeed where the results do not.
                    ledger.hold(connection, self._job, self._context.lease, str(error))
                if self._terminating.wait(min(1, self._context.lease / 5)):
                    raise LeaseLostError from None


def _describe(error: Exception) -> str:
    """The cause on the first line, then the traceback if the cause is unforeseen."""
    if isinstance(error, HstarError):
        return str(error)
    cause = f"{type(error).__name__}: {error}".partition("\n")[0]
    return f"{cause}\n{''.join(traceback.format_exception(error))}"
