"""Pattern databases, as the store and this host hold them."""

from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from pipeline.library import values
from pipeline.library.keywords import Names, Tiles, cores
from pipeline.library.public import public
from pipeline.library.store.base import Base

if TYPE_CHECKING:
    from pipeline.library.puzzles import Puzzle
    from pipeline.tables.inventory import Holding


class Built(NamedTuple):
    table: str
    tiles: str
    entries: int
    sha256: str | None


class StoredTables(Base):
    @public
    def build_tables(
        self,
        puzzle: "Puzzle",
        tiles: Tiles = (),
        *,
        workers: int | None = None,
        detach: bool = False,
    ) -> list[Built]:
        """Build these tables or the default ones, or carry on from where a build stopped."""
        from db import manifest
        from pipeline.jobs.submit import submit_tables
        from pipeline.tables.choice import room_for
        from pipeline.tables.plans import tables_to_build

        self._prepare_workers(workers, detach)
        groups, workers = values.groups(tiles), cores(workers)
        chosen = tables_to_build(puzzle.domain, groups, room_for(self._settings, workers))
        submission = submit_tables(self._settings, list(chosen))
        with closing(submission.database) as database:
            if not self._see_through(submission, [each.name for each in chosen], workers, detach):
                return []
            with database.read() as connection:
                listed = {table.name: table for table in manifest.all_tables(connection)}
        each = ((listed[table.name], pieces) for table, pieces in chosen.items())
        return [Built(table.name, pieces, table.entries, table.sha256) for table, pieces in each]

    @public
    def tables(self) -> "list[Holding]":
        """Those on this host and those in the database."""
        from pipeline.tables.inventory import inventory

        return inventory(self._settings)

    @public
    def verify_tables(self, names: Names = ()) -> dict[str, str | None]:
        """Check every bit of those named, or of all on this host. Each gets its fault, or None."""
        from pipeline.tables.inventory import damage

        return damage(self._settings, values.several(names))

    @public
    def remove_tables(self, names: Names) -> None:
        """From this host and from the database. Labels stay."""
        from pipeline.tables.inventory import remove_tables

        remove_tables(self._settings, values.several(names))
