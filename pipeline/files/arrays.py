"""NumPy and Parquet files as tables, read a few rows at a time. Nothing is ever unpickled."""

import math
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import repeat
from tokenize import TokenError
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from pipeline.errors import InputError
from pipeline.files.columns import Cells, Role, Rows
from pipeline.files.new_instance import MOST_INSTANCES
from pipeline.files.reading import LONGEST_LINE, InputFile

_CHUNK_BYTES = 1 << 18
_LARGEST_COLUMN_MAJOR_BYTES = 256 << 20
_USUAL_NAMES = {"X": "state (X)", "x": "state (x)", "y": "cost (y)", "Y": "cost (Y)"}
_DAMAGE = ValueError, EOFError, OSError, BadZipFile, zlib.error, TokenError, RuntimeError


def npy(file: InputFile, roles: Sequence[Role]) -> Cells:
    def rows(_: Sequence[int]) -> Rows:
        with _opened(file, "NumPy") as stream:
            yield from enumerate(zip(_StreamedArray(stream).rows()), 1)

    return Cells(["state"], rows)


def npz(file: InputFile, roles: Sequence[Role]) -> Cells:
    """Each array of the archive is a column."""
    with _opened(file, "NPZ") as stream, ZipFile(stream) as archive:
        names = [name[:-4] for name in archive.namelist() if name.endswith(".npy")]
    if not names:
        raise file.fault(None, "this archive holds no NumPy arrays; save a spreadsheet as CSV")

    def rows(wanted: Sequence[int]) -> Rows:
        with _opened(file, "NPZ") as stream, ZipFile(stream) as archive:
            arrays = [_StreamedArray(archive.open(f"{name}.npy")) for name in names]
            if not wanted:  # arrays that get no role may have any shape, and hold anything
                yield 1, [next(a.rows(), None) if a.is_plain and a.shape else None for a in arrays]
                return
            first, columns = arrays[wanted[0]], list[Iterator[Any]]([repeat(None)] * len(names))
            for n in wanted:
                columns[n] = first.rows() if n == wanted[0] else beside(first, names[n], arrays[n])
            yield from enumerate(zip(*columns, strict=False), 1)

    def beside(first: _StreamedArray, name: str, array: _StreamedArray) -> Iterator[Any]:
        """A value of `array` for each row of `first`. One value may stand for them all."""
        is_one_state = array.type.kind in "iuf" and len(array.shape) < max(len(first.shape), 2)
        is_as_long = array.shape[:1] == first.shape[:1]
        may_be_shared = any(name == role.shared for role in roles)
        if not array.shape or (may_be_shared and (is_one_state or not is_as_long)):
            return repeat(array.read(array.shape).tolist())
        if not is_as_long:
            raise InputError(f"the array {name} has not one value for each instance")
        return array.rows()

    return Cells([_USUAL_NAMES.get(n, n) for n in names] if names[1:] else ["state"], rows)


def parquet(file: InputFile, roles: Sequence[Role]) -> Cells:
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile, read_metadata

    with _opened(file, "Parquet", ArrowException) as stream:
        metadata = read_metadata(stream)
        names = metadata.schema.to_arrow_schema().names
        _require_few_enough(metadata.num_rows)

    def rows(wanted: Sequence[int]) -> Iterator[Sequence[Any]]:
        chosen = [names[column] for column in wanted] or names
        with _opened(file, "Parquet", ArrowException) as stream:
            table = ParquetFile(stream, pre_buffer=False, buffer_size=_CHUNK_BYTES)
            for batch in table.iter_batches(2000, columns=chosen, use_threads=False):
                columns = (batch[n].to_pylist() if n in chosen else repeat(None) for n in names)
                yield from zip(*columns, strict=False)

    # pandas numbers the columns that it is given no names for.
    headings = [f"t{name}" for name in names] if all(map(str.isdigit, names)) else names
    return Cells(headings, lambda wanted: enumerate(rows(wanted), 1))


class _StreamedArray:
    """An array in NumPy's format, which numpy.load would hold whole."""

    def __init__(self, stream: IO[bytes]) -> None:
        form = np.lib.format
        is_first = form.read_magic(stream) == (1, 0)
        read_header = form.read_array_header_1_0 if is_first else form.read_array_header_2_0
        self.shape, self._is_column_major, self.type = read_header(stream)
        self._stream, self.is_plain = stream, self.type.kind in "iufUS"
        _require_few_enough(self.shape[0] if self.shape else 1)

    def rows(self) -> Iterator[Any]:
        count, *row = self.shape or (1,)
        # An array that pandas made is stored column by column, so its first row ends with the file.
        step = 1 + _CHUNK_BYTES // max(math.prod(row) * self.type.itemsize, 16)
        held = self.read(self.shape, _LARGEST_COLUMN_MAJOR_BYTES) if self._is_column_major else None
        for start in range(0, count, step):
            shape = min(step, count - start), *row
            yield from (self.read(shape) if held is None else held[start:][:step]).tolist()

    def read(self, shape: Sequence[int], most_bytes: int = 8 * LONGEST_LINE) -> Any:
        if not self.is_plain:
            raise InputError(
                f"an array of {self.type} is not read, and none is unpickled; "
                "save numbers or text, as with array.astype('uint8')"
            )
        if (size := math.prod(shape) * self.type.itemsize) > most_bytes:
            raise InputError(
                f"an array of shape {self.shape} would need over {most_bytes >> 20} MB at once; "
                "save a row for each instance, with numpy.ascontiguousarray"
            )
        values = np.frombuffer(self._stream.read(size), self.type)
        values = values.reshape(shape, order="F" if self._is_column_major else "C")
        return values.astype(str) if self.type.kind == "S" else values


def _require_few_enough(count: int) -> None:
    if count > MOST_INSTANCES:
        raise InputError(f"{count:,} rows are past the limit of {MOST_INSTANCES:,}")


@contextmanager
def _opened(file: InputFile, kind: str, *errors: type[Exception]) -> Iterator[IO[bytes]]:
    errors += _DAMAGE
    with file.binary() as stream, file.at():
        try:
            yield stream
        except errors as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"not a sound {kind} file: {reason}") from None
