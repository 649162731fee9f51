"""Read a file of predictions as a stream of states and numbers: CSV, Parquet or NPZ."""

import csv
import itertools
import math
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from db.checks import state_key
from pipeline.datasets.formats.text import LONGEST_LINE, Row, fault, is_number, to_number
from pipeline.errors import InputError
from pipeline.search.arrays import Array
from pipeline.search.domains.tiles.notation import to_states
from pipeline.search.domains.tiles.world import TileWorld
from pipeline.search.world import World, number, tidy
from pipeline.spreadsheet import as_text

Predictions = Iterator[tuple[str, float]]
"""Canonical states. NaN is a prediction that is missing."""

STATE_NAMES = ("board", "state")
VALUE_NAMES = ("prediction", "estimate", "h")

_BATCH = 20_000
_ROWS_TO_INSPECT = 100
_ROW_COUNTERS = ("", "number", "unnamed: 0", "__index_level_0__")
_NO_VALUE = ("", "nan", "na", "n/a", "#n/a", "null", "none")


@contextmanager
def spooled(path: Path, world: World) -> Iterator[Iterator[list[tuple[bytes, float]]]]:
    """Batches of keys and values. The whole file is first read to disk, and checked there."""
    with closing(sqlite3.connect("")) as spool:
        spool.execute("CREATE TABLE found (key PRIMARY KEY, state, value, rival) WITHOUT ROWID")
        spool.executemany(
            "INSERT INTO found VALUES (?, ?, ?, NULL) ON CONFLICT (key) "
            "DO UPDATE SET rival = excluded.value WHERE value <> excluded.value",
            ((state_key(s), s, value) for s, value in read(path, world) if not math.isnan(value)),
        )
        clashes = spool.execute("SELECT state, value, rival FROM found WHERE rival IS NOT NULL")
        for state, *values in clashes:
            both = " and ".join(map(number, values))
            raise fault(path, None, f"{state[:200]} has two predictions, {both}")
        rows = spool.execute("SELECT key, value FROM found")
        yield iter(lambda: rows.fetchmany(_BATCH), [])


def read(path: Path, world: World) -> Predictions:
    reader = {".parquet": _parquet, ".npz": _npz}.get(path.suffix.lower(), _csv)
    try:
        yield from reader(path, world)
    except InputError as error:
        raise fault(path, None, str(error)) from None


def _choose(names: Sequence[str], numeric: Iterable[int], world: World) -> tuple[int, int]:
    """Which of the columns holds the states, and which the predictions."""
    names = [tidy(name).lower() for name in names]
    usable = STATE_NAMES if isinstance(world, TileWorld) else STATE_NAMES[1:]
    states = [names.index(name) for name in usable if name in names]
    if not states:
        raise InputError(f"no column is named {' or '.join(reversed(usable))}")
    values = [n for n, name in enumerate(names) if name in VALUE_NAMES] or [
        n for n in numeric if names[n] not in (*STATE_NAMES, *_ROW_COUNTERS)
    ]
    if len(values) != 1:
        among = ", ".join(repr(names[n]) for n in values) or "no column has numbers"
        raise InputError(f"cannot tell which are the predictions ({among}); name one `prediction`")
    return states[0], values[0]


def _csv(path: Path, world: World) -> Predictions:
    csv.field_size_limit(LONGEST_LINE)
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            skipped, headings, mark = _headings(file)
            reader = csv.reader(file, delimiter=mark, skipinitialspace=True, strict=True)
            rows = (
                Row(
                    skipped + reader.line_num, [cell.strip() for cell in row + [""] * len(headings)]
                )
                for row in reader
                if "".join(row).strip() and not (row[0].startswith("#") and len(row) == 1)
            )
            yield from _rows(world, headings, rows)
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; save it as UTF-8") from None
    except csv.Error as error:
        raise InputError(f"not a sound CSV file: {error}") from None


def _headings(lines: Iterator[str]) -> tuple[int, list[str], str]:
    """Read up to the headings. Returns their line, themselves and their separator."""
    for line, text in enumerate(itertools.islice(lines, _ROWS_TO_INSPECT), 1):
        if "\0" in text:
            raise InputError("not UTF-8 text; save it as UTF-8")
        for mark in ",;\t|":
            cells = next(csv.reader([text], delimiter=mark, skipinitialspace=True), [])
            if len(cells) > 1 and any(tidy(cell).lower() in STATE_NAMES for cell in cells):
                return line, cells, mark
    raise InputError("no line has the headings; begin with one such as state,prediction")


