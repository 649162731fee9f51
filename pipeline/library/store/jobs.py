"""Watching and steering work."""

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from pipeline.errors import HstarError
from pipeline.library.keywords import cores
from pipeline.library.public import public
from pipeline.library.store.base import Base

if TYPE_CHECKING:
    from pipeline.jobs.overview import Overview


class Jobs(Base):
    @public
    def status(self, name: str | None = None) -> "Overview":
        """The jobs, workers, time left and failures of a dataset or a table, or of everything."""
        from pipeline.jobs.overview import overview

        with self._database() as database:
            return overview(database, name)

    @public
    def resume(
        self, name: str | None = None, *, workers: int | None = None, detach: bool = False
    ) -> None:
        """Continue work that was interrupted or cancelled: a dataset's, a table's, or all."""
        self._continue(name, ["cancelled"], cores(workers), detach)

    @public
    def retry(
        self, name: str | None = None, *, workers: int | None = None, detach: bool = False
    ) -> None:
        """Give failed jobs three more attempts."""
        self._continue(name, ["failed"], cores(workers), detach)

    @public
    def cancel(self, name: str | None = None) -> int:
        """Stop the jobs of a dataset or a table, or all jobs. Returns how many. Results stay."""
        from db import upkeep
        from pipeline.jobs.overview import named, scope_of

        with self._database() as database:
            chosen = named(database, name)
            with database.write() as connection:
                scope = scope_of(connection, *chosen, everything=name is None)
                return upkeep.cancel(connection, scope)

    def _continue(
        self, name: str | None, states: Sequence[str], workers: int, detach: bool
    ) -> None:
        from db import merges, progress, upkeep
        from pipeline.jobs import reserved
        from pipeline.jobs.resuming import resubmit

        self._prepare_workers(workers, detach)
        with self._database() as database, database.read() as connection:
            abandoned = reserved.stopped(connection)
            self._display.warn(merges.warnings(connection, name))
        submission = resubmit(self._settings, name, states)
        with closing(submission.database) as database:
            with database.write() as connection:
                upkeep.cancel(connection, abandoned)
                left = progress.backlog(connection, reserved.held_by_others(submission.scope))
                scope = reserved.left_out_of(connection, submission.scope)
            if left.jobs:
                self._display.note(
                    "note: the work of a Python function is left as it is; only the program that "
                    "holds the function can do that"
                )
            submission = submission._replace(scope=scope)
            self._see_through(submission, [name] if name else [], workers, detach)
        if submission.obstacles:
            raise HstarError("; ".join(submission.obstacles))
