"""Rows of plain values as an Arrow table or a Parquet file.

SQLite's columns have no types, so each column gets the narrowest that holds all of its values:
whole numbers, then fractions, then text. That is known only after the last row.
"""

import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from pipeline.library.cells import distinct, plain

_ROWS_AT_ONCE = 50_000
_BYTES_AT_ONCE = 8 << 20


def table_of(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> pa.Table:
    pages, schema = list(_pages(names := distinct(names), rows)), _untyped(names)
    for page in pages:
        schema = _widened(schema, page.schema)
    return pa.Table.from_batches([_cast(page, schema) for page in pages], schema)


def write_parquet(path: Path, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> int:
    """The pages wait in a file until their types are known. Returns how many rows there were."""
    from pyarrow.parquet import ParquetWriter

    schema, sizes = _untyped(names := distinct(names)), []
    # Arrow itself opens only paths that are UTF-8.
    with tempfile.TemporaryFile(dir=path.parent) as spool, path.open("wb") as file:
        for page in _pages(names, rows):
            schema = _widened(schema, page.schema)
            sizes.append(len(page))
            with pa.ipc.new_stream(spool, page.schema) as stream:
                stream.write_batch(page)
        spool.seek(0)
        with ParquetWriter(file, schema, compression="zstd") as writer:
            for _ in sizes:
                [page] = pa.ipc.open_stream(spool)
                writer.write_batch(_cast(page, schema))
    return sum(sizes)


def _pages(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[pa.RecordBatch]:
    """Pages start small, since a row may be large."""
    rows, size = iter(rows), min(64, _ROWS_AT_ONCE)
    while some := list(islice(rows, size)):
        yield (page := pa.record_batch(list(map(_array, zip(*some, strict=True))), names))
        size = min(_ROWS_AT_ONCE, 32 * size, 1 + size * _BYTES_AT_ONCE // (1 + page.nbytes))


def _array(cells: Sequence[Any]) -> pa.Array:
    try:
        array = pa.array(cells)
    except (pa.ArrowException, OverflowError):  # they are mixed, or pass 64 bits
        if all(isinstance(cell, int | float | None) for cell in cells):
            return pa.array([cell if cell is None else float(cell) for cell in cells])
        return _texts(cells)
    # Arrow would take text among bytes for bytes, and give all JSON objects the same keys.
    is_mixed = array.type == pa.binary() and str in map(type, cells)
    return _texts(cells) if is_mixed or "struct" in str(array.type) else array


def _texts(cells: Sequence[Any]) -> pa.Array:
    def text(cell: Any) -> str:
        is_json = isinstance(cell, list | dict)
        return json.dumps(cell, ensure_ascii=False, default=str) if is_json else str(plain(cell))

    return pa.array([cell if cell is None else text(cell) for cell in cells], pa.string())


def _untyped(names: Sequence[str]) -> pa.Schema:
    return pa.schema((name, pa.null()) for name in names)


def _widened(a: pa.Schema, b: pa.Schema) -> pa.Schema:
    def common(*fields: pa.Field) -> pa.Field:
        text = fields[0].with_type(pa.string())
        if text in fields:
            return text
        schemas = [pa.schema([field]) for field in fields]
        try:
            return pa.unify_schemas(schemas, promote_options="permissive")[0]
        except pa.ArrowException:
            return text

    return pa.schema(map(common, a, b))


def _cast(page: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    def cast(column: pa.Array, kind: pa.DataType) -> pa.Array:
        becomes_text = kind == pa.string() != column.type
        return _texts(column.to_pylist()) if becomes_text else column.cast(kind, safe=False)

    return pa.record_batch(list(map(cast, page.columns, schema.types)), schema=schema)