def _rows(world: World, headings: list[str], rows: Iterator[Row]) -> Predictions:
    first, width = list(itertools.islice(rows, _ROWS_TO_INSPECT)), len(headings)
    numeric = (n for n in range(width) if any(is_number(row.cells[n]) for row in first))
    states, values = _choose(headings, numeric, world)
    has_decimal_commas = any("," in row.cells[values] for row in first)
    for line, cells in itertools.chain(first, rows):
        state, value = cells[states], cells[values]
        try:
            if any(cells[width:]):
                raise InputError(f"there are more cells than the {width} headings")
            if has_decimal_commas and "." in value:
                raise InputError(f"{value[:40]!r} has a point, but others have decimal commas")
            # An export guards a state that a spreadsheet would take for a formula.
            state = world.parse_state(state[1:] if state == as_text(state[1:]) else state)
            yield state, math.nan if value.lower() in _NO_VALUE else to_number(value)
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None


def _parquet(path: Path, world: World) -> Predictions:
    import pyarrow as pa
    import pyarrow.parquet

    def is_numeric(kind: Any) -> bool:
        return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))

    try:
        file = pyarrow.parquet.ParquetFile(path)
        names, kinds = file.schema_arrow.names, file.schema_arrow.types
        chosen = _choose(names, (n for n, kind in enumerate(kinds) if is_numeric(kind)), world)
        state, value = (names[n] for n in chosen)
        for batch in file.iter_batches(_BATCH, columns=[state, value]):
            states = [
                list(each) if isinstance(each, bytes) else each for each in batch[state].to_pylist()
            ]
            yield from _pairs(world, states, batch[value].to_pylist())
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"not a sound Parquet file: {str(error).splitlines()[0]}") from None


def _npz(path: Path, world: World) -> Predictions:
    with tempfile.TemporaryDirectory() as folder:
        arrays = _mapped_arrays(path, Path(folder))
        found = list(arrays.values())
        numeric = (
            n for n, a in enumerate(found) if a.dtype.kind in "iuf" and a.shape[1:] in ((), (1,))
        )
        states, values = (found[n] for n in _choose(list(arrays), numeric, world))
        if len(states) != len(values):
            raise InputError(f"there are {len(states):,} states but {len(values):,} predictions")
        for start in range(0, len(states), _BATCH):
            batch = slice(start, start + _BATCH)
            yield from _pairs(world, states[batch], values[batch])


def _mapped_arrays(path: Path, folder: Path) -> dict[str, Array]:
    """Unpacked to disk, so that they need not fit in memory. Pickled ones are never read."""
    arrays: dict[str, Array] = {}
    try:
        with zipfile.ZipFile(path) as archive:
            for index, member in enumerate(archive.namelist()):
                name, unpacked = member.removesuffix(".npy"), folder / str(index)
                with archive.open(member) as source, unpacked.open("wb") as target:
                    shutil.copyfileobj(source, target)
                try:
                    array = np.lib.format.open_memmap(unpacked, "r")
                except ValueError:
                    if name.lower() in (*STATE_NAMES, *VALUE_NAMES):
                        raise InputError(
                            f"{name} is pickled or damaged; save it as a plain array"
                        ) from None
                else:
                    if array.ndim:
                        arrays[name] = array
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"not a sound NPZ file: {error}") from None
    return arrays


def _pairs(world: World, states: Any, values: Any) -> Predictions:
    try:
        numbers = np.asarray(values, np.float64).reshape(len(states))
    except (ValueError, TypeError):
        raise InputError("the predictions must be one number for each state") from None
    texts = _texts(world, states)
    for index in np.flatnonzero(np.isinf(numbers)):
        raise InputError(f"the prediction for {texts[index]} is infinite")
    return zip(texts, numbers.tolist(), strict=True)


def _texts(world: World, states: Any) -> list[str]:
    if all(isinstance(state, str) for state in states):
        return [world.parse_state(str(state)) for state in states]
    if not isinstance(world, TileWorld):
        raise InputError("every state must be text")
    try:
        boards = np.asarray(states).reshape(len(states), world.tiles.cells)
        is_board = (np.sort(boards, axis=1) == np.arange(world.tiles.cells)).all(axis=1)
    except (ValueError, TypeError):
        raise InputError(f"every state must be text, or {world.tiles.cells} tiles") from None
    for board in boards[~is_board]:
        raise InputError(f"{board.tolist()} is not a {world.puzzle} board")
    return to_states(boards)
