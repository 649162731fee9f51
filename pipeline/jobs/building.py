"""A build job: make one table, and list its checksum and its histogram in the store."""

from collections.abc import Callable
from functools import partial

from sqlalchemy import Connection

from db import histograms, ledger, manifest
from pipeline.jobs.context import Work
from pipeline.search.control import StopFlag
from pipeline.search.domains.registry import table_named
from pipeline.tables.histograms import in_passing


class Building(Work):
    _file: tuple[int, str] | None = None
    """The size and SHA-256 of the table, once it is made."""
    _histogram: tuple[str, list[int]] | None = None

    def run(self, stop: StopFlag) -> None:
        context, report = self._context, partial(setattr, self, "progress")
        with context.database.read() as connection:
            listed = manifest.table_by_id(connection, self._job.table_id)
        if not (spec := table_named(listed.name, listed.header)):
            raise ValueError(f"{listed.name} is not a table")
        with context.published(spec, stop) as published:
            sha256 = context.folder.obtain_file(spec, stop, report, published)
        if counts := in_passing(context.folder, spec, stop, is_new=self.progress is not None):
            self._histogram = spec.name, counts
        self._file = context.folder.file_of(spec).stat().st_size, sha256

    def save(self, *, still_running: bool) -> Callable[[Connection], None]:
        def transaction(connection: Connection) -> None:
            if self._file:
                ledger.finish(connection, self._job)
                manifest.record_file(connection, self._job.table_id, *self._file)
                if self._histogram:
                    histograms.record(connection, *self._histogram)
            else:
                ledger.release(connection, self._job)

        return transaction
