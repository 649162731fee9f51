"""Connections to SQLite or PostgreSQL, with the settings that each needs to be safe."""

import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, exc

from db import occupancy, sqlite
from db.address import name_of, parse_address
from db.errors import LockedError, StoreError, UnavailableError, first_line

APPLICATION_NAME = "hstar"

# PostgreSQL is read-only as in a failover, or it has ended a session that took too long.
_STATES_THAT_PASS = ("25006", "25P03", "25P04")

# With no handler, Python prints the pool's traceback whenever it discards a broken connection.
logging.getLogger("sqlalchemy.pool").addHandler(logging.NullHandler())


class Database:
    """Belongs to one process. Call `close` before a fork."""

    def __init__(self, address: str, *, read_only: bool = False) -> None:
        place = parse_address(address)
        self.name = name_of(place)
        self.file = place if isinstance(place, Path) else None
        self.is_server = self.file is None
        self.is_read_only = read_only or bool(self.file and sqlite.is_read_only(self.file))
        self._is_shared = bool(self.file and occupancy.is_shared(self.file))
        self._opening_statements: Sequence[str] = ()
        if isinstance(place, Path):
            sqlite.require_recent_version()
            url = URL.create("sqlite", database=self.name)
            self._engine = create_engine(url, creator=self.connect_to_file, hide_parameters=True)
        else:
            from db import postgresql  # its driver is slow to import

            self._engine = postgresql.engine_for(place, APPLICATION_NAME)
        # Such a file is read without locks, though its owner may yet write to it.
        is_unguarded = (
            self.file
            and sqlite.is_read_only(self.file)
            and (self._is_shared or not sqlite.has_log(self.file))
        )
        self._modified = self._modified_now() if is_unguarded else None

    @classmethod
    def leaving_no_trace(cls, address: str) -> "Database":
        """For reading a store that must stay as it is, since it may not be ours.

        The last writable connection to close would fold a SQLite log into the file. Where there
        is no log, it is a read-only connection that would leave files behind.
        """
        place = parse_address(address)
        return cls(address, read_only=isinstance(place, Path) and sqlite.has_log(place))

    @property
    def is_missing_file(self) -> bool:
        return bool(self.file and not self.file.exists())

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._translating_errors(), self._engine.connect() as connection:
            self._require_this_host(connection)
            yield connection
            self._require_this_host(connection)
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
            self._require_this_host(connection)
            if not self.is_server:
                cursor = connection.connection.cursor()
                cursor.execute(f"PRAGMA foreign_keys = {foreign_keys}")  # only before BEGIN
                # A plain BEGIN fails at once when it later needs a lock that is taken.
                sqlite.execute_when_unlocked(cursor, "BEGIN IMMEDIATE", patience)
            yield connection
            self._require_this_host(connection)

    def connect_to_file(self, *, read_only: bool = False) -> sqlite3.Connection:
        assert self.file
        read_only = read_only or self.is_read_only
        connection = sqlite.connect(self.file, read_only=read_only, is_shared=self._is_shared)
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

    def _require_this_host(self, connection: Connection) -> None:
        """Raise if another host has the file."""
        if self.file and self._is_shared:
            if isinstance(driver := connection.connection.driver_connection, occupancy.Connection):
                driver.require_held()
            else:
                occupancy.require_vacant(self.file)

    def _modified_now(self) -> int:
        if self._is_shared:
            occupancy.forget_cached(Path(self.name))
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
            if getattr(cause, "sqlstate", None) in _STATES_THAT_PASS:
                self.close()  # only a new session can reach the server that took over
                raise UnavailableError(message) from None
            if isinstance(cause, driver.OperationalError | driver.InterfaceError):
                raise UnavailableError(message) from None
            raise StoreError(message) from None
