"""One function for each format. Each takes tables as they come, and holds only a few."""

import json
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.datasets.export.estimates import ESTIMATE
from pipeline.search.arrays import Array
from pipeline.spreadsheet import as_text, csv_writer

Provenance = Mapping[str, str | int]

_ROW_GROUP_BYTES = 16 << 20


def write_parquet(path: Path, tables: Iterator[pa.Table], provenance: Provenance) -> None:
    """The provenance is in columns too, since a data frame forgets a file's metadata."""
    from pyarrow.parquet import ParquetWriter

    tables = (_with_columns(table, provenance) for table in tables)
    group = [next(tables)]
    schema = group[0].schema.with_metadata({"hstar": json.dumps(provenance)})
    # Arrow itself opens only paths that are UTF-8.
    with path.open("wb") as file, ParquetWriter(file, schema, compression="zstd") as writer:
        for table in tables:
            if sum(each.nbytes for each in group) > _ROW_GROUP_BYTES:
                writer.write_table(pa.concat_tables(group))
                group = []
            group.append(table)
        writer.write_table(pa.concat_tables(group))


def write_csv(path: Path, tables: Iterator[pa.Table], provenance: Provenance) -> None:
    first, facts = next(tables), tuple(map(as_text, provenance.values()))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv_writer(file.write)
        writer.writerow([*map(as_text, first.column_names), *provenance])
        for table in chain([first], tables):
            columns = (map(as_text, column.to_pylist()) for column in table.columns)
            writer.writerows(row + facts for row in zip(*columns, strict=True))


def write_json_lines(path: Path, tables: Iterator[pa.Table], provenance: Provenance) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with path.open("w", encoding="utf-8", newline="") as file:
        for table in tables:
            file.writelines(f"{encode(row | provenance)}\n" for row in table.to_pylist())


def write_npz(path: Path, tables: Iterator[pa.Table], provenance: Provenance) -> None:
    """An array's header gives its length and its width, so the rows wait in a file for those."""
    with (
        tempfile.TemporaryFile(dir=path.parent) as spool,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        schema, count, widths = _spool(tables, spool)
        for index, field in enumerate(schema):
            missing = np.nan if field.metadata == ESTIMATE else -1  # which an estimate may be
            like = _to_numpy(pa.array([], field.type), widths.get(field.name), missing)
            header = {
                "descr": like.dtype.str,
                "fortran_order": False,
                "shape": (count, *like.shape[1:]),
            }
            spool.seek(0)
            only = pa.ipc.IpcReadOptions(included_fields=[index])
            with archive.open(f"{field.name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array_header_1_0(member, header)
                for batch in pa.ipc.open_stream(spool, options=only):
                    member.write(_to_numpy(batch[0], widths.get(field.name), missing).tobytes())
        for name, value in provenance.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, np.array(value), allow_pickle=False)


class Format(NamedTuple):
    write: Callable[[Path, Iterator[pa.Table], Provenance], None]
    has_arrays: bool


FORMATS = {
    ".parquet": Format(write_parquet, has_arrays=True),
    ".csv": Format(write_csv, has_arrays=False),
    ".jsonl": Format(write_json_lines, has_arrays=False),
    ".npz": Format(write_npz, has_arrays=True),
}


def _with_columns(table: pa.Table, provenance: Provenance) -> pa.Table:
    for name, value in provenance.items():
        table = table.append_column(name, pa.repeat(value, len(table)))
    return table


def _spool(tables: Iterator[pa.Table], file: IO[bytes]) -> tuple[Any, int, dict[str, int]]:
    """Returns the schema, the number of rows, and the longest text in each column of text."""
    first, count = next(tables), 0
    widths = {field.name: 1 for field in first.schema if field.type == pa.string()}
    with pa.ipc.new_stream(file, first.schema) as stream:
        for table in chain([first], tables):
            stream.write_table(table)
            count += len(table)
            for name, width in widths.items():
                widths[name] = max(width, pc.max(pc.utf8_length(table[name])).as_py() or 0)
    return first.schema, count, widths


def _to_numpy(column: pa.Array, width: int | None, missing: float) -> Array:
    """NumPy has no nulls, so a number stands in for a missing one, and a missing text is empty."""
    if width:
        return np.array(column.fill_null("").to_pylist(), f"U{width}")
    if pa.types.is_fixed_size_list(column.type):
        return np.asarray(column.flatten()).reshape(-1, column.type.list_size)
    return np.asarray(column.fill_null(missing))
