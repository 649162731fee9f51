"""Write an export beside its place, and move it there only when all of it is on disk."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from db import catalog, progress
from db.engine import Database
from pipeline.datasets.export.estimates import estimate_columns
from pipeline.datasets.export.rows import Rows, Selection
from pipeline.datasets.export.writers import FORMATS, Format
from pipeline.errors import InputError
from pipeline.search.tables import TableSpec
from pipeline.settings import Settings
from pipeline.text import listed

MOST_SHARDS = 99_999

_END_BYTES = 1 << 16


class Exported(NamedTuple):
    files: list[Path]
    rows: int
    warnings: list[str]
    states_left_out: int
    """States on the paths that belong to another split or dataset."""


def export(
    database: Database,
    name: str,
    path: Path,
    asked: Selection,
    shard_rows: int | None,
    *,
    report: Callable[[int, int], None],
    settings: Settings,
    report_build: Callable[[TableSpec, float], None],
) -> Exported:
    """`settings` has the folder of tables and the plug-ins, for any heuristics' columns."""
    form = _format_of(path)
    _require_replaceable(database, path)
    _earlier_files(path, is_sharded=bool(shard_rows))  # to refuse early
    heuristics = asked.heuristics, asked.groups
    # In this order, an extension that begins meanwhile can add no rows without labels.
    with estimate_columns(settings, database, name, *heuristics, report_build) as estimates:
        rows = Rows(database, name, asked, form.has_arrays, estimates)
        is_finished = _is_finished(database, name)
        if not (is_finished or asked.unfinished):
            raise InputError(
                f"dataset {name!r} is not finished; finish it with `hstar resume`, "
                "or add --unfinished to export it as it is"
            )
        files, count = _write(database, rows, path, shard_rows, report)
    warnings = _warnings(rows, asked, is_finished, count)
    return Exported(files, count, warnings, rows.shared_states if asked.disjoint else 0)


def _write(
    database: Database,
    rows: Rows,
    path: Path,
    shard_rows: int | None,
    report: Callable[[int, int], None],
) -> tuple[list[Path], int]:
    """Returns the files, and how many rows they hold."""
    form, count = _format_of(path), 0

    def counted() -> Iterator[pa.Table]:
        nonlocal count
        for table in rows.tables(lambda done: report(done, rows.dataset.shown)):
            count += len(table)
            yield table

    # A link is written through, which takes a temporary file on the disk that it leads to.
    folder = path.parent if shard_rows else path.resolve().parent
    with tempfile.TemporaryDirectory(prefix=".hstar-export-", dir=folder) as temporary:
        parts = []
        for index, tables in groupby(_shards(counted(), shard_rows), itemgetter(0)):
            parts.append(Path(temporary, str(index)))
            form.write(parts[-1], map(itemgetter(1), tables), rows.provenance)
            with parts[-1].open("rb") as file:
                os.fsync(file.fileno())
        files = _shard_names(path, len(parts)) if shard_rows else [path]
        for target in files:
            _require_replaceable(database, target)
        # First, so that no crash can leave old and new files to be read together.
        for earlier in _earlier_files(path, is_sharded=bool(shard_rows)):
            earlier.unlink()
        for part, target in zip(parts, files, strict=True):
            part.replace(target if shard_rows else target.resolve())
    return files, count


def _format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: the name must end in {listed(list(FORMATS))}")
    return FORMATS[path.suffix.lower()]


def _require_replaceable(database: Database, path: Path) -> None:
    if not path.resolve().parent.is_dir():
        raise InputError(f"there is no folder {path.parent}")
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} is not an ordinary file")
    own = [] if database.is_server else [Path(database.name + e) for e in ("", "-wal", "-shm")]
    if any(file.exists() and file.samefile(path) for file in own):
        raise InputError(f"{path} is the database; choose another name")


def _is_finished(database: Database, name: str) -> bool:
    with database.read() as connection:
        dataset = catalog.dataset_named(connection, name)
        labelling = catalog.labelling_of(connection, dataset.id)
        return labelling.planned == dataset.size and not progress.has_work(connection, labelling.id)


def _shards(tables: Iterator[pa.Table], size: int | None) -> Iterator[tuple[int, pa.Table]]:
    """Each table or part of one, with the number of its shard."""
    position = 0
    for table in tables:
        if not (size and position + len(table)):
            yield 0, table
        while size and len(table):
            if position // size == MOST_SHARDS:
                raise InputError(f"an export has at most {MOST_SHARDS:,} shards; make them larger")
            part = table.slice(0, size - position % size)
            yield position // size, part
            position, table = position + len(part), table.slice(len(part))


def _shard_names(path: Path, count: int) -> list[Path]:
    return [path.with_stem(f"{path.stem}-{index:05}-of-{count:05}") for index in range(count)]


def _earlier_files(path: Path, *, is_sharded: bool) -> list[Path]:
    """What an earlier export of this name left, apart from a file that is about to be replaced."""
    shard = re.compile(rf"{re.escape(path.stem)}-[0-9]{{5}}-of-[0-9]{{5}}{re.escape(path.suffix)}")
    found = sorted(file for file in path.parent.iterdir() if shard.fullmatch(file.name))
    found += [path] if is_sharded and path.exists() else []
    for file in found:
        if not _is_an_export(file):
            raise InputError(
                f"{file} would be read with this export, and hstar did not write it; "
                "move it, or choose another name"
            )
    return found


def _is_an_export(path: Path) -> bool:
    """Every format spells out its columns' names near one of its ends."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        ends = file.read(_END_BYTES)
        file.seek(max(0, path.stat().st_size - _END_BYTES))
        return not ends or b"split_percentages" in ends + file.read()


def _warnings(rows: Rows, asked: Selection, is_finished: bool, count: int) -> list[str]:
    warnings = []
    if not is_finished:
        warnings.append(
            f"the dataset is not finished, and hard instances finish last; "
            f"{rows.pending:,} of the exported rows are pending"
        )
    if rows.limit_rows_left_out:
        warnings.append(
            f"the filters left out {rows.limit_rows_left_out:,} rows that hit a limit; "
            "they are the hardest, so the rest lean to the easy"
        )
    if rows.shared_states and not asked.disjoint:
        warnings.append(
            f"with --overlapping, {rows.shared_states:,} states may also appear in another split "
            "or in an excluded dataset"
        )
    if not count:
        warnings.append("no rows match")
    return warnings
