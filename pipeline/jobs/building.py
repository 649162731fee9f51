"""A build job: make one table, and list its checksum in the store."""

from collections.abc import Callable
from functools import partial

from sqlalchemy import Connection

from db import ledger, manifest
from pipeline.jobs.context import Work
from pipeline.search.control import StopFlag
from pipeline.search.domains.registry import table_named


class Building(Work):
    _file: tuple[int, str] | None = None
    """The size and SHA-256 of the table, once it is made."""

    def run(self, stop: StopFlag) -> None:
        context, report = self._context, partial(setattr, self, "progress")
        with context.database.read() as connection:
            listed = manifest.table_by_id(connection, self._job.table_id)
        if not (spec := table_named(listed.name, listed.header)):
            raise ValueError(f"{listed.name} is not a table")
        with context.published(spec, stop) as published:
            sha256 = context.folder.obtain_file(spec, stop, report, published)
        self._file = context.folder.file_of(spec).stat().st_size, sha256

    def save(self, *, still_running: bool) -> Callable[[Connection], None]:
        def transaction(connection: Connection) -> None:
            if self._file:
                ledger.finish(connection, self._job)
                manifest.record_file(connection, self._job.table_id, *self._file)
            else:
                ledger.release(connection, self._job)

        return transaction
