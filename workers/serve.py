"""Run a Celery worker with the reaper on its consumer's timer, until it is stopped or idle."""

import math
import time
import warnings
from collections.abc import Sequence
from typing import Any

import psutil
from celery import bootsteps
from celery.apps.worker import Worker
from celery.exceptions import SecurityWarning

from db import capacities
from db.errors import UnavailableError
from db.migrate import open_database
from pipeline.errors import HstarError
from pipeline.jobs.broker import QUEUES, BrokerUnavailableError, Publisher
from pipeline.jobs.context import worker_name
from pipeline.jobs.execute import log
from pipeline.jobs.idleness import Idleness
from pipeline.jobs.local import dismiss
from pipeline.jobs.reaper import Reaper
from pipeline.settings import Settings
from pipeline.tables import fleet
from pipeline.tables.folder import TableFolder
from pipeline.tables.sending import Sender
from workers.app import worker_app

_SECONDS_BETWEEN_MEASUREMENTS = 5


class _Worker(Worker):
    def install_platform_tweaks(self, worker: Any) -> None:
        """Leave our signal handlers in place: Celery's wait for running tasks to end."""


class _Done(BaseException):
    """Passes through Celery, which would log an ordinary error and go on."""


def serve(
    settings: Settings, concurrency: int, kinds: Sequence[str], idle_seconds: float | None
) -> None:
    name = worker_name()
    app = worker_app(settings, name, concurrency)
    publisher = Publisher(app)
    publisher.require_reachable()
    database = open_database(settings.db, create=True)
    reaper = Reaper(database, name, concurrency, settings.lease, is_local=False, kinds=kinds)
    sender = Sender(database, TableFolder(settings.tables), settings.lease)
    idleness = Idleness(database, name, idle_seconds or 0, settings.lease, solves="solve" in kinds)
    measured_at = -math.inf

    def record_capacity() -> None:
        nonlocal measured_at
        capacity = fleet.measure(name, kinds, concurrency, settings.tables)
        with database.write() as connection:
            capacities.record(connection, capacity)
        measured_at = time.monotonic()

    def leave_if_idle() -> None:
        try:
            if idle_seconds is not None and idleness.has_lasted():
                record_capacity()  # with the tables that it has gained
                log.info("worker %s is done: there is no more work", name)
                raise _Done
        except HstarError as refusal:
            raise _Done(refusal) from None

    def make_round() -> None:
        try:
            reaper.make_round()
            if time.monotonic() - measured_at > _SECONDS_BETWEEN_MEASUREMENTS:
                record_capacity()
            sender.make_round()
            publisher.top_up(database)
            leave_if_idle()
        except (UnavailableError, BrokerUnavailableError) as error:
            log.warning("%s", error)
        finally:
            if not database.is_server:
                database.close()  # SQLite's locks do not survive the fork that replaces a child

    class Reaping(bootsteps.StartStopStep):
        requires = ("celery.worker.consumer.tasks:Tasks",)
        entry: Any = None

        def start(self, parent: Any) -> None:
            make_round()
            self.entry = parent.timer.call_repeatedly(reaper.interval, make_round)
            log.info("worker %s is ready, with %d processes", name, concurrency)

        def stop(self, parent: Any) -> None:
            if self.entry:
                self.entry.cancel()

    app.steps["consumer"].add(Reaping)
    # Its warning about running as root concerns pickle, which we do not accept.
    warnings.simplefilter("ignore", SecurityWarning)
    database.close()
    try:
        _Worker(
            app=app,
            hostname=f"hstar@{name}",
            pool_cls="prefork",
            concurrency=concurrency,
            queues=[QUEUES[kind] for kind in kinds],
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()
        raise HstarError("the worker stopped by itself; its log above says why")
    except _Done as done:
        for refusal in done.args:
            raise refusal from None
    finally:
        dismiss(child.pid for child in psutil.Process().children())
        reaper.check_out()
