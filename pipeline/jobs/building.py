"""A build job: make one table, and publish it in the store."""

from collections.abc import Callable
from functools import partial

from sqlalchemy import Connection

from db import ledger, manifest
from pipeline.jobs.context import Work
from pipeline.search.control import StopFlag
from pipeline.search.domains.registry import table_named
from pipeline.tables.file import read_in_parts


class Building(Work):
    _file: tuple[int, str] | None = None
    """The size and SHA-256 of the table, once it is made."""

    def run(self, stop: StopFlag) -> None:
        database, table_id = self._context.database, self._job.table_id
        with database.read() as connection:
            listed = manifest.table_by_id(connection, table_id)
        if not (spec := table_named(listed.name, listed.header)):
            raise ValueError(f"{listed.name} is not a table")
        sha256 = self._context.folder.obtain_file(
            spec, stop, partial(setattr, self, "progress"), self._context.published(spec, stop)
        )
        path = self._context.folder.file_of(spec)
        # SQLite serves one host, where a second copy would only fill the disk.
        if database.is_server:
            for part, data in enumerate(read_in_parts(path, manifest.PART_BYTES)):
                stop.raise_if_set()
                with database.write() as connection:
                    manifest.store_part(connection, table_id, part, data)
        self._file = path.stat().st_size, sha256

    def save(self, *, still_running: bool) -> Callable[[Connection], None]:
        def transaction(connection: Connection) -> None:
            if self._file:
                ledger.finish(connection, self._job)
                manifest.record_file(connection, self._job.table_id, *self._file)
            else:
                ledger.release(connection, self._job)

        return transaction
