"""What all of a store's methods have to work with."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from db.address import name_of, parse_address
from pipeline.errors import InputError
from pipeline.library.display import Display
from pipeline.library.keywords import cores
from pipeline.settings import Settings

if TYPE_CHECKING:
    from db.engine import Database
    from pipeline.jobs.submit import Submission


@dataclass(frozen=True, repr=False)
class Base:
    _settings: Settings
    _display: Display

    def __repr__(self) -> str:
        return f"<Store {name_of(parse_address(self._settings.db))}>"

    def _database(self) -> "closing[Database]":
        from db.migrate import open_database

        return closing(open_database(self._settings.db))

    def _prepare_workers(
        self, workers: int | None, detach: bool, heuristics: object = None
    ) -> None:
        """Check `detach`, and fork the pool, which must precede any database or user's code."""
        from pipeline.jobs import spares
        from pipeline.library.heuristics import has_callable

        if detach and not self._settings.broker:
            raise InputError(
                "--detach needs workers to finish the jobs; set HSTAR_BROKER or --broker"
            )
        if detach and has_callable(heuristics):
            raise InputError("no worker can call a function of this program; give FILE.py:FUNCTION")
        spares.fork(0 if self._settings.broker else cores(workers))

    def _see_through(
        self, submission: "Submission", names: Sequence[str], workers: int, detach: bool
    ) -> bool:
        from pipeline.library.waiting import see_through

        return see_through(submission, names, self._display, workers, detach)
