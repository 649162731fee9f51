"""Open a store at this version's schema: create it, upgrade it, or leave it alone and say why."""

import re
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, func, inspect, select, table, text
from sqlalchemy.schema import CreateTable

from db import presence
from db.engine import Database
from db.errors import EmptyStoreError, StoreError, UnavailableError
from db.schema import REVISION, metadata, views

SCRIPTS = "db:migrations"

_MIGRATION_LOCK = int.from_bytes(b"hstar")
_TABLES_OF_EVERY_REVISION = {"alembic_version", "datasets", "instances", "pattern_databases"}
_SMALLEST_FILE_BYTES = 512
_IS_CLAIMED = """
    SELECT application_id OR user_version
        OR EXISTS (SELECT 1 FROM sqlite_master WHERE type = 'view')
    FROM pragma_application_id, pragma_user_version
"""


def open_database(address: str, *, create: bool = False) -> Database:
    database = Database(address)
    revision = find_revision(address)
    if revision is None and not create:
        raise EmptyStoreError(f"{database.name} holds no datasets yet; make one with `hstar label`")
    if database.is_missing_file and not (folder := Path(database.name).parent).is_dir():
        raise StoreError(f"database {database.name}: there is no folder {folder}")
    if revision and database.is_read_only:
        if revision != REVISION:
            with database.read() as connection:
                database.begin_connections_with(list(_views_in_todays_shape(connection)))
        return database
    database.use_write_ahead_log()
    if revision != REVISION:
        _upgrade(database, is_new=revision is None)
    return database


def find_revision(address: str) -> str | None:
    """None if the database is empty. Until this returns, it may be another program's."""
    with closing(Database.leaving_no_trace(address)) as database:
        if database.is_missing_file:
            return None
        if database.file and 0 < database.file.stat().st_size < _SMALLEST_FILE_BYTES:
            # SQLite takes a file of one byte for an empty database.
            raise StoreError(f"database {database.name}: file is not a database")
        with database.read() as connection:
            return _revision(database, connection)


def _revision(database: Database, connection: Connection) -> str | None:
    # Asked first, since a command that creates the store meanwhile adds views with its tables.
    is_claimed = database.file and connection.scalar(text(_IS_CLAIMED))
    if not (tables := set(inspect(connection).get_table_names())):
        if is_claimed:
            raise StoreError(f"{database.name} is another program's; give hstar a file of its own")
        return None
    if not tables >= _TABLES_OF_EVERY_REVISION:
        raise StoreError(
            f"{database.name} has another program's table "
            f"{min(tables - {'alembic_version'} or tables)!r}; give hstar a database of its own"
        )
    revision = str(connection.scalar(text("SELECT version_num FROM alembic_version")))
    if not re.fullmatch("[0-9]{4}", revision) or revision > REVISION:
        raise StoreError(
            f"{database.name} has schema {revision}, but this hstar knows only up to {REVISION}; "
            "upgrade hstar"
        )
    return revision


def _upgrade(database: Database, *, is_new: bool) -> None:
    """In one transaction, which commits only if every table has kept its rows."""
    from alembic import command
    from alembic.config import Config

    stopped = set() if is_new else _killed_workers(database)
    with database.write(foreign_keys=False) as connection:
        if database.is_server:
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        revision = _revision(database, connection)
        if revision == REVISION:
            return  # another command came first
        if revision:
            presence.hold_still(connection)
            _require_no_workers(database, presence.heartbeats(connection) - stopped)
        before = _row_counts(connection)
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", SCRIPTS)
        command.upgrade(config, "head")
        after = _row_counts(connection)
        if shrunk := [name for name, count in before.items() if after.get(name, 0) < count]:
            raise UnavailableError(
                f"upgrading {database.name} would have lost rows of {shrunk[0]}, so it is unchanged"
            )


def _killed_workers(database: Database) -> set[presence.Heartbeat]:
    """The last heartbeats of this host's processes that are gone, whose leases have not run out."""
    with database.read() as connection:
        gone = {beat for beat in presence.heartbeats(connection) if beat.is_gone_from_here}
    if gone:
        # A container may share this host's name and hide its processes. It would beat again.
        time.sleep(2 * presence.LONGEST_SILENCE_SECONDS)
    return gone


def _require_no_workers(database: Database, heartbeats: set[presence.Heartbeat]) -> None:
    if workers := sorted({f"{beat.worker} (hstar {beat.version})" for beat in heartbeats}):
        others = f" and {len(workers) - 5} more" if len(workers) > 5 else ""
        raise UnavailableError(
            f"{database.name} needs an upgrade, but an earlier hstar is working on it; stop the "
            f"workers {', '.join(workers[:5])}{others}, or go on using their version. "
            "A worker that was killed counts until its lease runs out"
        )


def _row_counts(connection: Connection) -> dict[str, int]:
    return {
        name: connection.execute(select(func.count()).select_from(table(name))).scalar_one()
        for name in inspect(connection).get_table_names()
        if name in metadata.tables
    }


def _views_in_todays_shape(connection: Connection) -> Iterator[str]:
    """Statements that show an older SQLite store in today's shape, without writing to it.

    Revisions only add tables and columns and replace views. Temporary objects hide those of the
    same name, so they can stand in for all three.
    """
    stored, dialect = inspect(connection), connection.dialect
    defaults = dialect.ddl_compiler(dialect, None).get_column_default_string  # type: ignore[arg-type]
    for name, wanted in metadata.tables.items():
        if not stored.has_table(name):
            yield str(CreateTable(wanted).compile(connection)).replace("TABLE", "TEMP TABLE", 1)
            continue
        present = {column["name"] for column in stored.get_columns(name)}
        added = [f"{defaults(c) or 'NULL'} AS {c.name}" for c in wanted.c if c.name not in present]
        if added:
            yield f"CREATE TEMP VIEW {name} AS SELECT *, {', '.join(added)} FROM main.{name}"
    for view in views.definitions(dialect.name, REVISION).values():
        yield view.replace("VIEW", "TEMP VIEW", 1)
