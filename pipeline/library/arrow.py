"""Rows of plain values as an Arrow table."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa

_ROWS_AT_ONCE = 50_000


def table_of(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> pa.Table:
    chunks: list[list[pa.Array]] = [[] for _ in names]
    rows = iter(rows)
    while page := list(islice(rows, _ROWS_AT_ONCE)):
        for column, cells in zip(chunks, zip(*page, strict=True), strict=True):
            column.append(_array(cells))
    return pa.table(list(map(_joined, chunks)), names=list(names))


def _array(cells: Sequence[Any]) -> pa.Array:
    """A column of SQLite's may mix numbers with text, and a whole number may pass 64 bits."""
    try:
        return pa.array(cells)
    except (pa.ArrowException, OverflowError):
        kind = float if all(isinstance(cell, int | float | None) for cell in cells) else str
        return pa.array([cell if cell is None else kind(cell) for cell in cells])


def _joined(chunks: list[pa.Array]) -> pa.ChunkedArray:
    kinds = {chunk.type for chunk in chunks} - {pa.null()} or {pa.null()}
    if len(kinds) > 1:
        kinds = {pa.float64() if kinds == {pa.int64(), pa.float64()} else pa.string()}
    [kind] = kinds
    return pa.chunked_array([chunk.cast(kind, safe=False) for chunk in chunks], kind)
