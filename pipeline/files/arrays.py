"""NumPy and Parquet files as tables, read a few rows at a time. Nothing is ever unpickled."""

import itertools
import math
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from gzip import GzipFile
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np

from pipeline.errors import InputError
from pipeline.files.new_instance import MOST_INSTANCES
from pipeline.files.table import Cells, Rows
from pipeline.files.text import LONGEST_LINE, located, opened_bytes

_CHUNK_BYTES = 1 << 18
_LARGEST_COLUMN_MAJOR_BYTES = 256 << 20
_USUAL_NAMES = {"X": "board (X)", "x": "board (x)", "y": "cost (y)", "Y": "cost (Y)"}
_DAMAGE = ValueError, EOFError, OSError, zipfile.BadZipFile, zlib.error, TokenError, RuntimeError


def npy(path: Path) -> Cells:
    def rows(_: Sequence[int]) -> Rows:
        with _opened(path, "NumPy") as file:
            yield from enumerate(zip(StreamedArray(file).instances()), 1)

    return Cells(["state"], rows, "row")


def npz(path: Path) -> Cells:
    """An array is a column. One with a single value, or a lone goal, applies to every row."""

    @contextmanager
    def opened() -> Iterator[dict[str, StreamedArray]]:
        with _opened(path, "NPZ") as file, zipfile.ZipFile(file) as archive:
            members = [name for name in archive.namelist() if name.endswith(".npy")]
            if not members:
                raise InputError("this archive holds no NumPy arrays; save a spreadsheet as CSV")
            yield {name[:-4]: StreamedArray(archive.open(name)) for name in members}

    with opened() as arrays:
        names = list(arrays)

    def sample() -> Rows:
        """Arrays that get no role may have any shape, and hold anything."""
        with opened() as arrays:
            firsts = (
                next(a.rows(), None) if a.is_readable and a.shape else None for a in arrays.values()
            )
            yield 1, list(firsts)

    def rows(wanted: Sequence[int]) -> Rows:
        with opened() as arrays:
            first, *others = (names[column] for column in wanted)
            columns = {name: _beside(arrays[first], name, arrays[name]) for name in others}
            # Beside other numbers for each row, a flat array is a column and not one board.
            is_flat = any(
                arrays[n].shape == arrays[first].shape[:1] != () for n in others if n != "goal"
            )
            columns[first] = arrays[first].rows() if is_flat else arrays[first].instances()
            filled = (columns.get(name, itertools.repeat(None)) for name in names)
            yield from enumerate(zip(*filled, strict=False), 1)

    headings = [_USUAL_NAMES.get(name, name) for name in names] if len(names) > 1 else ["state"]
    return Cells(headings, lambda wanted: rows(wanted) if wanted else sample(), "row")


def _beside(first: "StreamedArray", name: str, array: "StreamedArray") -> Iterator[Any]:
    """A value of `array` for each row of `first`."""
    is_one_board = array.is_numbers and len(array.shape) < max(len(first.shape), 2)
    is_as_long = array.shape[:1] == first.shape[:1]
    if not array.shape or (name == "goal" and (is_one_board or not is_as_long)):
        return itertools.repeat(array.whole())
    if not is_as_long:
        raise InputError(f"the array {name} has not one value for each instance")
    return array.rows()


def parquet(path: Path) -> Cells:
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    @contextmanager
    def opened() -> Iterator[Any]:
        with _opened(path, "Parquet", ArrowException) as file:
            yield ParquetFile(file, pre_buffer=False, buffer_size=_CHUNK_BYTES)

    with opened() as file:
        names = file.schema_arrow.names
        _require_few_enough(file.metadata.num_rows)

    def rows(wanted: Sequence[int]) -> Iterator[Sequence[Any]]:
        chosen = [names[column] for column in wanted] or names
        with opened() as file:
            for batch in file.iter_batches(2000, columns=chosen, use_threads=False):
                blank = [None] * len(batch)
                columns = (batch[name].to_pylist() if name in chosen else blank for name in names)
                yield from zip(*columns, strict=True)

    # pandas numbers the columns that it is given no names for.
    headings = [f"t{name}" for name in names] if all(map(str.isdigit, names)) else names
    return Cells(headings, lambda wanted: enumerate(rows(wanted), 1), "row")


class StreamedArray:
    """An array in NumPy's format, from a stream."""

    def __init__(self, file: IO[bytes]) -> None:
        form = np.lib.format
        is_first = form.read_magic(file) == (1, 0)
        read_header = form.read_array_header_1_0 if is_first else form.read_array_header_2_0
        self.shape, self._is_column_major, self._type = read_header(file)
        self._file = file
        self.is_numbers = self._type.kind in "iuf"
        self.is_readable = self._type.kind in "iufUS"
        _require_few_enough(self.shape[0] if self.shape else 1)

    def whole(self) -> Any:
        return self._read(self.shape, 4 * LONGEST_LINE).tolist()

    def rows(self) -> Iterator[Any]:
        count, *row = self.shape
        step = 1 + _CHUNK_BYTES // max(math.prod(row) * self._type.itemsize, 16)
        # As pandas makes them. The first row ends with the file, so there is no streaming it.
        held = (
            self._read(self.shape, _LARGEST_COLUMN_MAJOR_BYTES) if self._is_column_major else None
        )
        for start in range(0, count, step):
            shape = min(step, count - start), *row
            part = self._read(shape, 8 * LONGEST_LINE) if held is None else held[start:][:step]
            yield from part.tolist()

    def instances(self) -> Iterator[Any]:
        """The rows, unless the whole array is one board: its tiles, or a grid with none twice."""
        if not self.shape or (self.is_numbers and len(self.shape) == 1):
            return iter([self.whole()])
        if self.is_numbers and len(self.shape) == 2 and math.prod(self.shape) <= 100:
            rows = self.whole()
            is_grid = len(rows) > 1 and set(rows[0]).isdisjoint(rows[1])
            return iter([rows] if is_grid else rows)
        return self.rows()

    def _read(self, shape: Sequence[int], most_bytes: int) -> Any:
        if not self.is_readable:
            raise InputError(
                f"an array of {self._type} is not read, and none is unpickled; "
                "save numbers or text, as with array.astype('uint8')"
            )
        size = math.prod(shape) * self._type.itemsize
        if size > most_bytes:
            raise InputError(
                f"an array of shape {self.shape} would need over {most_bytes >> 20} MB at once; "
                "save a row for each instance, with numpy.ascontiguousarray"
            )
        values = np.frombuffer(self._file.read(size), self._type)
        values = values.reshape(shape, order="F" if self._is_column_major else "C")
        return values.astype(str) if self._type.kind == "S" else values


def _require_few_enough(count: int) -> None:
    if count > MOST_INSTANCES:
        raise InputError(f"{count:,} rows are past the limit of {MOST_INSTANCES:,}")


@contextmanager
def _opened(path: Path, kind: str, *errors: type[Exception]) -> Iterator[IO[bytes]]:
    errors += _DAMAGE
    with opened_bytes(path) as file, located(path), ExitStack() as stack:
        if isinstance(file, GzipFile):  # in which every seek backwards would start over
            shutil.copyfileobj(file, file := stack.enter_context(tempfile.TemporaryFile()))
            file.seek(0)
        try:
            yield file
        except errors as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"not a sound {kind} file: {reason}") from None
