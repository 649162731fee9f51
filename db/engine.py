"""Connections to SQLite or PostgreSQL, with the settings that each needs to be safe."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, exc, make_url

from db import sqlite
from db.errors import LockedError, StoreError, UnavailableError, first_line, redact

APPLICATION_NAME = "hstar"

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

    def __init__(self, address: str, *, read_only: bool = False) -> None:
        self.url = _parse(address)
        self.is_server = self.url.get_backend_name() == "postgresql"
        self.file = None if self.is_server else Path(str(self.url.database))
        self.is_read_only = read_only or bool(self.file and sqlite.is_read_only(self.file))
        self._opening_statements: Sequence[str] = ()
        if self.is_server:
            self.name = redact(self.url.set(drivername="postgresql").render_as_string())
            options = {k: v for k, v in _POSTGRESQL_OPTIONS.items() if k not in self.url.query}
            self._engine = create_engine(
                self.url, connect_args=options, hide_parameters=True, pool_pre_ping=True
            )
        else:
            self.name = str(self.file)
            self._engine = create_engine(
                self.url, creator=self.connect_to_file, hide_parameters=True
            )
        # Such a file is read without locks, though its owner may yet write to it.
        is_unguarded = (
            self.file and sqlite.is_read_only(self.file) and not sqlite.has_log(self.file)
        )
        self._modified = self._modified_now() if is_unguarded else None

    @property
    def is_missing_file(self) -> bool:
        return bool(self.file and not self.file.exists())

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._translating_errors(), self._engine.connect() as connection:
            yield connection
        if self._modified and self._modified != self._modified_now():
            raise UnavailableError(f"database {self.name}: it changed while being read; try again")

    @contextmanager
    def write(
        self, patience: float = sqlite.LOCK_WAIT_SECONDS, *, foreign_keys: bool = True
    ) -> Iterator[Connection]:
        """One transaction, committed if the block ends without an error.

        A migration turns off `foreign_keys`. With them, SQLite deletes every row that refers to
        a table when it rebuilds that table.
        """
        if self.is_read_only:
            raise StoreError(
                f"database {self.name} is read-only; to change it, copy it to a folder of your own"
            )
        with self._translating_errors(), self._engine.begin() as connection:
            if not self.is_server:
                cursor = connection.connection.cursor()
                cursor.execute(f"PRAGMA foreign_keys = {foreign_keys}")  # only before BEGIN
                # A plain BEGIN fails at once when it later needs a lock that is taken.
                sqlite.execute_when_unlocked(cursor, "BEGIN IMMEDIATE", patience)
            yield connection

    def connect_to_file(self, *, read_only: bool = False) -> sqlite3.Connection:
        assert self.file
        connection = sqlite.connect(self.file, read_only=read_only or self.is_read_only)
        for statement in self._opening_statements:
            connection.execute(statement)
        return connection

    def begin_connections_with(self, statements: Sequence[str]) -> None:
        self._opening_statements = statements
        self.close()

    def use_write_ahead_log(self) -> None:
        """It lets readers and a writer work at once. The file keeps the setting."""
        if self.file:
            with self.read() as connection:
                cursor = connection.connection.cursor()
                sqlite.execute_when_unlocked(cursor, "PRAGMA journal_mode = WAL")

    def close(self) -> None:
        self._engine.dispose()

    def _modified_now(self) -> int:
        return Path(self.name).stat().st_mtime_ns

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        driver = self._engine.dialect.loaded_dbapi
        try:
            yield
        except (exc.DBAPIError, driver.Error) as error:
            cause = getattr(error, "orig", error)
            message = f"database {self.name}: {first_line(cause)}"
            if sqlite.is_locked(cause):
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
