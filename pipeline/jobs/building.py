"""A build job: make one table, and publish it in the store."""

from collections.abc import Callable

from sqlalchemy import Connection

from db import ledger, manifest
from db.ledger import Job
from pipeline.jobs.context import Context
from pipeline.search.control import StopFlag
from pipeline.search.domains.registry import table_named
from pipeline.tables.file import read_in_parts


class Building:
    def __init__(self, context: Context, job: Job) -> None:
        self._context, self._job = context, job
        self._file: tuple[int, str] | None = None
        self.progress: float | None = None

    def run(self, stop: StopFlag) -> None:
        database, table_id = self._context.database, self._job.table_id
        with database.read() as connection:
            listed = manifest.table_by_id(connection, table_id)
        if not (spec := table_named(listed.name, listed.header)):
            raise ValueError(f"{listed.name} is not a table")
        sha256 = self._context.table(
            spec, stop, lambda share: setattr(self, "progress", share)
        ).sha256
        path = self._context.folder.file_of(spec)
        # SQLite serves one host, where a second copy would only fill the disk.
        if database.is_server:
            for part, data in enumerate(read_in_parts(path, manifest.PART_BYTES)):
                stop.raise_if_set()
                with database.write() as connection:
                    manifest.store_part(connection, table_id, part, data)
        self._file = path.stat().st_size, sha256

    def wants_interim_save(self, *, has_failed: bool) -> bool:
        return False  # its checkpoints are files

    def save(self, *, still_running: bool) -> Callable[[Connection], None]:
        def transaction(connection: Connection) -> None:
            if self._file:
                ledger.finish(connection, self._job)
                manifest.record_file(connection, self._job.table_id, *self._file)
            else:
                ledger.release(connection, self._job)

        return transaction
