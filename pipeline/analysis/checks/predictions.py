"""Read a file of predictions as a stream of states and numbers: CSV, Parquet or NPZ."""

import csv
import itertools
import math
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from db.checks import state_key
from pipeline.datasets.formats.arrays import opened_npz, opened_parquet
from pipeline.datasets.formats.delimited import Header, rows_under
from pipeline.datasets.formats.text import (
    LONGEST_LINE,
    fault,
    is_number,
    located,
    numbered_lines,
    to_number,
)
from pipeline.errors import InputError
from pipeline.search.domains.tiles.notation import to_states
from pipeline.search.domains.tiles.world import TileWorld
from pipeline.search.world import World, number, tidy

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
    return reader(path, world)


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
    header, headings = _header(path)
    rows = rows_under(path, header)
    first = list(itertools.islice(rows, _ROWS_TO_INSPECT))
    numeric = (n for n in range(header.width) if any(is_number(row.cells[n]) for row in first))
    with located(path):
        states, values = _choose(headings, numeric, world)
    has_decimal_commas = any("," in row.cells[values] for row in first)
    for line, cells in itertools.chain(first, rows):
        state, value = cells[states], cells[values]
        try:
            if has_decimal_commas and "." in value:
                raise InputError(f"{value[:40]!r} has a point, but others have decimal commas")
            estimate = math.nan if value.lower() in _NO_VALUE else to_number(value)
            yield world.parse_state(state), estimate
        except InputError as error:
            raise fault(path, line, str(error)) from None


def _header(path: Path) -> tuple[Header, list[str]]:
    csv.field_size_limit(LONGEST_LINE)
    for line, text in itertools.islice(numbered_lines(path), _ROWS_TO_INSPECT):
        for mark in ",;\t|":
            cells = next(csv.reader([text], delimiter=mark, skipinitialspace=True), [])
            if len(cells) > 1 and any(tidy(cell).lower() in STATE_NAMES for cell in cells):
                return Header(line, mark, len(cells)), cells
    raise fault(path, None, "no line has the headings; begin with one such as state,prediction")


def _parquet(path: Path, world: World) -> Predictions:
    from pyarrow.types import is_floating, is_integer

    with opened_parquet(path) as file:
        names, kinds = file.schema_arrow.names, file.schema_arrow.types
        numeric = (n for n, kind in enumerate(kinds) if is_integer(kind) or is_floating(kind))
        state, value = (names[n] for n in _choose(names, numeric, world))
        for batch in file.iter_batches(_BATCH, columns=[state, value]):
            states = [
                list(each) if isinstance(each, bytes) else each for each in batch[state].to_pylist()
            ]
            yield from _pairs(world, states, batch[value].to_pylist())


def _npz(path: Path, world: World) -> Predictions:
    with opened_npz(path) as (names, array):
        found = {name: each for n, name in enumerate(names) if (each := array(n)).shape}
        arrays = list(found.values())
        numeric = (n for n, a in enumerate(arrays) if a.is_numbers and a.shape[1:] in ((), (1,)))
        states, values = (arrays[n] for n in _choose(list(found), numeric, world))
        if (counts := (states.shape[0], values.shape[0]))[0] != counts[1]:
            raise InputError(f"there are {counts[0]:,} states but {counts[1]:,} predictions")
        rows = zip(states.rows(), values.rows(), strict=True)
        while batch := list(itertools.islice(rows, _BATCH)):
            yield from _pairs(world, *zip(*batch, strict=True))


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
