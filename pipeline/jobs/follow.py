"""See submitted work through: run it on the local pool, or hand it to Celery and watch."""

import time
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing, suppress
from typing import NamedTuple

from db import progress
from db.catalog import Record
from db.errors import UnavailableError
from db.progress import Backlog
from pipeline import host
from pipeline.errors import HstarError
from pipeline.jobs.local import LocalPool
from pipeline.jobs.submit import Submission
from pipeline.settings import Settings

_POLL_SECONDS = 0.2


class Snapshot(NamedTuple):
    backlog: Backlog
    troubles: Sequence[Record]
    warnings: list[str]


def publish(settings: Settings, submission: Submission) -> None:
    """Workers would find the jobs by themselves within a second. This spares them the wait."""
    from pipeline.jobs.broker import BrokerUnavailableError, Publisher, celery_app

    assert settings.broker
    with (
        suppress(BrokerUnavailableError),
        closing(Publisher(celery_app(settings.broker))) as publisher,
    ):
        publisher.top_up(submission.database)


def look(settings: Settings, submission: Submission) -> Snapshot:
    with submission.database.read() as connection:
        backlog = progress.backlog(connection, submission.scope)
        troubles = progress.troubles(connection, submission.scope)
        warnings = [job.refusal for job in troubles if job.refusal]
        if settings.broker and backlog.is_active and not progress.live_workers(connection):
            warnings.append("work is queued, but no worker is alive; start one with `hstar worker`")
    return Snapshot(backlog, troubles, warnings)


def follow(
    settings: Settings, submission: Submission, workers: int
) -> Generator[Snapshot, None, None]:
    """Snapshots, until nothing more can be done. Close the iterator to stop a local pool."""
    snapshot = look(settings, submission)
    pool, sound_at = None, time.monotonic()
    with ExitStack() as stack:
        if settings.broker:
            publish(settings, submission)
        elif snapshot.backlog.is_active:
            affordable = max(1, host.free_memory() // submission.memory_per_process)
            processes = min(workers, affordable) if snapshot.backlog.instances else 1
            pool = LocalPool(settings, submission.database, submission.scope, processes, workers)
            stack.callback(pool.close)
        yield snapshot
        while snapshot.backlog.is_active:
            try:
                if pool:
                    pool.tend()
                time.sleep(_POLL_SECONDS)
                snapshot = look(settings, submission)
                if pool:
                    _raise_own_troubles(snapshot, pool)
                sound_at = time.monotonic()
            except UnavailableError as error:
                # A server may come back by itself. A file that cannot be written needs a person.
                if (
                    not submission.database.is_server
                    and time.monotonic() - sound_at > settings.lease
                ):
                    raise
                snapshot = snapshot._replace(warnings=[f"{error}; waiting"])
                time.sleep(_POLL_SECONDS)
            yield snapshot


def _raise_own_troubles(snapshot: Snapshot, pool: LocalPool) -> None:
    for job in snapshot.troubles:
        if job.refusal and job.worker == pool.name:
            # No other host will take a refused job. A running one cannot store its results.
            raise (UnavailableError if job.state == "running" else HstarError)(job.refusal)
