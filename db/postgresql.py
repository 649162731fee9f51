"""Connections to a PostgreSQL server, directly or through a pooler."""

from contextlib import suppress
from typing import Any

import psycopg
from sqlalchemy import URL, Engine, create_engine, event, exc

from db.address import name_of
from db.errors import AddressError, StoreError, UnavailableError
from db.urls import ServerUrl

# Without these a cut cable would hold a call for a quarter of an hour. A URL may set others.
_TIMEOUTS = {
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 15_000,
}
_REQUIRED = {
    # A database made under LANG=C names no encoding, and its text would arrive as bytes.
    "client_encoding": "utf8",
    # Behind PgBouncer, the next transaction may get a session that has not prepared a statement.
    "prepare_threshold": None,
}


def engine_for(url: ServerUrl, application: str) -> Engine:
    defaults = {"application_name": application, **_TIMEOUTS}
    options = {key: value for key, value in defaults.items() if key not in url.options}
    try:
        engine = create_engine(
            _for_sqlalchemy(url),
            connect_args=options | _REQUIRED,
            hide_parameters=True,
            pool_pre_ping=True,
        )
    except exc.ArgumentError:
        raise AddressError("the hosts and ports of the database URL do not pair up") from None

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: Any, _record: Any, arguments: Any, settings: Any) -> Any:
        try:
            return _Connection.connect(*arguments, **settings)
        except (psycopg.Error, UnicodeError) as error:
            kind = UnavailableError if isinstance(error, psycopg.OperationalError) else StoreError
            raise kind(f"database {name_of(url)}: {url.explain(error)}") from None

    return engine


class _Connection(psycopg.Connection[Any]):
    def wait(self, gen: Any, *arguments: Any, **options: Any) -> Any:
        """A server does not notice that its client has left, so a signal must cancel the query."""
        try:
            return super().wait(gen, *arguments, **options)
        except Exception:
            raise
        except BaseException:
            with suppress(psycopg.Error):
                self.cancel_safe(timeout=1)
                super().wait(gen, *arguments, **options)
            raise


def _for_sqlalchemy(url: ServerUrl) -> URL:
    return URL.create(
        "postgresql+psycopg",
        url.user or None,
        url.password or None,
        url.host or None,
        url.port,
        url.path or None,
        {key: values[0] if len(values) == 1 else values for key, values in url.options.items()},
    )
