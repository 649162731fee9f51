"""The Celery app. The ledger recovers from every fault, so Celery is told to recover from none."""

from contextlib import suppress
from functools import cache

from celery import Celery

from db.errors import UnavailableError
from pipeline.jobs.broker import TASK, BrokerUnavailableError, Publisher, celery_app
from pipeline.jobs.context import Context
from pipeline.jobs.execute import execute
from pipeline.settings import Settings


def worker_app(settings: Settings, name: str, concurrency: int) -> Celery:
    assert settings.broker
    app = celery_app(settings.broker)
    app.conf.update(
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

    @cache
    def connections() -> tuple[Context, Publisher]:
        """Made in each pool process, after the fork."""
        return Context.of(settings, name, concurrency), Publisher(app)

    @app.task(name=TASK, shared=False)
    def execute_job(job_id: int) -> None:
        context, publisher = connections()
        if execute(context, int(job_id)):
            # The reaper would do this too, but up to a second later.
            with suppress(UnavailableError, BrokerUnavailableError):
                publisher.top_up(context.database)

    return app
