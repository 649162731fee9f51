"""Open a database at this version's schema, creating or upgrading it as needed."""

from pathlib import Path

from sqlalchemy import Connection, func, inspect, select, text

from db.engine import Database
from db.errors import EmptyStoreError, StoreError
from db.schema import REVISION, metadata

_MIGRATION_LOCK = int.from_bytes(b"hstar")


def open_database(address: str, *, create: bool = False) -> Database:
    database = Database(address)
    revision = None
    if not database.is_missing_file:
        with database.read() as connection:
            revision = _revision(connection)
    elif create and not (folder := Path(database.name).parent).is_dir():
        raise StoreError(f"database {database.name}: there is no folder {folder}")
    if revision is None and not create:
        raise EmptyStoreError(f"{database.name} holds no datasets yet; make one with `hstar label`")
    if revision != REVISION:
        _upgrade(database)
    return database


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def _upgrade(database: Database) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config()
    config.set_main_option("script_location", "db:migrations")
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    with database.write() as connection:
        if database.is_server:
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        revision = _revision(connection)
        if revision is None:
            if taken := sorted(set(inspect(connection).get_table_names()) & set(metadata.tables)):
                raise StoreError(f"{database.name} has another program's table {taken[0]!r}")
        elif revision not in known:
            raise StoreError(
                f"{database.name} has schema {revision}, but this hstar knows only up to "
                f"{REVISION}; upgrade hstar"
            )
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
