"""The Celery app. The ledger recovers from every fault, so Celery is told to recover from none.

A pool process may be a fresh interpreter, as on macOS. It is then handed only the app's
configuration, and imports this module. So all that it needs is in one or the other.
"""

import logging
import os
import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from typing import Any

from celery import Celery, current_app, shared_task, signals

from db.errors import UnavailableError, first_line
from db.ledger import ALL_BUILDS, KINDS, only
from pipeline.errors import StaleProcessError
from pipeline.jobs.broker import TASK, BrokerUnavailableError, Publisher, celery_app
from pipeline.jobs.context import Context
from pipeline.jobs.execute import execute, log
from pipeline.settings import Settings
from pipeline.text import visible

_IDLE_SECONDS = 300

_idle_timers: list[threading.Timer] = []


def worker_app(settings: Settings, name: str, concurrency: int) -> Celery:
    assert settings.broker
    app = celery_app(settings.broker)
    app.conf.update(
        hstar_worker=(settings, name, concurrency),
        imports=[__name__],
        # A fresh interpreter on a busy host takes longer to start than Celery would wait.
        worker_proc_alive_timeout=120,
        # A late acknowledgement would start a second copy of any long job.
        task_acks_late=False,
        # A message must not wait behind a long job while another worker is idle.
        worker_disable_prefetch=True,
        worker_prefetch_multiplier=1,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
    )
    return app


@shared_task(name=TASK)
def execute_job(job_id: int) -> None:
    context, _ = _connections()
    try:
        with _busy(context):
            job = execute(context, only(int(job_id)))
            # A worker builds one table at a time, so its other processes have dropped their
            # messages for the next builds. It would take seconds to publish those again.
            while job and job.kind == "build":
                _publish(KINDS)
                job = execute(context, ALL_BUILDS)
            if job:
                _publish([job.kind])  # no job of another kind waits for it
    except StaleProcessError:
        _publish(KINDS)
        log.info("a process makes way for one that loads a plug-in afresh")
        os._exit(0)


def _publish(kinds: Iterable[str]) -> None:
    """The jobs that have just become ready. The reaper's round would be up to a second later."""
    context, publisher = _connections()
    with suppress(UnavailableError, BrokerUnavailableError):
        publisher.top_up(context.database, kinds)


@contextmanager
def _busy(context: Context) -> Iterator[None]:
    """A process that then gets no job for a while frees its tables, which may be gigabytes."""
    while _idle_timers:
        (timer := _idle_timers.pop()).cancel()
        timer.join()
    try:
        yield
    finally:
        _idle_timers.append(timer := threading.Timer(_IDLE_SECONDS, context.forget))
        timer.daemon = True
        timer.start()


@cache
def _connections() -> tuple[Context, Publisher]:
    """Made in each pool process, since a connection cannot be shared."""
    context = replace(Context.of(*current_app.conf.hstar_worker), outlives_commands=True)
    return context, Publisher(current_app)


def _end_at_once_when_idle(**_: Any) -> None:
    """Celery's own handler lingers for a second. During a job, `execute` has the signal."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


class _Formatter(logging.Formatter):
    """One line and no address. A job's traceback is in the ledger, and Celery's say nothing."""

    def format(self, record: logging.LogRecord) -> str:
        line = visible(first_line(record.getMessage()))
        return f"{self.formatTime(record)} {record.levelname} {line}"


def _set_up_logging(**_: Any) -> None:
    """Our own messages, and the warnings of Celery and the libraries below it."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    log.setLevel(logging.INFO)


signals.worker_process_init.connect(_end_at_once_when_idle)
signals.setup_logging.connect(_set_up_logging)
