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
"""Of a table that is counted though no one asked for that, on one core."""


def remembered(folder: TableFolder, spec: TableSpec) -> list[int] | None:
    """How many entries have each value, from 0 up."""
    with suppress(OSError, ValueError, TypeError):
        return list(map(int, json.loads(_place(folder, spec).read_bytes())))
    return None


def count(
    folder: TableFolder, spec: TableSpec, stop: StopFlag, report: Callable[[float], None]
) -> list[int]:
    """Its file must be in the folder."""

    def advance(share: float) -> None:
        stop.raise_if_set()
        report(share)

    if counts := remembered(folder, spec):
        return counts
    file.read(folder.file_of(spec), spec, [array := spec.empty()], stop)
    counts, place = histogram_of(spec, array, advance).counts, _place(folder, spec)
    with suppress(OSError):  # the folder may be read-only
        place.parent.mkdir(exist_ok=True)
        file.write_atomically(place, [json.dumps(counts).encode()])
    return counts


def in_passing(
    folder: TableFolder, spec: TableSpec, stop: StopFlag, *, is_new: bool = False
) -> list[int] | None:
    """For work that can do without. It counts only what it can remember, and one process does."""
    if counts := remembered(folder, spec):
        return counts
    is_worthwhile = is_new or spec.needs().core_seconds <= _LONGEST_BUILD_SECONDS
    if is_worthwhile and folder.file_of(spec).exists():
        with suppress(OSError, MemoryError, UnfitHostError, file.DamagedFileError):
            (place := _place(folder, spec)).parent.mkdir(exist_ok=True)
            return made_once(
                Lock(place.with_suffix(".counting"), folder.patience),
                lambda: remembered(folder, spec),
                lambda: count(folder, spec, stop, lambda _: None),
                stop.raise_if_set,
            )
    return None


def add_to_store(settings: Settings, counts: Mapping[str, Sequence[int]]) -> None:
    """By the table's name, if there is a store that lists it and can be changed."""
    from db import histograms
    from db.migrate import open_database

    with suppress(EmptyStoreError), closing(open_database(settings.db)) as database:
        for table in () if database.is_read_only else counts:
            with database.write() as connection:
                histograms.record(connection, table, counts[table])


def _place(folder: TableFolder, spec: TableSpec) -> Path:
    return folder.path / ".histograms" / f"{file.identity(spec)}.json"
