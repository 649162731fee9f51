"""Connections to SQLite or PostgreSQL, with the settings that each needs to be safe."""

import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, exc, make_url

from db.errors import LockedError, StoreError, UnavailableError, first_line, redact

APPLICATION_NAME = "hstar"

_LOCK_WAIT_SECONDS = 60
# Without these a cut cable would hold a call for a quarter of an hour.
_POSTGRESQL_OPTIONS = {
    "application_name": APPLICATION_NAME,
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 15_000,
}


class Database:
    """Belongs to one process. Call `close` before a fork."""

    def __init__(self, address: str) -> None:
        self.url = _parse(address)
        self.is_server = self.url.get_backend_name() == "postgresql"
        if self.is_server:
            self.name = redact(self.url.set(drivername="postgresql").render_as_string())
            options = {k: v for k, v in _POSTGRESQL_OPTIONS.items() if k not in self.url.query}
        else:
            self.name = str(self.url.database)
            # SQLite's own wait is deaf to signals, so it is kept short and repeated.
            options = {"timeout": 0.2}
        self._engine = create_engine(
            self.url, connect_args=options, hide_parameters=True, pool_pre_ping=self.is_server
        )
        if not self.is_server:
            event.listen(self._engine, "connect", _configure_sqlite)

    @property
    def is_missing_file(self) -> bool:
        return not self.is_server and not Path(self.name).exists()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._translating_errors(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self, patience: float = _LOCK_WAIT_SECONDS) -> Iterator[Connection]:
        """One transaction, committed if the block ends without an error."""
        with self._translating_errors(), self._engine.begin() as connection:
            if not self.is_server:
                # A plain BEGIN fails at once when it later needs a lock that is taken.
                _execute_when_unlocked(connection.connection.cursor(), "BEGIN IMMEDIATE", patience)
            yield connection

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        driver = self._engine.dialect.loaded_dbapi
        try:
            yield
        except (exc.DBAPIError, driver.Error) as error:
            cause = getattr(error, "orig", error)
            message = f"database {self.name}: {first_line(cause)}"
            if _is_locked(cause):
                raise LockedError(message) from None
            if isinstance(cause, driver.OperationalError | driver.InterfaceError):
                raise UnavailableError(message) from None
            raise StoreError(message) from None


def _parse(address: str) -> URL:
    """No message here repeats the address: in a malformed one, the password could be anywhere."""
    try:
        if re.search("://|:.*@|password=", address):
            url = make_url(address)
        else:
            url = URL.create("sqlite", database=address)
    except (exc.ArgumentError, ValueError):
        raise StoreError("the database is neither a file nor a URL like postgresql://...") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        if any("@" in part for part in (url.host or "", url.database or "", *url.query)):
            raise StoreError("the database URL has a second @; in a password, write it as %40")
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite":
        raise StoreError(f"the database must be SQLite or PostgreSQL, not {url.drivername}")
    if url.host or url.database in (None, "", ":memory:"):
        raise StoreError("a SQLite database must be a file, as in sqlite:///hstar.db")
    return URL.create("sqlite", database=str(Path(str(url.database)).expanduser().absolute()))


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # `Database.write` begins transactions itself
    for pragma in ("journal_mode = WAL", "foreign_keys = ON", "cache_size = -16000"):
        _execute_when_unlocked(connection, f"PRAGMA {pragma}", _LOCK_WAIT_SECONDS)


def _is_locked(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def _execute_when_unlocked(cursor: Any, statement: str, patience: float) -> None:
    deadline = time.monotonic() + patience
    while True:
        try:
            cursor.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if not _is_locked(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.005)
