"""When there is nothing left that a worker could do, now or soon."""

import logging
import time
from collections.abc import Sequence

from sqlalchemy import Row, exists, func, select, true

from db import progress
from db.engine import Database
from db.ledger import ALL_JOBS
from db.progress import Backlog, Trouble
from db.records import LABELS
from db.schema.data import datasets
from db.schema.work import experiments, jobs
from pipeline.errors import HstarError
from pipeline.jobs import reserved

log = logging.getLogger("hstar")

_LEASES_FOR_A_PRODUCER = 10
"""How long a dataset may stand still before its producer, which has no lease, counts as gone."""

_BEING_STORED = (
    select(datasets.c.name, datasets.c.stored)
    .join(experiments, experiments.c.dataset_id == datasets.c.id)
    .where(experiments.c.name == LABELS, experiments.c.planned < datasets.c.size)
)


class Refusals:
    """Notices when one worker has refused a job twice, and nothing but refused jobs is left."""

    def __init__(self, worker: str) -> None:
        self._worker = worker
        self._first_epochs: dict[int, int] = {}

    def raise_if_stuck(self, backlog: Backlog, troubles: Sequence[Trouble]) -> None:
        own = (job for job in troubles if job.refusal and job.worker == self._worker)
        again = [job for job in own if self._first_epochs.setdefault(job.id, job.epoch) < job.epoch]
        if again and backlog.is_all_refused:
            raise HstarError(again[0].refusal)


class Idleness:
    """Notices when there has been no work for some `seconds`.

    Another worker's job counts as work, since it may come back, or be divided into pieces.
    """

    def __init__(
        self, database: Database, worker: str, seconds: float, lease: float, *, solves: bool = True
    ) -> None:
        """A worker that `solves` waits for every kind of job, and any other only for builds."""
        self._concerning = true() if solves else jobs.c.kind == "build"
        self._solves = solves
        self._database, self._seconds, self._lease = database, seconds, lease
        self._refusals = Refusals(worker)
        self._busy_at = self._stored_at = time.monotonic()
        self._stored: set[Row[str, int]] = set()
        self._newest_job: int | None = None

    def has_lasted(self) -> bool:
        """Ask every second or so. Raises if all that is left is what this worker refuses."""
        with self._database.read() as connection:
            # Asked first, since a dataset stops being stored in the moment that it gets its jobs.
            stored = set(connection.execute(_BEING_STORED))
            if connection.scalar(
                select(exists().where(jobs.c.state == "running", self._concerning))
            ):
                is_busy: bool = True  # which spares hundreds of workers the counting
            else:
                everything = reserved.open_to_all(ALL_JOBS)
                backlog = progress.backlog(connection, everything)
                if is_busy := backlog.is_active if self._solves else bool(backlog.builds):
                    troubles = progress.troubles(connection, everything)
                    self._refusals.raise_if_stuck(backlog, troubles)
            newest_job = connection.scalar(select(func.max(jobs.c.id)).where(self._concerning))
        now = time.monotonic()
        is_busy = is_busy or newest_job != self._newest_job  # it came and went between two looks
        self._newest_job = newest_job
        if stored != self._stored:
            self._stored, self._stored_at = stored, now
        if is_busy or (stored and now - self._stored_at < _LEASES_FOR_A_PRODUCER * self._lease):
            self._busy_at = now
            return False
        if now - self._busy_at < self._seconds:
            return False
        for name, _ in stored:
            log.warning("dataset %s is not all stored, and has stopped growing", name)
        return True
