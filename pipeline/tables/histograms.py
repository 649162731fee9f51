"""Tables' exact histograms. Counting may repeat half of a build, so a folder remembers each."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path

from db.errors import EmptyStoreError
from db.locks import Lock, made_once
from pipeline.errors import UnfitHostError
from pipeline.search.control import StopFlag
from pipeline.search.histograms import histogram_of
from pipeline.search.tables import TableSpec
from pipeline.settings import Settings
from pipeline.tables import file
from pipeline.tables.folder import TableFolder

_LONGEST_BUILD_SECONDS = 60
"""A table that took longer than this to build, on one core, is counted only on request."""


def remembered(folder: TableFolder, spec: TableSpec) -> list[int] | None:
    """How many entries have each value, from 0 up."""
    with suppress(OSError, ValueError, TypeError):
        return list(map(int, json.loads(_cache_file(folder, spec).read_bytes())))
    return None


def count(
    folder: TableFolder, spec: TableSpec, stop: StopFlag, report: Callable[[float], None]
) -> list[int]:
    """The histogram of a table whose file is in the folder."""

    def advance(share: float) -> None:
        stop.raise_if_set()
        report(share)

    if counts := remembered(folder, spec):
        return counts
    file.read(folder.file_of(spec), spec, [array := spec.empty()], stop)
    counts, path = histogram_of(spec, array, advance).counts, _cache_file(folder, spec)
    with suppress(OSError):  # the folder may be read-only
        path.parent.mkdir(exist_ok=True)
        file.write_atomically(path, [json.dumps(counts).encode()])
    return counts


def in_passing(
    folder: TableFolder, spec: TableSpec, stop: StopFlag, *, is_new: bool = False
) -> list[int] | None:
    """The histogram if it is cheap and can be kept, for work that can do without it."""
    if counts := remembered(folder, spec):
        return counts
    is_worthwhile = is_new or spec.needs().core_seconds <= _LONGEST_BUILD_SECONDS
    if is_worthwhile and folder.file_of(spec).exists():
        with suppress(OSError, MemoryError, UnfitHostError, file.DamagedFileError):
            (path := _cache_file(folder, spec)).parent.mkdir(exist_ok=True)
            return made_once(
                Lock(path.with_suffix(".counting"), folder.patience),
                lambda: remembered(folder, spec),
                lambda: count(folder, spec, stop, lambda _: None),
                stop.raise_if_set,
            )
    return None


def add_to_store(settings: Settings, counts: Mapping[str, Sequence[int]]) -> None:
    """Record each named table's histogram, if there is a writable store that lists it."""
    from db import histograms
    from db.migrate import open_database

    with suppress(EmptyStoreError), closing(open_database(settings.db)) as database:
        for table in () if database.is_read_only else counts:
            with database.write() as connection:
                histograms.record(connection, table, counts[table])


def _cache_file(folder: TableFolder, spec: TableSpec) -> Path:
    return folder.path / ".histograms" / f"{file.identity(spec)}.json"
