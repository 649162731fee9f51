"""The tables that a host and a database hold between them."""

from collections.abc import Sequence
from typing import NamedTuple

from db import manifest
from db.catalog import Record
from db.engine import Database
from db.errors import EmptyStoreError
from db.migrate import open_database
from pipeline.errors import InputError
from pipeline.search.domains.tiles.patterns.pattern import Pattern
from pipeline.settings import Settings
from pipeline.tables import capacity
from pipeline.tables.file import DamagedFileError
from pipeline.tables.folder import TableFolder


class Entry(NamedTuple):
    table: str
    entries: int
    bytes_here: int | None
    build: str | None
    """The state of its job, if the database lists it."""
    sha256: str | None


def inventory(settings: Settings) -> list[Entry]:
    folder, (_, listed) = TableFolder(settings.tables), _listed(settings)
    here = folder.patterns()
    return [
        Entry(
            pattern.name,
            capacity.needs_of(pattern).entries,
            folder.file_of(pattern).stat().st_size if pattern in here else None,
            listed[pattern].state if pattern in listed else None,
            listed[pattern].sha256 if pattern in listed else None,
        )
        for pattern in sorted({*here, *listed}, key=lambda pattern: pattern.name)
    ]


def damage(settings: Settings, names: Sequence[str]) -> dict[str, str | None]:
    """For each table, what is wrong with its file, or None."""
    folder, (_, listed) = TableFolder(settings.tables), _listed(settings)
    found: dict[str, str | None] = {}
    for pattern in _among(folder.patterns(), names) or folder.patterns():
        try:
            folder.load(pattern, listed[pattern].sha256 if pattern in listed else None)
            found[pattern.name] = None
        except DamagedFileError as error:
            found[pattern.name] = str(error)
    return found


def remove_tables(settings: Settings, names: Sequence[str]) -> None:
    folder, (database, listed) = TableFolder(settings.tables), _listed(settings)
    for pattern in _among([*folder.patterns(), *listed], names):
        if database and pattern in listed:
            with database.write() as connection:
                manifest.remove_table(connection, listed[pattern].id)
        folder.remove(pattern)


def _listed(settings: Settings) -> tuple[Database | None, dict[Pattern, Record]]:
    try:
        database = open_database(settings.db)
    except EmptyStoreError:
        return None, {}
    with database.read() as connection:
        tables = manifest.all_tables(connection)
    return database, {p: table for table in tables if (p := Pattern.named(table.name))}


def _among(known: Sequence[Pattern], names: Sequence[str]) -> list[Pattern]:
    by_name = {pattern.name: pattern for pattern in known}
    if unknown := [name for name in names if name not in by_name]:
        raise InputError(f"there is no table {unknown[0]!r}; see `hstar pdb list`")
    return [by_name[name] for name in names]
