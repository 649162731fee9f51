"""Read a file of predictions as a stream of states and numbers."""

import math
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from db.checks import state_key
from pipeline.errors import InputError
from pipeline.files.columns import Role
from pipeline.files.instances import as_typed, state_role
from pipeline.files.numbers import MISSING, is_number
from pipeline.files.reading import InputFile, Reading
from pipeline.files.table import Batch, InputTable, text_of
from pipeline.search.domain import Domain
from pipeline.text import number, plural

Predictions = Iterator[tuple[str, float]]
"""Canonical states. NaN is a prediction that is missing."""

_BATCH = 20_000
_PREDICTION = Role("prediction", ["prediction|estimate|h"], lambda t: is_number(t) or t == "nan")


class Spool(NamedTuple):
    """A file's predictions, on disk."""

    connection: sqlite3.Connection

    def batches(self) -> Iterator[list[tuple[bytes, float]]]:
        """Each is a list of a state's key and its prediction."""
        rows = self.connection.execute("SELECT key, value FROM found")
        return iter(lambda: rows.fetchmany(_BATCH), [])

    def values(self, states: Sequence[str]) -> list[float | None]:
        query = "SELECT (SELECT value FROM found WHERE key = ?)"
        return [self.connection.execute(query, [state_key(s)]).fetchone()[0] for s in states]


@contextmanager
def spooled(path: Path, domain: Domain, reading: Reading | None = None) -> Iterator[Spool]:
    """The whole file is first read to disk, and checked there."""
    with closing(sqlite3.connect("")) as spool:
        spool.execute("CREATE TABLE found (key PRIMARY KEY, state, value, rival) WITHOUT ROWID")
        spool.executemany(
            "INSERT INTO found VALUES (?, ?, ?, NULL) ON CONFLICT (key) "
            "DO UPDATE SET rival = excluded.value WHERE value <> excluded.value",
            (
                (state_key(s), s, value)
                for s, value in read(path, domain, reading)
                if not math.isnan(value)
            ),
        )
        clashes = spool.execute("SELECT state, value, rival FROM found WHERE rival IS NOT NULL")
        for state, *values in clashes:
            both = " and ".join(map(number, values))
            raise InputError(f"{path}: {state[:200]} has two predictions, {both}")
        yield Spool(spool)


def read(path: Path, domain: Domain, reading: Reading | None = None) -> Predictions:
    file, count = InputFile(path, reading), 0
    with file.reading.copies:
        table = InputTable(file, [domain.state_column() or state_role(domain), _PREDICTION])
        for batch in table.batches():
            count += len(batch.lines)
            yield from zip(_states(table, batch, domain), _values(table, batch), strict=True)
    table.report(plural(count, "prediction"))


def _states(table: InputTable, batch: Batch, domain: Domain) -> list[str]:
    states = batch.values["state"]
    if (space := domain.space) and isinstance(states[0], list | tuple):
        with suppress(ValueError, TypeError):  # the slow way below names the fault
            rows = np.array(states, np.float64).reshape(len(states), len(space.goal))
            if (np.sort(rows, axis=1) == np.sort(space.goal)).all():  # each rearranges the goal
                return space.write(rows.astype(np.uint8))
    texts = []
    for line, state in zip(batch.lines, states, strict=True):
        try:
            texts.append(domain.parse_state(as_typed(text_of(state))))
        except InputError as error:
            raise table.fault(line, error) from None
    return texts


def _values(table: InputTable, batch: Batch) -> Iterator[float]:
    for line, value in zip(batch.lines, batch.values["prediction"], strict=True):
        if isinstance(value, float) and math.isfinite(value):
            yield value
        else:
            text = as_typed(text_of(value))
            yield math.nan if MISSING.fullmatch(text) else table.number(line, text, "prediction")
