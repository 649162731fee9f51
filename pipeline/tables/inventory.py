"""The tables that a host and a database hold between them."""

from collections.abc import Container, Sequence
from contextlib import closing
from typing import NamedTuple

from db import manifest
from db.errors import EmptyStoreError
from db.manifest import ListedTable
from db.migrate import open_database
from pipeline.errors import InputError
from pipeline.search.control import StopFlag
from pipeline.search.domains.registry import table_named
from pipeline.search.tables import TableSpec
from pipeline.settings import Settings
from pipeline.tables.file import DamagedFileError
from pipeline.tables.folder import TableFolder


class Holding(NamedTuple):
    table: str
    entries: int
    bytes_here: int | None
    build: str | None
    """The state of its job, if the database lists it."""
    sha256: str | None


def inventory(settings: Settings) -> list[Holding]:
    folder, listed = TableFolder(settings.tables), _listed(settings)
    here = set(filter(None, folder.contents().values()))
    return [
        Holding(
            spec.name,
            spec.needs().entries,
            folder.file_of(spec).stat().st_size if spec in here else None,
            listed[spec].state if spec in listed else None,
            listed[spec].sha256 if spec in listed else None,
        )
        for spec in sorted({*here, *listed}, key=lambda spec: spec.name)
    ]


def damage(settings: Settings, names: Sequence[str]) -> dict[str, str | None]:
    """For each table, what is wrong with its file, or None."""
    folder, listed = TableFolder(settings.tables), _listed(settings)
    found: dict[str, str | None] = {}
    contents = folder.contents()
    for name in _among(contents, names) or contents:
        try:
            if not (spec := contents[name]):
                raise DamagedFileError("does not say which table it is")
            folder.check(spec, listed[spec].sha256 if spec in listed else None, StopFlag())
            found[name] = None
        except DamagedFileError as error:
            found[name] = str(error)
    return found


def remove_tables(settings: Settings, names: Sequence[str]) -> None:
    folder = TableFolder(settings.tables)
    ids = {table.name: table.id for table in _listed(settings).values()}
    for name in _among({*folder.names(), *ids}, names):
        if name in ids:
            with closing(open_database(settings.db)) as database, database.write() as connection:
                manifest.remove_table(connection, ids[name])
        folder.remove(name)


def _listed(settings: Settings) -> dict[TableSpec, ListedTable]:
    """The tables that the store lists, if there is a store."""
    try:
        with closing(open_database(settings.db)) as database, database.read() as connection:
            tables = manifest.all_tables(connection)
    except EmptyStoreError:
        return {}
    return {spec: table for table in tables if (spec := table_named(table.name, table.header))}


def _among(known: Container[str], names: Sequence[str]) -> Sequence[str]:
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"there is no table {unknown[0]!r}; see `hstar pdb list`")
    return names
