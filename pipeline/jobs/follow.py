"""See submitted work through: run it on the local pool, or hand it to Celery and watch.

Either way, the jobs of a live function are done in this process.
"""

import time
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing, suppress
from typing import NamedTuple

from db import progress
from db.errors import LockedError, UnavailableError
from db.progress import Backlog, Trouble
from pipeline import host
from pipeline.errors import HstarError
from pipeline.jobs import reserved
from pipeline.jobs.idleness import Refusals
from pipeline.jobs.live_worker import LiveWorker
from pipeline.jobs.local import LocalPool
from pipeline.jobs.submit import Submission

_POLL_SECONDS, _SHORTEST_POLL_SECONDS = 0.5, 0.025
_LOOKS_BEFORE_THE_END = 5


class Snapshot(NamedTuple):
    backlog: Backlog
    troubles: Sequence[Trouble]
    warnings: list[str]


class Pace:
    """How long to wait for the next look. Each costs the database, so they crowd near the end."""

    def __init__(self, instances: int, now: float) -> None:
        self._total = self._left = instances
        self._started = self._changed_at = now

    def pause(self, left: int, now: float) -> float:
        if left != self._left:
            self._left, self._changed_at = left, now
        done = self._total - left
        to_go = (now - self._started) * left / done if done > 0 else 0
        # Work that has stood still for a while will probably do so for as long again.
        seconds = max(to_go, now - self._changed_at) / _LOOKS_BEFORE_THE_END
        return min(max(seconds, _SHORTEST_POLL_SECONDS), _POLL_SECONDS)


def publish(submission: Submission) -> None:
    """Workers would find the jobs by themselves within a second. This spares them the wait."""
    from pipeline.jobs.broker import BrokerUnavailableError, Publisher, celery_app

    broker = submission.settings.broker
    assert broker
    with (
        suppress(BrokerUnavailableError),
        closing(Publisher(celery_app(broker))) as publisher,
    ):
        publisher.top_up(submission.database)


def look(submission: Submission) -> Snapshot:
    with submission.database.read() as connection:
        backlog = progress.backlog(connection, submission.scope)
        troubles = progress.troubles(connection, submission.scope)
        # Asked last, so that work which was removed meanwhile cannot pass for finished.
        if not (backlog.is_active or progress.still_exists(connection, submission.scope)):
            raise HstarError("the work was removed or replaced while it ran")
        warnings = [job.refusal for job in troubles if job.refusal]
        shared = reserved.open_to_all(submission.scope)
        if submission.settings.broker and progress.unserved(connection, shared):
            warnings.append(
                "work is queued, but no worker is alive to take it; start one with `hstar worker`"
            )
    for code in submission.code if warnings else ():
        code.inputs()  # raises if they have changed, and then no worker will ever take the jobs
    return Snapshot(backlog, troubles, warnings)


def follow(submission: Submission, workers: int) -> Generator[Snapshot, None, None]:
    """Snapshots, until nothing more can be done. Close the iterator to stop a local pool."""
    settings, snapshot = submission.settings, look(submission)
    pool, live, sound_at = None, None, time.monotonic()
    with ExitStack() as stack:
        if tokens := [str(code.inputs().token) for code in submission.code if code.live_functions]:
            live = stack.enter_context(closing(LiveWorker(submission, tokens, workers)))
        with submission.database.read() as connection:
            backlog = progress.backlog(connection, reserved.open_to_all(submission.scope))
        if settings.broker:
            publish(submission)
        elif backlog.is_active:
            free = host.free_shared_memory() - submission.shared_memory
            affordable = max(1, free // submission.memory_per_process)
            processes = min(workers, affordable) if backlog.instances else 1
            pool = LocalPool(settings, submission.database, submission.scope, processes, workers)
            stack.callback(pool.close)
            refusals = Refusals(pool.name)  # no other host will take a refused job
        yield snapshot
        pace = Pace(snapshot.backlog.instances, time.monotonic())
        while snapshot.backlog.is_active:
            try:
                if live:
                    live.tend()
                if pool:
                    pool.tend()
                pause = pace.pause(snapshot.backlog.instances, time.monotonic())
                time.sleep(min(pause, settings.lease / 10))  # the pool's own lease is renewed here
                snapshot = look(submission)
                if pool:
                    _raise_if_unsaved(snapshot, pool)
                    refusals.raise_if_stuck(snapshot.backlog, snapshot.troubles)
                sound_at = time.monotonic()
            except UnavailableError as error:
                # A server may come back and a lock may be freed, but a full disk needs a person.
                if submission.database.is_server or isinstance(error, LockedError):
                    sound_at = time.monotonic()
                elif time.monotonic() - sound_at > settings.lease:
                    raise
                snapshot = snapshot._replace(warnings=[f"{error}; waiting"])
                time.sleep(_POLL_SECONDS)
            yield snapshot


def _raise_if_unsaved(snapshot: Snapshot, pool: LocalPool) -> None:
    for job in snapshot.troubles:
        if job.refusal and job.worker == pool.name and job.state == "running":
            raise UnavailableError(job.refusal)
