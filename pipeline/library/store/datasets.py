"""Datasets: labelling them, taking their rows out, and removing them."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Unpack

from pipeline.errors import InputError
from pipeline.library import values
from pipeline.library.keywords import (
    ExportKeywords,
    File,
    Heuristics,
    LabelKeywords,
    Names,
    Tiles,
    cores,
    given_besides_limits,
    limits_in,
)
from pipeline.library.public import public
from pipeline.library.store.base import Base
from pipeline.text import plural

if TYPE_CHECKING:
    import pyarrow as pa

    from db.records import Dataset
    from pipeline.datasets.export.files import Exported
    from pipeline.library.labelled import Labelled
    from pipeline.library.problems import Problem
    from pipeline.library.states import StatesLike
    from pipeline.merging.outcome import Merged


class Datasets(Base):
    @public
    def label(
        self,
        dataset: str,
        problem: "Problem | str | None" = None,
        *,
        states: "StatesLike" = None,
        shard: str | tuple[int, int] | None = None,
        extend: bool = False,
        optimal_moves: bool = False,
        tiles: Tiles = (),
        workers: int | None = None,
        detach: bool = False,
        **keywords: Unpack[LabelKeywords],
    ) -> "Labelled | None":
        """Store a dataset with each instance's optimal cost. A repeat does only what is missing.

        The instances are `states` or those of `files`, or are drawn by `sample`, `all`, `within`
        or `per_depth`. `problem` may be a puzzle's name, and files may say it themselves.
        With `shard="2/8"` or `(2, 8)`, it stores only that part, for `merge` to join to the rest.
        """
        started = time.monotonic()

        from db.shards import WHOLE, Shard
        from pipeline.jobs.submit import Request, submit_labels
        from pipeline.library import labelling
        from pipeline.library.labelled import summarise

        self._prepare_workers(workers, detach)
        problem = labelling.as_problem(problem, self._settings, self._display)
        settings, workers = self._settings.allowing(problem.plugins), cores(workers)
        limits, groups = limits_in(keywords), values.groups(tiles)
        part = WHOLE if shard is None else Shard(*values.shard(shard))
        request = Request(dataset, groups, limits, workers, extend, optimal_moves, shard=part)
        sampling = given_besides_limits(keywords)
        with (
            labelling.source_of(dataset, problem, states, sampling, settings) as (source, reading),
            self._display.bars() as bars,
        ):
            submission = submit_labels(
                settings, request, source, lambda n: bars.show({"storing": (n, source.size)})
            )
        self._display.note(*reading.summary(), *(f"note: {note}" for note in source.notes))
        with closing(submission.database) as database:
            if not self._see_through(submission, [dataset], workers, detach):
                return None
            labelled = summarise(database, dataset, source.domain, time.monotonic() - started)
        self._display.warn(labelled.warnings)
        return labelled

    @public
    def merge(
        self, *databases: File | Sequence[File], only: Names = (), extend: bool = False
    ) -> "Merged":
        """Copy other stores into this one, joining their shards. A repeat adds only what is new.

        It searches nothing, replays every path, and never writes to the `databases`. `only`
        names the datasets, and `extend` lets one here grow to the size that it has there.
        """
        from pipeline.library.settings import database
        from pipeline.merging.merge import merge

        addresses = [database(each) for given in databases for each in values.several(given)]
        names = list(map(values.text, values.several(only)))
        with self._display.bars() as bars:
            merged = merge(
                *(self._settings, addresses, names),
                extends=extend,
                report=lambda done, total: bars.show({"merging": (done, total)}),
            )
        self._display.note(*(f"note: {note}" for note in merged.notes))
        self._display.warn(merged.warnings)
        return merged

    @public
    def load(
        self,
        dataset: str,
        *,
        heuristic: Heuristics | None = None,
        tiles: Tiles = (),
        **selection: Unpack[ExportKeywords],
    ) -> "pa.Table":
        """The dataset's rows, just as `export` writes them to Parquet."""
        from pyarrow.parquet import read_table

        with TemporaryDirectory() as folder:
            file = Path(folder, "rows.parquet")
            self.export(dataset, file, heuristic=heuristic, tiles=tiles, **selection)
            with file.open("rb") as rows:
                return read_table(rows)

    @public
    def export(
        self,
        dataset: str,
        file: File,
        *,
        heuristic: Heuristics | None = None,
        tiles: Tiles = (),
        shard_rows: int | None = None,
        **selection: Unpack[ExportKeywords],
    ) -> "Exported":
        """Write the dataset as .parquet, .csv, .jsonl or .npz, with a column for each heuristic."""
        asked: dict[str, Any] = given_besides_limits(selection)
        if "disjoint" in asked and not asked.get("paths"):
            raise InputError("--disjoint and --overlapping go with --paths")

        from pipeline.datasets.export import files
        from pipeline.datasets.export.rows import Selection
        from pipeline.library.heuristics import named_as_text

        splits, statuses = asked.pop("split", ()), asked.pop("status", ())
        with (
            named_as_text(heuristic) as heuristics,
            self._database() as database,
            self._display.bars() as bars,
        ):
            chosen = Selection(
                splits, statuses, heuristics=heuristics, groups=values.groups(tiles), **asked
            )
            exported = files.export(
                *(database, dataset, Path(file), chosen, shard_rows),
                report=lambda done, total: bars.show({"exporting": (done, total)}),
                settings=self._settings,
                report_build=bars.show_build,
            )
        if exported.states_left_out:
            self._display.note(
                f"note: left out {plural(exported.states_left_out, 'state')} of the paths, which "
                "another split or an excluded dataset may hold; --overlapping keeps paths whole"
            )
        self._display.warn(exported.warnings)
        return exported

    @public
    def datasets(self) -> "list[Dataset]":
        from db import catalog, merges

        with self._database() as database, database.read() as connection:
            self._display.warn(merges.warnings(connection))
            return list(catalog.all_datasets(connection))

    @public
    def remove(
        self,
        dataset: str | None = None,
        *,
        experiment: Names = (),
        heuristic: Names = (),
        check: int | Sequence[int] = (),
        confirm: Callable[[str], object] = lambda what: None,
    ) -> str:
        """Delete a dataset with all its work, or only that of some experiments or heuristics.

        Or delete each `check`, by its number in `status`, as one of a complete space needs.
        It returns what went, in words. `confirm` hears the same first, and may raise.
        """
        from pipeline.jobs.removal import remove, remove_checks

        chosen = values.several(experiment), values.several(heuristic)
        check_ids = list(map(values.count, values.several(check)))
        if dataset is not None and not check_ids:
            return remove(self._settings, dataset, *chosen, confirm)
        if dataset is not None or any(chosen) or not check_ids:
            raise InputError("give a dataset's NAME, or else only --check N")
        return remove_checks(self._settings, check_ids, confirm)
