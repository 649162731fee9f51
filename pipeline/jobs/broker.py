"""Publish job ids to Redis, by task name.

Redis holds nothing that matters. It carries a bounded window of ready jobs, and when a queue runs
empty, any job that is still waiting is published again.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import kombu.exceptions
import redis
from celery import Celery

from db import upkeep
from db.engine import Database
from pipeline.errors import HstarError
from pipeline.jobs import reserved
from pipeline.jobs.broker_address import BrokerAddress

QUEUES = {"build": "hstar.builds", "solve": "hstar.solves", "check": "hstar.checks"}
"""By kind of job."""
TASK = "hstar.execute"

_WINDOW = 256


class BrokerUnavailableError(HstarError):
    pass


def celery_app(url: str) -> Celery:
    address = BrokerAddress.parse(url)
    app = Celery("hstar", set_as_current=False)
    app.conf.update(
        hstar_broker=address,
        # Celery lets its own environment variables override `broker_url`, but not these two.
        broker_read_url=address.for_celery(),
        broker_write_url=address.for_celery(),
        broker_use_ssl=address.tls,
        broker_transport_options={
            "socket_timeout": 5,
            "socket_connect_timeout": 5,
            "socket_keepalive": True,
            "health_check_interval": 5,
        },
        task_serializer="json",
        accept_content=["json"],
        task_ignore_result=True,
        task_publish_retry=False,
    )
    return app


class Publisher:
    def __init__(self, app: Celery) -> None:
        self._app = app
        self._connection: Any = None

    def require_reachable(self) -> None:
        with self._channel():
            pass

    def top_up(self, database: Database, kinds: Iterable[str] = QUEUES) -> None:
        with self._channel() as channel:
            for kind in kinds:
                waiting = channel.client.llen(queue := QUEUES[kind])
                if waiting > _WINDOW // 2:
                    continue
                with database.write() as connection:
                    room = _WINDOW - waiting
                    ids = upkeep.take_for_publishing(connection, kind, room, again=not waiting)
                    ids = reserved.withhold(connection, ids)
                for job_id in ids:
                    self._app.send_task(TASK, (job_id,), queue=queue, connection=self._connection)

    def close(self) -> None:
        if self._connection:
            self._connection.collect()
            self._connection = None

    @contextmanager
    def _channel(self) -> Iterator[Any]:
        try:
            if not self._connection:
                self._connection = self._app.connection_for_write(
                    transport_options={"max_retries": 0}
                )
            yield self._connection.default_channel
        except (
            kombu.exceptions.OperationalError,
            redis.RedisError,
            OSError,
            UnicodeError,
        ) as error:
            self.close()
            address: BrokerAddress = self._app.conf.hstar_broker
            reason = address.url.explain(error)
            if "CERTIFICATE_VERIFY_FAILED" in reason:
                reason += " To trust a private authority, add ?ssl_ca_certs=FILE to the URL."
            raise BrokerUnavailableError(f"broker {address.name}: {reason}") from None
